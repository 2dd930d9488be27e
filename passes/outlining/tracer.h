// Follows a method's steps from a start, and describes what it has passed apart from registers,
// moves and the places where constants were loaded. A sequence may branch forwards within itself.
#pragma once

#include "passes/outlining/call_site.h"
#include "passes/outlining/dataflow.h"
#include "passes/outlining/mobility.h"

namespace dexmill::passes::outlining {

// An instruction of a sequence in SSA form. Its operands are earlier nodes, or arguments.
struct Node {
  static constexpr uint16_t kArgument = 0x8000;  // Plus its position.
  // A place that branches lead to. Its operands are those, and `literal` is 1 if the node before
  // leads there too. Its phis follow it, with their operands in that order.
  static constexpr ir::Op kLabel = ir::Op::kRemoved;

  int64_t literal = 0;
  uint32_t ref = 0;
  ir::Op op{};
  dex::Opcode opcode{};  // The plain one.
  ir::Kind kind{};
  uint8_t operand_count = 0;

  friend bool operator==(const Node&, const Node&) = default;
};

struct Sequence {
  static constexpr uint16_t kNoResult = UINT16_MAX;

  std::span<const Node> nodes;
  std::span<const uint16_t> operands;  // Of each node in turn.
  std::span<const Argument> arguments;
  uint16_t result = kNoResult;
  dex::TypeId result_type;
};

// What the caller does around the call.
struct Surroundings {
  // Constants and copies that the sequence leaves in registers which are read later.
  std::vector<dex::Instruction> before;
  std::vector<dex::Instruction> after;  // The move-result comes first.
  uint32_t units = 0;                   // Of both.
  Registers free = 0;
};

// One for each thread.
class Tracer {
 public:
  Tracer(const Context& cx, const Listing& listing, const Dataflow& flow, Mobility& mobility)
      : cx_(cx), listing_(listing), flow_(flow), mobility_(mobility) {}

  // `reach` has an entry for each step.
  void set_caller(const Caller& caller, std::span<const Reach> reach);
  void start(uint32_t step);
  // Goes on to the next place where a sequence could end. False if there is none.
  bool advance();
  // Whether a call can stand for the steps passed. If so, the members below describe it.
  bool close();

  uint32_t end() const { return next_; }
  uint32_t operations() const { return state_.operations; }
  uint32_t instructions() const { return state_.instructions; }
  uint32_t units() const { return state_.units; }
  // Roughly those of the outline, without the constants that it will have built in.
  uint32_t body_units() const { return state_.body_units + 1; }
  // The steps that have a line in the outline, in order.
  std::span<const uint32_t> throwers() const { return throwers_; }

  Sequence sequence() const { return {nodes_, operands_, passed_, result_, result_type_}; }
  uint64_t shape() const { return shape_; }  // Equal for two that one outline could serve.
  Reach reach() const { return closed_reach_; }
  const Surroundings& surroundings() const { return surroundings_; }

 private:
  using ValueId = uint8_t;
  static constexpr ValueId kUpperHalf = 255;
  static constexpr uint16_t kUnused = UINT16_MAX;

  struct Value {
    Held held;
    uint16_t operand = kUnused;           // As a node names it.
    uint8_t reg = Argument::kNoRegister;  // Where the caller has it at the start.
    ir::Kind kind{};
    bool is_new = false;      // An object that the sequence makes.
    bool is_mutated = false;  // It was written or passed on after its constructor.

    bool is_computed() const {
      return reg == Argument::kNoRegister && held.literal == Literal::kNone;
    }
  };
  struct Frame {
    Registers written = 0;
    std::array<ValueId, kTrackedRegisters> values;  // Of the written registers.
  };
  struct Jump {
    uint32_t target = 0;
    uint16_t node = 0;
    Frame frame;
  };
  struct State {
    uint64_t hash = 0;
    Registers read = 0;  // The registers that have an entry in `inputs_`.
    Registers ever_written = 0;
    uint32_t operations = 0;
    uint32_t instructions = 0;
    uint32_t units = 0;
    uint32_t body_units = 0;
    uint32_t variable_words = 0;
    uint32_t bare_objects = 0;
    uint32_t covering = kNone;
    bool throws = false;
    bool falls_through = true;
    Reach reach = Reach::kAnywhere;
  };

  // tracer.cpp
  bool take(const Step& step);
  bool take_operation(const Step& step);
  bool note_objects(const Step& step, Value& used, size_t position);
  bool join_paths();
  bool join_register(uint32_t reg, std::span<const Frame* const> frames, Frame& joined);
  ValueId add_value(const Value& value);
  ValueId read(const Frame& frame, uint32_t reg, ir::Kind kind, const Held* held);
  void write(uint32_t reg, ValueId value);
  uint16_t use(Value& value, dex::TypeId demand);
  uint16_t add_node(const Node& node, std::span<const uint16_t> operands);
  bool needs(dex::TypeId type, Reach& reach) {
    reach = type ? std::max(reach, mobility_.of_type(type)) : Reach::kNowhere;
    return reach != Reach::kNowhere;
  }

  // closing.cpp
  bool find_result(Registers live);
  bool keep_leftovers(Registers live);

  const Context& cx_;
  const Listing& listing_;
  const Dataflow& flow_;
  Mobility& mobility_;
  std::span<const Reach> step_reach_;
  Registers usable_ = 0;  // The frame, without the receiver.

  uint32_t first_ = 0;
  uint32_t next_ = 0;
  bool is_blocked_ = false;
  State state_;
  Frame frame_;
  std::array<ValueId, kTrackedRegisters> inputs_{};
  std::vector<Value> values_;
  std::vector<Jump> jumps_;  // Those whose target is still ahead.
  std::vector<Node> nodes_;
  std::vector<uint16_t> operands_;
  std::vector<Argument> arguments_;
  std::vector<uint32_t> throwers_;

  std::vector<Argument> passed_;  // With the registers that they have at the call.
  Registers leftovers_ = 0;
  Registers result_registers_ = 0;
  uint16_t result_ = Sequence::kNoResult;
  dex::TypeId result_type_;
  uint64_t shape_ = 0;
  Reach closed_reach_{};
  Surroundings surroundings_;
};

}  // namespace dexmill::passes::outlining
