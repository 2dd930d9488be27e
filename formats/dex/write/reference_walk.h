// Finds the ids that classes name, for a `Sink` that has `insert(RefKind, uint32_t)`.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "formats/dex/debug_item.h"
#include "formats/dex/encoded_value.h"
#include "formats/dex/program.h"
#include "formats/dex/references.h"

namespace dexmill::dex {

template <class Sink>
class ReferenceWalk {
 public:
  ReferenceWalk(const Symbols& symbols, Sink& sink) : symbols_(symbols), sink_(sink) {}

  void add(StringId id) { sink_.insert(RefKind::kString, id.index); }
  void add(TypeId id) { sink_.insert(RefKind::kType, id.index); }

  void add(const Class& defined) {
    add_declarations(defined);
    if (defined.source_file) add(defined.source_file);
    add(defined.annotations);
    for (const Field& field : defined.fields) add(field.annotations);
    for (const Method& method : defined.methods) {
      if (const Code* code = method.code) {
        add_instructions(*code);
        if (code->debug_has_names) for_each_debug_index(code->debug, index_adder(*code));
      }
      add(method.annotations);
      for (AnnotationSet set : method.parameter_annotations) add(set);
    }
  }

  // What the runtime needs to load and initialize the class.
  void add_declarations(const Class& defined) {
    add(defined.type);
    if (defined.superclass) add(defined.superclass);
    for (TypeId type : defined.interfaces) add(type);
    for (const Field& field : defined.fields) {
      sink_.insert(RefKind::kField, field.id.index);
      if (!field.initial_value.bytes.empty()) add(Encoding::kValue, field.initial_value);
    }
    for (const Method& method : defined.methods) sink_.insert(RefKind::kMethod, method.id.index);
  }

  void add_instructions(const Code& code) {
    for_each_operand_index(code.units, index_adder(code));
    for (const Try& range : code.tries) {
      for (const Catch& handler : range.catches) {
        if (handler.type) add(handler.type);
      }
    }
  }

  // Each kind names only kinds that come after it here.
  static constexpr std::array kKindsWithParts = {RefKind::kCallSite, RefKind::kMethodHandle,
                                                 RefKind::kMethod,   RefKind::kField,
                                                 RefKind::kProto,    RefKind::kType};

  void add_parts(RefKind kind, uint32_t id) {
    if (kind == RefKind::kMethod) {
      const MethodRef& method = symbols_.method(MethodId(id));
      add(method.owner);
      add(method.name);
      sink_.insert(RefKind::kProto, method.proto.index);
    } else if (kind == RefKind::kField) {
      const FieldRef& field = symbols_.field(FieldId(id));
      add(field.owner);
      add(field.name);
      add(field.type);
    } else if (kind == RefKind::kProto) {
      const Proto& proto = symbols_.proto(ProtoId(id));
      add(proto.shorty);
      add(proto.result);
      for (TypeId type : proto.parameters) add(type);
    } else if (kind == RefKind::kType) {
      add(symbols_.descriptor_id(TypeId(id)));
    } else if (kind == RefKind::kMethodHandle) {
      const MethodHandle& handle = symbols_.method_handle(MethodHandleId(id));
      sink_.insert(handle.member_kind(), handle.member);
    } else if (kind == RefKind::kCallSite) {
      add(Encoding::kArray, symbols_.call_site(CallSiteId(id)).arguments);
    }
  }

 private:
  auto index_adder(const Code& code) {
    return [this, &code](RefKind kind, uint32_t index, auto) {
      sink_.insert(kind, code.resolve(kind, index));
    };
  }

  void add(AnnotationSet set) {
    for (const Annotation* annotation : set) {
      if (annotations_.insert(annotation).second) add(Encoding::kAnnotation, annotation->body);
    }
  }

  void add(Encoding encoding, const Encoded& encoded) {
    ByteReader in(encoded.bytes);
    walk_encoded(encoding, in, [&](const EncodedIndex& ref) {
      sink_.insert(ref.kind, (*encoded.file)[size_t(ref.kind)][ref.index]);
    });
  }

  const Symbols& symbols_;
  Sink& sink_;
  boost::unordered_flat_set<const Annotation*> annotations_;
};

}  // namespace dexmill::dex
