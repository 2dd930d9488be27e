#include "passes/removal/sweep.h"

#include "formats/dex/assembler.h"
#include "passes/facts/bytecode.h"
#include "passes/facts/hierarchy.h"
#include "passes/removal/encoded_ids.h"

namespace dexmill::passes::removal {
namespace {

using dex::Annotation;
using dex::AnnotationSet;
using dex::RefKind;
using dex::TypeId;

// A definition's id and its entry in the class data. An annotation's entries in a set and
// directory.
constexpr int64_t kClassBytes = 44;
constexpr int64_t kMethodBytes = 13;
constexpr int64_t kFieldBytes = 10;
constexpr int64_t kAnnotationBytes = 8;
constexpr uint32_t kAccStrict = 0x800;

// `const/4 v0, 0` and `throw v0`, where v0 is no parameter.
constexpr uint16_t kThrowNull[] = {uint16_t(dex::Opcode::kConst4), uint16_t(dex::Opcode::kThrow)};

int64_t size_of(const dex::Code* code) {
  if (code == nullptr) return 0;
  return dex::estimated_size(*code) + (code->debug_shared ? 0 : code->debug.size());
}

template <class Member, class Test>
void keep_if(std::span<Member>& members, Test test) {
  size_t kept = 0;
  for (Member& member : members) {
    if (test(member)) members[kept++] = member;
  }
  members = members.first(kept);
}

class Sweeper {
 public:
  Sweeper(dex::Program& program, const Trace& trace, RemovalPass& counts)
      : program_(program),
        marks_(trace.marks()),
        graph_(marks_.graph()),
        annotations_(trace.annotations()),
        counts_(counts),
        arena_(*program.arenas.emplace_back(std::make_unique<Arena>())) {}

  // The graph points to classes and members, so what it must answer is asked before any moves.
  void run() {
    for_each_shrinking([&](dex::Class& owner) { trim(owner); });
    for_each_shrinking([&](dex::Class& owner) { remove_members(owner); });
    for (dex::DexFile& file : program_.files) {
      std::erase_if(file.classes, [&](const dex::Class& owner) {
        if (marks_.has(owner.type, kLive)) return false;
        ++counts_.classes.total;
        counts_.bytes_saved.total += kClassBytes;
        count(owner.annotations);
        for (const dex::Field& field : owner.fields) count(field);
        for (const dex::Method& method : owner.methods) count(method);
        return true;
      });
    }
  }

 private:
  template <class Visit>
  void for_each_shrinking(Visit visit) {
    for (dex::DexFile& file : program_.files) {
      for (dex::Class& owner : file.classes) {
        if (marks_.has(owner.type, kLive) && !marks_.has(owner.type, kWhole)) visit(owner);
      }
    }
  }

  void count(AnnotationSet set) { counts_.bytes_saved.total += kAnnotationBytes * set.size(); }
  void count(const dex::Field& field) {
    ++counts_.fields.total;
    counts_.bytes_saved.total += kFieldBytes + field.initial_value.bytes.size();
    count(field.annotations);
  }
  void count(const dex::Method& method) {
    ++counts_.methods.total;
    counts_.bytes_saved.total += kMethodBytes + size_of(method.code);
    count(method.annotations);
  }

  void remove_members(dex::Class& owner) {
    const auto stays = [&](const auto& member) {
      if (!marks_.has(member.id, kStays)) count(member);
      return marks_.has(member.id, kStays);
    };
    keep_if(owner.fields, stays);
    keep_if(owner.methods, stays);
  }

  void trim(dex::Class& owner) {
    trim_interfaces(owner);
    trim(owner.annotations, {Item::of(owner.type)});
    for (dex::Field& field : owner.fields) {
      if (marks_.has(field.id, kStays)) trim(field.annotations, {Item::of(field.id)});
    }
    for (dex::Method& method : owner.methods) {
      if (!marks_.has(method.id, kStays)) continue;
      if (!marks_.has(method.id, kRuns) && method.code != nullptr) remove_body(owner, method);
      trim(method.annotations, {Item::of(method.id)});
      trim_parameter_annotations(method);
    }
  }

  bool is_removed(TypeId type) const {
    return graph_.node(type).definition != nullptr && !marks_.has(type, kLive);
  }

  // One that goes is replaced by its own, which keeps the order in which fields are looked for.
  void trim_interfaces(dex::Class& owner) {
    if (std::ranges::none_of(owner.interfaces, [&](TypeId type) { return is_removed(type); }))
      return;
    std::vector<TypeId> seen;
    std::vector<TypeId> staying;
    std::vector<TypeId> pending(owner.interfaces.rbegin(), owner.interfaces.rend());
    while (!pending.empty()) {
      const TypeId next = pending.back();
      pending.pop_back();
      if (std::ranges::find(seen, next) != seen.end()) continue;
      seen.push_back(next);
      if (!is_removed(next)) {
        staying.push_back(next);
        continue;
      }
      const std::span<const TypeId> above = graph_.node(next).definition->interfaces;
      pending.insert(pending.end(), above.rbegin(), above.rend());
    }
    counts_.interfaces.total +=
        std::ranges::count_if(owner.interfaces, [&](TypeId type) { return is_removed(type); });
    owner.interfaces = arena_.copy(staying);
  }

