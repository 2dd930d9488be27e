#include "formats/library/class_file.h"

#include <vector>

namespace dexmill::library {
namespace {

constexpr uint32_t kMagic = 0xcafebabe;
constexpr uint32_t kAccSuper = 0x20;  // Means nothing today, and is not in DEX.

enum Tag : uint8_t { kUtf8 = 1, kLong = 5, kDouble = 6, kClass = 7 };
// The size of each kind of constant after its tag; 0 where there is none of a fixed size.
constexpr uint8_t kConstantSizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4,
                                      4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

// After a read past the end, every read gives nothing and `ok` is false.
class Parser {
 public:
  explicit Parser(Bytes bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }

  Bytes take(size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  uint32_t number(size_t size) { return big_endian(take(size)); }

  void read_constants() {
    constants_.resize(number(2));
    for (size_t index = 1; index < constants_.size() && ok_; ++index) {
      const uint32_t tag = number(1);
      ok_ = ok_ && (tag == kUtf8 || (tag < std::size(kConstantSizes) && kConstantSizes[tag] != 0));
      if (!ok_) return;
      constants_[index] = {tag, take(tag == kUtf8 ? number(2) : kConstantSizes[tag])};
      if (tag == kLong || tag == kDouble) ++index;
    }
  }

  // These read an index into the constants.
  std::string_view text() { return as_text(constant(number(2), kUtf8)); }
  std::string_view class_name() { return class_name(number(2)); }
  std::string_view class_name(uint32_t index) {
    return as_text(constant(big_endian(constant(index, kClass)), kUtf8));
  }

  void skip_attributes() {
    for (uint32_t count = number(2); count > 0 && ok_; --count) {
      take(2);
      take(number(4));
    }
  }

 private:
  struct Constant {
    uint32_t tag = 0;
    Bytes body;
  };

  static uint32_t big_endian(Bytes bytes) {
    uint32_t value = 0;
    for (const uint8_t byte : bytes) value = value << 8 | byte;
    return value;
  }

  Bytes constant(uint32_t index, Tag tag) {
    ok_ = ok_ && index < constants_.size() && constants_[index].tag == tag;
    return ok_ ? constants_[index].body : Bytes();
  }

  Bytes rest_;
  bool ok_ = true;
  std::vector<Constant> constants_;
};

bool read_fields(Parser& parser, FieldFlags& fields) {
  // Fields share their names and types, so a small file could otherwise fill the memory.
  constexpr size_t kMaxKeyBytes = 1024;
  parser.take(2);                     // The superclass.
  parser.take(2 * parser.number(2));  // The interfaces.
  for (uint32_t count = parser.number(2); count > 0 && parser.ok(); --count) {
    const uint32_t flags = parser.number(2);
    const std::string_view name = parser.text();
    const std::string_view type = parser.text();
    if (name.size() + type.size() <= kMaxKeyBytes) fields.emplace(field_key(name, type), flags);
    parser.skip_attributes();
  }
  if (!parser.ok()) fields.clear();
  return parser.ok();
}

// Reads as far as the superclass, and gives the class's flags.
std::optional<uint32_t> read_head(Parser& parser, std::string_view name) {
  if (parser.number(4) != kMagic) return std::nullopt;
  parser.take(4);  // The version.
  parser.read_constants();
  const uint32_t flags = parser.number(2);
  if (parser.class_name() != name || !parser.ok()) return std::nullopt;
  return flags & ~kAccSuper;
}

}  // namespace

std::optional<uint32_t> read_class_file(Bytes bytes, std::string_view name, FieldFlags* fields) {
  Parser parser(bytes);
  const std::optional<uint32_t> flags = read_head(parser, name);
  if (flags && fields != nullptr && !read_fields(parser, *fields)) return std::nullopt;
  return flags;
}

std::optional<ClassOutline> read_class_outline(Bytes bytes, std::string_view name) {
  Parser parser(bytes);
  const std::optional<uint32_t> flags = read_head(parser, name);
  if (!flags) return std::nullopt;
  // Members share their names, so a small file could otherwise fill the memory.
  int64_t room = int64_t{16} << 20;
  const auto copy = [&](std::string_view text) {
    room -= int64_t(text.size());
    return std::string(room < 0 ? "" : text);
  };
  ClassOutline outline{.flags = *flags};
  if (const uint32_t index = parser.number(2); index != 0) {
    outline.superclass = "L" + copy(parser.class_name(index)) + ";";
  }
  for (uint32_t count = parser.number(2); count > 0 && parser.ok(); --count) {
    outline.interfaces.push_back("L" + copy(parser.class_name()) + ";");
  }
  for (uint32_t fields = parser.number(2); fields > 0 && parser.ok(); --fields) {
    parser.take(6);  // Flags, name and type.
    parser.skip_attributes();
  }
  for (uint32_t count = parser.number(2); count > 0 && parser.ok(); --count) {
    DeclaredMethod& method = outline.methods.emplace_back();
    method.flags = parser.number(2);
    method.name = copy(parser.text());
    method.descriptor = copy(parser.text());
    parser.skip_attributes();
  }
  if (!parser.ok() || room < 0) return std::nullopt;
  return outline;
}

}  // namespace dexmill::library
