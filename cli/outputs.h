// OUT and the files beside it.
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

  // Gives the files their names, OUT last, and prints the summary. `profile` may be empty.
  Status commit(std::string_view mapping, std::string_view profile, std::string_view report_json);

 private:
  struct Pending {
    std::string name;
    std::filesystem::path target;  // With links followed.
    TemporaryFile file;
  };
  static Result<Pending> prepare_one(const std::string& name);
  Outputs(Pending artifact, Pending mapping, Pending report);
  std::string profile_name() const { return artifact_.name + ".baseline-prof.txt"; }
  Status commit_profile(std::string_view profile) const;
  Status print_summary(std::string_view report_json, bool has_profile) const;

  Pending artifact_;
  Pending mapping_;
  Pending report_;
};

}  // namespace dexmill::cli
