// The only way for a pass to learn anything from outside its method. It records each question,
// so that the cache can ask them again of another build.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "ir/type_oracle.h"

namespace dexmill::passes {

class ProgramFacts;

// A `true` below is a proof that holds on every supported device and whatever outside code does.
// All answers are as seen from the class whose method is being optimized.

// What holds of every value that reaches some place. Only a closed world proves any.
struct ValueFacts {
  enum class Is : uint8_t {
    kUnknown,
    kNonNull,
    kNumber,    // With these `bits`, sign-extended. Null is 0.
    kString,    // The interned `string`.
    kInstance,  // Not null, and exactly of the class `type`.
  };
  Is what = Is::kUnknown;
  int64_t bits = 0;

  dex::StringId string() const { return dex::StringId(uint32_t(bits)); }
  dex::TypeId type() const { return dex::TypeId(uint32_t(bits)); }
  bool is_non_null() const { return what != Is::kUnknown && what != Is::kNumber; }
  friend bool operator==(const ValueFacts&, const ValueFacts&) = default;
};

struct ClassFacts {
  // Naming it cannot throw: it and all its supertypes exist and link, and it is accessible.
  bool resolves = false;
  // No strict subtype can exist: a final class, or an array of such or of primitives.
  bool is_final = false;
  // A class that is not abstract and has no finalizer, so making one is unobservable but for its
  // class initializer.
  bool plainly_instantiable = false;
  // No object is an instance of it. The verifier lets any object pass for an interface, so a value
  // that is merely declared with such a type is null only if the type is a class.
  bool never_instantiated = false;
};

struct FieldFacts {
  // Reading it with an instruction of the right kind cannot fail to link.
  bool resolves = false;
  bool writable = false;  // Likewise for writing.
  bool is_static = false;
  // Its declaration is known and is not volatile.
  bool is_plain = false;
  // No call or lock changes it once its object or class is initialized. Only by the user's word:
  // `finalish_field_names` or `analyze_constructors`.
  bool is_fixed = false;
  // The class that declares it, if known. Two references with one name and type are the same
  // field if this is the same, and different fields if both are known and differ.
  dex::TypeId declaring_class;
  // The bits of a primitive that `analyze_constructors` found it always holds after construction.
  std::optional<int64_t> constant;
  // Nothing can tell whether a write happened: it is never read, or never gets another value.
  bool ignores_writes = false;
  ValueFacts value;  // Of every read that completes.
};

// Of every method that a call can reach, given a receiver that is not null. Running the class
// initializer of `declaring_class` for a static call is not included.
struct CallFacts {
  // It links, ends, takes no lock, touches nothing volatile, runs no class initializer with
  // effects, and writes nothing but what it allocates or, in a constructor, its receiver's fields.
  bool no_side_effects = false;
  bool cannot_throw = false;
  // Equal arguments give the identical result, unless `reads_heap` and the heap has changed.
  bool same_result = false;
  bool reads_heap = true;
  bool returns_non_null = false;
  bool returns_receiver = false;  // As StringBuilder.append does.
  // The argument, counting the receiver, for which null always makes the call throw, and whose
  // being null is the only reason for which it throws or has any effect; -1 if there is none.
  // A wide argument counts once. The call may have a result.
  int8_t null_checked_argument = -1;
  dex::TypeId declaring_class;
  // The one definition in the app that the call can reach. The verifier holds the receiver only to
  // `declaring_class`, and to nothing at all in an interface call, which then throws.
  dex::MethodId only_target;
  // The call itself cannot fail to link.
  bool links = false;
  // A call from here that names `only_target` itself would link.
  bool may_name_target = false;
  ValueFacts result;  // Of every call that returns.
};

struct InitFacts {
  // Triggering this class's initialization from here may run code whose effects can be seen: it
  // may write outside its class, read state that changes, throw, or not end.
  bool has_effects = true;
  // It may run a class initializer at all, with or without effects.
  bool runs_code = true;
  // With effects: a static field whose read triggers exactly those effects, perhaps of a
  // superclass. It resolves from here, and some class of this method's DEX file already refers to
  // it or declares it. "None" if there is no such field.
  dex::FieldId trigger;
};

enum class Question : uint8_t {
  kSubtype,
  kInterface,
  kClass,
  kField,
  kCall,
  kInit,
  kCallee,
  kParameters,
};

// One question, in ids of this job. `second` is a type for kSubtype and an opcode for kCall.
struct Read {
  Question question{};
  uint32_t first = 0;
  uint32_t second = 0;
};

// One for each thread, reused from method to method.
class FactReader final : public ir::TypeOracle {
 public:
  // Only a result that goes to the cache needs its questions recorded.
  explicit FactReader(const ProgramFacts& facts, bool records = false);
  FactReader(FactReader&&) noexcept;
  ~FactReader();

  // Forgets the reads so far. `file` is an index into Program::files.
  void begin_method(uint32_t file, const dex::Class& owner, const dex::Method& method);

  ir::Answer is_subtype(dex::TypeId type, dex::TypeId supertype) override;
  ir::Answer is_interface(dex::TypeId type) override;
  ClassFacts class_facts(dex::TypeId type);
  FieldFacts field_facts(dex::FieldId field);
  // `invoke` is one of the five plain, non-range invoke opcodes.
  CallFacts call_facts(dex::Opcode invoke, dex::MethodId method);
  InitFacts init_facts(dex::TypeId type);
  // Of the current method on entry, counting the receiver, and a wide one once. It may be empty.
  std::span<const ValueFacts> parameter_facts();

  // Records that the result depends on the body of a definition, as `hasher` sums it up by names.
  void note_callee(dex::MethodId definition);
  void set_callee_hasher(std::function<uint64_t(dex::MethodId)> hasher);

  // The distinct questions since `begin_method`, in the order first asked.
  std::span<const Read> reads() const;
  // Asks a question and hashes its answer by names, so that equal answers in two builds hash alike.
  // The question is not recorded.
  uint64_t answer_hash(const Read& read);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::passes
