// Replaces a method's sequences with calls of their outlines.
#pragma once

#include "formats/dex/code_copier.h"
#include "passes/line_tables.h"
#include "passes/outlining/body.h"

namespace dexmill::passes::outlining {

// Steps of one caller.
struct Replacement {
  uint32_t first = 0;
  uint32_t end = 0;
  const Outline* outline = nullptr;
};

// One for each thread.
class CallerRewriter {
 public:
  explicit CallerRewriter(const Context& cx) : cx_(cx), facts_(cx.facts) {}

  void open(const Caller& caller);
  // Of the open caller, as the search found it. It lasts until the next call.
  const Tracer& trace(uint32_t first, uint32_t end);
  ir::TypeOracle& oracle() { return facts_; }

  // `replacements` are in order. Null if the result fails a check, or is no smaller.
  const dex::Code* rewrite(std::span<const Replacement> replacements, Arena& arena);

 private:
  bool edit(uint32_t pc, const dex::Instruction& instruction);
  void prepare_next();
  void add_call();
  uint32_t add_frames(const Outline& outline);
  bool passes_checks(const dex::Code& output);

  const Context& cx_;
  FactReader facts_;
  Listing listing_;
  Dataflow flow_{cx_, listing_};
  Mobility mobility_{cx_};
  Tracer tracer_{cx_, listing_, flow_, mobility_};
  ir::Method method_;
  ir::Cfg cfg_{method_};
  ir::Types types_{method_, cfg_, cx_.core};
  CodeCheck checks_{method_, cfg_, types_, cx_.core, cx_.devices};
  dex::Assembler assembler_;
  dex::CodeCopier copier_{assembler_};
  LineTables tables_;

  const dex::Method* source_ = nullptr;
  std::vector<Reach> reach_;
  std::span<const Replacement> left_;  // The tracer describes the first.
  std::vector<dex::Frame> frames_;
  std::vector<dex::Instruction> call_;
  std::vector<dex::LineEntry> throwers_;
  std::vector<ir::Assumption> assumptions_;
  Buffer debug_;
};

}  // namespace dexmill::passes::outlining
