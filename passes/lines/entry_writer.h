// Writes the entries of a mapping for one method after another.
#pragma once

#include "passes/lines/origins.h"

namespace dexmill::passes::lines {

// Numbers that the output shows, and the line of the method's code for which they stand.
struct Span {
  mapping::LineRange shown;
  uint32_t line = 0;
  bool throws_once = true;  // Only at the first of them.
};

// One for each thread.
class EntryWriter {
 public:
  EntryWriter(const dex::Symbols& symbols, const ParsedClasses& classes)
      : symbols_(symbols), classes_(classes), origins_(symbols, classes) {}

  // `spans` ascend. Calls of outlines take spare lines from `next_line` on.
  void add_method(const dex::Method& method, std::span<const Span> spans, uint32_t& next_line,
                  std::string& out);
  // An entry without a range: every other line of the method stands for itself.
  void add_signature(const dex::Method& method, std::string& out);
  void add_outline(const dex::Method& method, std::string& out);

 private:
  // Spans whose origins differ at most in an innermost line that keeps step with them.
  struct Run {
    mapping::LineRange shown;
    Origin origin;
    bool may_be_constant = true;
    bool may_keep_step = true;
  };

  void begin(const dex::Method& method, std::string& out);
  void add_span(const Span& span, uint32_t& next_line);
  void add_outline_call(const Span& span, uint32_t& next_line);
  void add_old_outline_call(const Span& span, uint32_t& next_line);
  void add_origin(mapping::LineRange shown, bool throws_once = true);
  void flush();
  void write(const Origin& origin, std::optional<mapping::LineRange> shown, bool keeps_step);

  const dex::Symbols& symbols_;
  const ParsedClasses& classes_;
  Origins origins_;
  const dex::Method* method_ = nullptr;
  std::string* out_ = nullptr;
  std::string name_;
  std::string owner_;  // The original name of its class.
  dex::TypeId owner_id_;
  bool needs_residual_ = false;
  Origin origin_;
  Run run_;  // Nothing waits if its origin has no frame.
  std::vector<std::pair<uint32_t, uint32_t>> positions_;
};

}  // namespace dexmill::passes::lines
