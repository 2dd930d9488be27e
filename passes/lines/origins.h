// Where in the source each line of the input's methods is, by way of the input's mapping.
#pragma once

#include <mutex>
#include <unordered_map>

#include "formats/dex/program.h"
#include "formats/mapping/class_lines.h"

namespace dexmill::passes::lines {

// The classes of a mapping, each parsed when first asked for. Safe on any thread.
class ParsedClasses {
 public:
  explicit ParsedClasses(const mapping::Mapping* mapping);  // It may be null.

  const mapping::Mapping* mapping() const { return mapping_; }
  const mapping::MappedClass* find(std::string_view name) const {
    return mapping_ != nullptr ? mapping_->find(name) : nullptr;
  }
  const mapping::ClassLines& lines_of(const mapping::MappedClass& mapped) const;

 private:
  struct Slot {
    std::once_flag once;
    std::unique_ptr<mapping::ClassLines> lines;
  };

  const mapping::Mapping* mapping_;
  mutable std::vector<Slot> slots_;
};

struct SourceFrame {
  mapping::Signature method;  // Always with its owner.
  uint32_t line = 0;          // 0 if it is not known.

  friend bool operator==(const SourceFrame&, const SourceFrame&) = default;
};

// What one line of the output stands for.
struct Origin {
  std::vector<SourceFrame> frames;  // Innermost first.
  mapping::HiddenFrames hidden;
  bool is_synthesized = false;               // Of the outermost frame.
  const mapping::Entry* old_call = nullptr;  // Set if it is a call of one of R8's outlines.
};

// One for each thread.
class Origins {
 public:
  Origins(const dex::Symbols& symbols, const ParsedClasses& classes)
      : symbols_(symbols), classes_(classes) {}

  // `line` is one of `method`'s code as it now is, but no call of an outline of ours. If
  // `innermost` is given, it stands for the line of the innermost frame.
  void find(const dex::Method& method, uint32_t line, Origin& origin,
            std::optional<uint32_t> innermost = std::nullopt);
  // Of a method of the input, or an outline.
  const mapping::Signature& signature(dex::MethodId id) { return named(id).signature; }

 private:
  struct Named {
    mapping::Signature signature;
    mapping::NameLines lines;
    std::string_view mapped_owner;
    bool is_synthesized = false;
  };

  const Named& named(dex::MethodId id);
  std::string_view original_type(dex::TypeId type);
  void take_listed(dex::MethodId id, Named& named);
  void add_frames(dex::MethodId id, uint32_t line, Origin& origin);

  const dex::Symbols& symbols_;
  const ParsedClasses& classes_;
  Arena texts_;
  std::string text_;
  std::unordered_map<uint32_t, Named> methods_;
  std::unordered_map<uint32_t, std::string_view> types_;
};

}  // namespace dexmill::passes::lines
