// The names that a job's DEX files use, interned once for all files and modules.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "support/id.h"

namespace dexmill::dex {

using StringId = Id<struct StringTag>;
using TypeId = Id<struct TypeTag>;
using ProtoId = Id<struct ProtoTag>;
using FieldId = Id<struct FieldTag>;
using MethodId = Id<struct MethodTag>;
using MethodHandleId = Id<struct MethodHandleTag>;
using CallSiteId = Id<struct CallSiteTag>;

struct Proto {
  TypeId result;
  std::span<const TypeId> parameters;
  StringId shorty;  // The result's letter, then one per parameter; every reference is `L`.
};

struct FieldRef {
  TypeId owner;
  StringId name;
  TypeId type;
};

struct MethodRef {
  TypeId owner;
  StringId name;
  ProtoId proto;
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
  std::string_view descriptor(TypeId id) const { return strings_[types_[id]]; }
  const Proto& proto(ProtoId id) const { return protos_[id]; }
  const FieldRef& field(FieldId id) const { return fields_[id]; }
  const MethodRef& method(MethodId id) const { return methods_[id]; }
  // The signature with which invoke-custom calls this site.
  ProtoId call_site_proto(CallSiteId id) const;

  size_t string_count() const { return strings_.size(); }
  size_t type_count() const { return types_.size(); }
  size_t proto_count() const { return protos_.size(); }
  size_t field_count() const { return fields_.size(); }
  size_t method_count() const { return methods_.size(); }

  // These give "none" for a name that is not there.
  StringId find_string(std::string_view text) const;
  TypeId find_type(std::string_view descriptor) const;
  ProtoId find_proto(TypeId result, std::span<const TypeId> parameters) const;
  FieldId find_field(const FieldRef& field) const;
  MethodId find_method(const MethodRef& method) const;

  // The element type of an array type, which is interned with it. "None" for any other type.
  TypeId component(TypeId array) const;

  StringId intern_string(std::string_view text);
  TypeId intern_type(std::string_view descriptor);
  ProtoId intern_proto(TypeId result, std::span<const TypeId> parameters);
  FieldId intern_field(const FieldRef& field);
  MethodId intern_method(const MethodRef& method);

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
  IdVector<StringId, std::string_view> strings_;
  IdVector<TypeId, StringId> types_;
  IdVector<ProtoId, Proto> protos_;
  IdVector<FieldId, FieldRef> fields_;
  IdVector<MethodId, MethodRef> methods_;
};

}  // namespace dexmill::dex
