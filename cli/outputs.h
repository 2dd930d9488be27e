// OUT and the files beside it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/result.h"
#include "support/temporary_file.h"

namespace boost::json {
class value;
}

namespace dexmill::cli {

enum class Summary : uint8_t { kPrint, kOmit };

inline std::string mapping_name(const std::string& output) { return output + ".mapping.txt"; }
inline std::string report_name(const std::string& output) { return output + ".report.json"; }

// Nothing has its final name before `commit`, so a failure leaves an older OUT as it was, and OUT
// may be the input.
class Outputs {
 public:
  // Fails at once if the files cannot be written, rather than after the job.
  static Result<Outputs> prepare(const std::string& output, Summary summary);

  TemporaryFile& artifact() { return artifact_.file; }

  // Gives the files their names, OUT last, and prints the summary and warnings. `profile` may be
  // empty.
  Status commit(std::string_view mapping, std::string_view profile, std::string_view report_json);

 private:
  struct Pending {
    std::string name;
    std::filesystem::path target;  // With links followed.
    TemporaryFile file;
  };
  static Result<Pending> prepare_one(const std::string& name);
  Outputs(Pending artifact, Pending mapping, Pending report, Summary summary);
  std::string profile_name() const { return artifact_.name + ".baseline-prof.txt"; }
  Status commit_profile(std::string_view profile) const;
  void print_summary(const boost::json::value& report, bool has_profile) const;

  Pending artifact_;
  Pending mapping_;
  Pending report_;
  Summary summary_;
};

}  // namespace dexmill::cli
