// How much of a build each class is. The history keeps this as a blob.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::storage {

struct ClassSize {
  std::string name;  // In Java's spelling.
  uint64_t bytes = 0;
  uint64_t methods = 0;  // With code.
};

struct ClassSizes {
  bool original_names = true;  // False for a minified input that came without its mapping.
  std::vector<ClassSize> classes;
};

std::string encode_sizes(const ClassSizes& sizes);
Result<ClassSizes> decode_sizes(Bytes blob);

}  // namespace dexmill::storage
