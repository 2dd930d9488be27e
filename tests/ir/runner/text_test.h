// Tests that are text files: methods in the IR's form or in smali, with directives in comments.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dexmill::text_tests {

struct Failure {
  uint32_t line = 0;
  std::string message;
};

std::vector<Failure> run_text_test(const std::string& text, bool is_smali);

// Makes a GoogleTest case of each .ir and .smali file in `folder`, and returns how many there are.
size_t register_text_tests(const char* suite, const std::filesystem::path& folder);

}  // namespace dexmill::text_tests
