// The names that a job's DEX files use, interned once for all files and modules.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "formats/dex/mutf8.h"
#include "formats/dex/opcode.h"
#include "support/bytes.h"
#include "support/id.h"

namespace dexmill::dex {

using StringId = Id<struct StringTag>;
using TypeId = Id<struct TypeTag>;
using ProtoId = Id<struct ProtoTag>;
using FieldId = Id<struct FieldTag>;
using MethodId = Id<struct MethodTag>;
using MethodHandleId = Id<struct MethodHandleTag>;
using CallSiteId = Id<struct CallSiteTag>;

// From one input file's indices to the job's ids, per kind of table.
using IndexMap = std::array<std::span<const uint32_t>, kRefKinds>;

// Checked bytes of an input file, whose indices `file` resolves.
struct Encoded {
  Bytes bytes;
  const IndexMap* file = nullptr;
};

struct Proto {
  TypeId result;
  std::span<const TypeId> parameters;
  StringId shorty;  // The result's letter, then one per parameter; every reference is `L`.
};

struct FieldRef {
  TypeId owner;
  StringId name;
  TypeId type;

  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const FieldRef&, const FieldRef&) = default;
};

struct MethodRef {
  TypeId owner;
  StringId name;
  ProtoId proto;

  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const MethodRef&, const MethodRef&) = default;
};

struct MethodHandle {
  uint16_t kind = 0;    // The format's method_handle_type.
  uint32_t member = 0;  // A FieldId or a MethodId.

  RefKind member_kind() const { return kind <= 3 ? RefKind::kField : RefKind::kMethod; }
  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const MethodHandle&, const MethodHandle&) = default;
};

struct CallSite {
  ProtoId proto;
  Encoded arguments;  // An encoded_array: bootstrap method, name, signature and the rest.
};

// Equal names have equal ids. Ids depend only on the input and on the order of the `intern_` calls.
// Const members are safe on any thread; the others belong to a job's serial phases.
class Symbols {
 public:
  Symbols();
  Symbols(Symbols&&) noexcept;
  Symbols& operator=(Symbols&&) noexcept;
  ~Symbols();

  // In MUTF-8, as DEX stores it.
  std::string_view text(StringId id) const { return strings_[id]; }
  std::string_view descriptor(TypeId id) const { return descriptors_[id]; }
  // The first of its descriptor.
  char letter(TypeId id) const { return letters_[id]; }
  bool is_constructor(MethodId id) const { return methods_[id].name == constructor_name_; }
  const Proto& proto(ProtoId id) const { return protos_[id]; }
  const FieldRef& field(FieldId id) const { return fields_[id]; }
  const MethodRef& method(MethodId id) const { return methods_[id]; }
  // The signature with which invoke-custom calls this site.
  ProtoId call_site_proto(CallSiteId id) const { return call_sites_[id].proto; }
  const CallSite& call_site(CallSiteId id) const { return call_sites_[id]; }
  const MethodHandle& method_handle(MethodHandleId id) const { return method_handles_[id]; }
  StringId descriptor_id(TypeId id) const { return types_[id]; }
  // As `text_precedes`, but at the cost of comparing two numbers for the input's strings.
  bool precedes(StringId left, StringId right) const {
    if (left.index < sorted_strings_ && right.index < sorted_strings_) return left < right;
    return text_precedes(text(left), text(right));
  }

  size_t string_count() const { return strings_.size(); }
  size_t type_count() const { return types_.size(); }
  size_t proto_count() const { return protos_.size(); }
  size_t field_count() const { return fields_.size(); }
  size_t method_count() const { return methods_.size(); }
  size_t count(RefKind kind) const;

  // These give "none" for a name that is not there.
  StringId find_string(std::string_view text) const;
  TypeId find_type(std::string_view descriptor) const;
  ProtoId find_proto(TypeId result, std::span<const TypeId> parameters) const;
  FieldId find_field(const FieldRef& field) const;
  MethodId find_method(const MethodRef& method) const;

  // The element type of an array type, which is interned with it. "None" for any other type.
  TypeId component(TypeId array) const { return components_[array]; }

  StringId intern_string(std::string_view text);
  TypeId intern_type(std::string_view descriptor);
  ProtoId intern_proto(TypeId result, std::span<const TypeId> parameters);
  FieldId intern_field(const FieldRef& field);
  MethodId intern_method(const MethodRef& method);
  MethodHandleId intern_method_handle(const MethodHandle& handle);
  // Equal call sites stay apart, since each is linked on its own.
  CallSiteId add_call_site(const CallSite& site) { return call_sites_.add(site); }

  // For bulk loading: `text` is not copied and must outlive this.
  StringId intern_borrowed_string(std::string_view text);
  TypeId intern_type(StringId descriptor);
  void reserve(RefKind kind, size_t count);

  // Redex's spellings: `(ILp/A;)V`, `Lp/A;.name:I` and `Lp/A;.name:(I)V`.
  std::string spell(ProtoId id) const;
  std::string spell(FieldId id) const;
  std::string spell(MethodId id) const;
  // From those spellings. "None" if the text is malformed or, for `find_`, names nothing here.
  ProtoId intern_proto(std::string_view spelling);
  FieldId intern_field(std::string_view spelling);
  MethodId intern_method(std::string_view spelling);
  FieldId find_field(std::string_view spelling) const;
  MethodId find_method(std::string_view spelling) const;

 private:
  struct Index;

  ProtoId find_proto(std::string_view spelling) const;

  std::unique_ptr<Index> index_;
  uint32_t sorted_strings_ = 0;  // The ids below this are in the order of their texts.
  StringId constructor_name_;
  IdVector<StringId, std::string_view> strings_;
  IdVector<TypeId, StringId> types_;
  IdVector<TypeId, std::string_view> descriptors_;
  IdVector<TypeId, char> letters_;
  IdVector<ProtoId, Proto> protos_;
  IdVector<FieldId, FieldRef> fields_;
  IdVector<MethodId, MethodRef> methods_;
  IdVector<MethodHandleId, MethodHandle> method_handles_;
  IdVector<CallSiteId, CallSite> call_sites_;
  IdVector<TypeId, TypeId> components_;
  IdVector<StringId, TypeId> type_of_string_;
};

}  // namespace dexmill::dex
