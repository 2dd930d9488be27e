// OUT and the two files beside it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/result.h"
#include "support/temporary_file.h"

namespace dexmill::cli {

// Nothing has its final name before `commit`, so a failure leaves an older OUT as it was, and OUT
// may be the input.
class Outputs {
 public:
  // Fails at once if the files cannot be written, rather than after the job.
  static Result<Outputs> prepare(const std::string& output);

  TemporaryFile& artifact() { return artifact_.file; }

  // Gives the three files their names, OUT last, and prints the summary.
  Status commit(std::string_view mapping, std::string_view report_json);

 private:
  struct Pending {
    std::string name;
    std::filesystem::path target;  // With links followed.
    TemporaryFile file;
  };
  static Result<Pending> prepare_one(const std::string& name);
  Outputs(Pending artifact, Pending mapping, Pending report);
  Status print_summary(std::string_view report_json) const;

  Pending artifact_;
  Pending mapping_;
  Pending report_;
};

}  // namespace dexmill::cli
