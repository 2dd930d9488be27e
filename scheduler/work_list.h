// A job's classes and methods, arranged in groups for the cache and in shards for the threads.
#pragma once

#include <cstdint>
#include <ranges>
#include <string_view>
#include <vector>

#include "formats/dex/program.h"

namespace dexmill::scheduler {

struct IndexRange {
  uint32_t first = 0;
  uint32_t end = 0;

  auto indices() const { return std::views::iota(first, end); }
};

// A method that has code.
struct MethodTask {
  dex::Method* method = nullptr;
  const dex::Class* owner = nullptr;
  const dex::Code* input = nullptr;
  uint32_t file = 0;
  uint32_t group = 0;
  bool selected = true;    // The user's options let it be optimized.
  bool rewritten = false;  // It has new instructions.

  bool changed() const { return method->code != input; }
};

struct ClassTask {
  const dex::Class* owner = nullptr;
  uint32_t position = 0;  // Among all classes, file by file.
  IndexRange methods;
};

// What the cache stores under one key: a class with its nested classes, or one part of them if they
// are large. The name does not depend on their code, so the next build finds the group again.
struct Group {
  std::string_view name;
  uint32_t part = 0;
  IndexRange classes;  // Those that begin here. The methods of the last may go on in the next part.
  IndexRange methods;
};

// Whole groups that take a few milliseconds to optimize.
struct Shard {
  IndexRange groups;
  IndexRange classes;
  IndexRange methods;
  uint64_t cost = 0;
};

// It depends on the program alone, and points into it.
struct WorkList {
  std::vector<MethodTask> methods;
  std::vector<ClassTask> classes;
  std::vector<Group> groups;
  std::vector<Shard> shards;  // Those that a giant method makes long come first.
};

WorkList make_work_list(dex::Program& program);

}  // namespace dexmill::scheduler
