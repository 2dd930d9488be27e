// A Program to DEX files. Each class stays in its file, and each file keeps its version.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/dex/program.h"
#include "formats/dex/startup.h"
#include "formats/dex/write/used_ids.h"
#include "support/bytes.h"
#include "support/parallel.h"
#include "support/result.h"

namespace dexmill::dex {

// Where the job's names ended up in one DexFile.
struct WrittenTables {
  uint32_t checksum = 0;          // The header's Adler-32.
  std::vector<TypeId> types;      // By type index.
  std::vector<MethodId> methods;  // By method index.
  std::vector<TypeId> classes;    // By class definition.
  StartupPages startup;
};

struct WrittenFile {
  std::string name;
  uint32_t module = 0;
  Buffer bytes;
};

struct WrittenProgram {
  std::vector<WrittenFile> files;     // One per DexFile or container of them, in order.
  std::vector<WrittenTables> tables;  // One per DexFile: the same, unless there are containers.
};

// Of each file.
std::vector<References> collect_references(const Program& program, const ParallelFor& parallel_for);

struct WritePlan {
  // Of each file as it now is, if the caller has collected them already.
  std::vector<References> references;
  Startup startup;  // In each file its code comes first, and so do its strings.
};

// Fails with kTooLarge if a file does not `fit`.
Result<WrittenProgram> write_program(const Program& program, uint32_t min_sdk,
                                     const ParallelFor& parallel_for, WritePlan plan = {});

// The lengths of a file's tables that 16-bit operands index.
struct TableSizes {
  static constexpr uint32_t kMaxMembers = 65536;
  static constexpr uint32_t kMaxTypes = 65535;  // ART keeps the last index for "none".

  uint32_t types = 0;
  uint32_t protos = 0;
  uint32_t fields = 0;
  uint32_t methods = 0;

  bool fit() const {
    return types <= kMaxTypes && protos <= kMaxTypes && fields <= kMaxMembers &&
           methods <= kMaxMembers;
  }
};

// As the input had them, in constant time.
TableSizes input_table_sizes(const DexFile& file);
// Exactly as the writer would make them now. Takes one walk over the file's classes and code.
TableSizes table_sizes(const Program& program, const DexFile& file);

}  // namespace dexmill::dex
