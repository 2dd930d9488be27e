// What numbering lines needs to know of the input, whose classes and methods may be gone by then.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "formats/mapping/mapping.h"

namespace dexmill::passes {

struct InputMethod {
  dex::StringId name;
  const dex::Code* code = nullptr;
};

// Safe on any thread. It only copies pointers: the input's code stays where it is.
class InputSources {
 public:
  InputSources(const dex::Program& program, std::shared_ptr<const mapping::Mapping> mapping);

  // The mapping to compose ours with, or null. A bundle's own serves even if the rules ignore it.
  const mapping::Mapping* mapping() const { return mapping_.get(); }

  dex::StringId source_file(dex::TypeId type) const {
    return type.index < source_files_.size() ? source_files_[type] : dex::StringId();
  }
  // Of every definition of the class, ordered by name.
  std::vector<InputMethod> methods_of(dex::TypeId type) const;

 private:
  std::shared_ptr<const mapping::Mapping> mapping_;
  IdVector<dex::TypeId, dex::StringId> source_files_;
  std::vector<uint32_t> starts_;  // Into `methods_`, by type.
  std::vector<InputMethod> methods_;
};

// Of what `methods_of` gave.
std::span<const InputMethod> methods_named(std::span<const InputMethod> methods,
                                           dex::StringId name);

// Those that the mapping marks as R8's outlines. Their callers' entries depend on their lines.
std::vector<dex::MethodId> outlines_of_r8(const dex::Program& program,
                                          const mapping::Mapping& mapping);

// The methods with a line of their own that would be taken for a frame's.
std::vector<dex::MethodId> methods_with_reserved_lines(const dex::Program& program,
                                                       const ParallelFor& parallel_for);

}  // namespace dexmill::passes