  void remove_body(const dex::Class& owner, dex::Method& method) {
    const bool may_be_abstract = (owner.flags & (dex::kAccAbstract | dex::kAccInterface)) != 0 &&
                                 !dex::is_direct(method, graph_.symbols()) &&
                                 !marks_.ledger().pins().has(method.id, kFrozen) &&
                                 !marks_.has(owner.type, kKeepsDefaultMethod);
    const dex::Code* before = method.code;
    if (may_be_abstract) {
      method.flags &=
          ~(dex::kAccFinal | dex::kAccSynchronized | dex::kAccDeclaredSynchronized | kAccStrict);
      method.flags |= dex::kAccAbstract;
      method.code = nullptr;
    } else {
      if (std::ranges::equal(before->units, kThrowNull) || before->ins == UINT16_MAX) return;
      method.code = arena_.make(dex::Code{
          .registers = uint16_t(before->ins + 1), .ins = before->ins, .units = kThrowNull});
    }
    ++counts_.bodies.total;
    counts_.bytes_saved.total += size_of(before) - size_of(method.code);
  }

  void trim_parameter_annotations(dex::Method& method) {
    if (method.parameter_annotations.empty()) return;
    std::vector<AnnotationSet> sets(method.parameter_annotations.begin(),
                                    method.parameter_annotations.end());
    bool changed = false;
    for (AnnotationSet& set : sets) changed |= trim(set, {Item::of(method.id), true});
    if (!changed) return;
    const bool is_empty = std::ranges::all_of(sets, [](AnnotationSet set) { return set.empty(); });
    // Old runtimes fail on a parameter whose set is absent.
    static constexpr const Annotation* kSomewhere = nullptr;
    for (AnnotationSet& set : sets) {
      if (set.empty()) set = AnnotationSet(&kSomewhere, 0);
    }
    method.parameter_annotations = is_empty ? std::span<AnnotationSet>() : arena_.copy(sets);
  }

  // Says whether the set changed.
  bool trim(AnnotationSet& set, Annotated on) {
    staying_.clear();
    for (const Annotation* annotation : set) {
      const Annotation* kept =
          annotations_.stays(*annotation, on) ? without_removed(*annotation, set) : nullptr;
      if (kept != nullptr) staying_.push_back(kept);
    }
    if (std::ranges::equal(staying_, set)) return false;
    counts_.annotations.total += set.size() - staying_.size();
    count(set.subspan(staying_.size()));
    set = arena_.copy(staying_);
    return true;
  }

  // Null if nothing is left of it.
  const Annotation* without_removed(const Annotation& annotation, AnnotationSet set) {
    const Attribute attribute = annotations_.attribute(annotation);
    if (attribute != Attribute::kMemberClasses && attribute != Attribute::kEnclosingMethod) {
      return &annotation;
    }
    std::vector<uint32_t> types;
    bool changed = false;
    for_each_encoded_id(dex::Encoding::kAnnotation, annotation.body, [&](auto at, uint32_t id) {
      if (at.kind == RefKind::kType && at.is_value) {
        changed |= is_removed(TypeId(id));
        if (!is_removed(TypeId(id))) types.push_back(id);
      } else if (at.kind == RefKind::kMethod) {
        const TypeId outer = graph_.owner(dex::MethodId(id));
        changed |=
            graph_.node(outer).definition != nullptr && !marks_.has(dex::MethodId(id), kStays);
        types.push_back(outer.index);
      }
    });
    if (!changed) return &annotation;
    if (types.empty()) return nullptr;
    if (attribute == Attribute::kMemberClasses) return make(annotation.type, types, true);
    // It takes the same place in the order of a set.
    const TypeId enclosing = program_.symbols.intern_type("Ldalvik/annotation/EnclosingClass;");
    return has_annotation(set, enclosing) ? nullptr : make(enclosing, {types.front()}, false);
  }

  // A system annotation whose `value` is one class or an array of them.
  const Annotation* make(TypeId type, std::vector<uint32_t> classes, bool is_array) {
    constexpr uint8_t kSystemVisibility = 2;
    constexpr uint8_t kFourBytes = 3 << dex::kValueArgumentShift;
    Buffer body;
    for (const size_t number : {classes.size(), size_t{1}, size_t{0}})
      dex::append_uleb(body, number);
    if (is_array) {
      body.push_back(uint8_t(dex::ValueType::kArray));
      dex::append_uleb(body, classes.size());
    }
    for (uint32_t index = 0; index < classes.size(); ++index) {
      body.push_back(uint8_t(dex::ValueType::kType) | kFourBytes);
      ByteWriter(body).u32(index);
    }
    classes.push_back(type.index);
    dex::IndexMap ids;
    ids[size_t(RefKind::kType)] = arena_.copy(classes);
    ids[size_t(RefKind::kString)] = {arena_.make(program_.symbols.intern_string("value").index), 1};
    return arena_.make(Annotation{type, kSystemVisibility, {arena_.copy(body), arena_.make(ids)}});
  }

  dex::Program& program_;
  const Marks& marks_;
  const ClassGraph& graph_;
  const Annotations& annotations_;
  RemovalPass& counts_;
  Arena& arena_;
  std::vector<const Annotation*> staying_;
};

}  // namespace

void sweep(dex::Program& program, const Trace& trace, RemovalPass& counts) {
  Sweeper(program, trace, counts).run();
}

}  // namespace dexmill::passes::removal
