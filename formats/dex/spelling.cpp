// The members of Symbols that turn names into text and back.
#include <optional>
#include <vector>

#include "formats/dex/descriptor.h"
#include "formats/dex/symbols.h"

namespace dexmill::dex {
namespace {

struct MemberSpelling {
  std::string_view owner;
  std::string_view name;
  std::string_view type;
};

std::optional<MemberSpelling> split_member(std::string_view text) {
  const size_t dot = descriptor_length(text);
  if (dot == 0 || !text.substr(dot).starts_with('.')) return {};
  const size_t colon = text.find(':', dot);
  if (colon == std::string_view::npos || colon == dot + 1) return {};
  return MemberSpelling{text.substr(0, dot), text.substr(dot + 1, colon - dot - 1),
                        text.substr(colon + 1)};
}

// The result's type and then the parameters', as `to_type` gives them. Empty if malformed.
template <class ToType>
std::vector<TypeId> split_proto(std::string_view text, ToType to_type) {
  if (!text.starts_with('(')) return {};
  text.remove_prefix(1);
  std::vector<TypeId> types(1);
  while (!text.starts_with(')')) {
    const size_t length = descriptor_length(text);
    if (length == 0 || text[0] == 'V') return {};
    types.push_back(to_type(text.substr(0, length)));
    text.remove_prefix(length);
  }
  if (!is_descriptor(text.substr(1))) return {};
  types[0] = to_type(text.substr(1));
  return types;
}

std::string join_member(std::string_view owner, std::string_view name, std::string_view type) {
  std::string text;
  text.reserve(owner.size() + name.size() + type.size() + 2);
  text.append(owner).append(".").append(name).append(":").append(type);
  return text;
}

}  // namespace

std::string Symbols::spell(ProtoId id) const {
  std::string text = "(";
  for (TypeId type : proto(id).parameters) text += descriptor(type);
  text.append(")").append(descriptor(proto(id).result));
  return text;
}

std::string Symbols::spell(FieldId id) const {
  const FieldRef& ref = field(id);
  return join_member(descriptor(ref.owner), text(ref.name), descriptor(ref.type));
}

std::string Symbols::spell(MethodId id) const {
  const MethodRef& ref = method(id);
  return join_member(descriptor(ref.owner), text(ref.name), spell(ref.proto));
}

ProtoId Symbols::intern_proto(std::string_view spelling) {
  const auto types = split_proto(spelling, [&](auto name) { return intern_type(name); });
  return types.empty() ? ProtoId() : intern_proto(types[0], std::span(types).subspan(1));
}

ProtoId Symbols::find_proto(std::string_view spelling) const {
  const auto types = split_proto(spelling, [&](auto name) { return find_type(name); });
  return types.empty() ? ProtoId() : find_proto(types[0], std::span(types).subspan(1));
}

FieldId Symbols::intern_field(std::string_view spelling) {
  const auto parts = split_member(spelling);
  if (!parts || !is_descriptor(parts->type)) return {};
  return intern_field(
      FieldRef{intern_type(parts->owner), intern_string(parts->name), intern_type(parts->type)});
}

MethodId Symbols::intern_method(std::string_view spelling) {
  const auto parts = split_member(spelling);
  if (!parts) return {};
  const ProtoId signature = intern_proto(parts->type);
  if (!signature) return {};
  return intern_method(MethodRef{intern_type(parts->owner), intern_string(parts->name), signature});
}

FieldId Symbols::find_field(std::string_view spelling) const {
  const auto parts = split_member(spelling);
  if (!parts) return {};
  return find_field(
      FieldRef{find_type(parts->owner), find_string(parts->name), find_type(parts->type)});
}

MethodId Symbols::find_method(std::string_view spelling) const {
  const auto parts = split_member(spelling);
  if (!parts) return {};
  return find_method(
      MethodRef{find_type(parts->owner), find_string(parts->name), find_proto(parts->type)});
}

}  // namespace dexmill::dex
