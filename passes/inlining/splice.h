// Puts a copy of a callee's body in the place of a call. Whether that is legal is not its concern.
#pragma once

#include <map>
#include <vector>

#include "passes/inlining/callee_body.h"
#include "passes/inlining/inlining.h"

namespace dexmill::passes {

// What the call did before the callee began, and the body must now do itself.
struct Prelude {
  dex::TypeId guard;            // Run the body only for a receiver of this class.
  bool guard_is_exact = false;  // Not of a subclass.
  dex::FieldId initialize;      // Read this, to initialize the callee's class.
  dex::TypeId cast;             // The receiver to this.
  bool check_receiver = false;  // For null.
  ir::InstId checks_receiver;   // An instruction of the callee that does so in any case.
};

class Splicer {
 public:
  // Before and after all the calls of one method.
  void begin(ir::Method& caller);
  void finish();

  // Gives the call that is left for the receivers that fail the guard.
  ir::InstId splice(ir::InstId call, CalleeBody& body, const Prelude& prelude, PassContext& cx);

 private:
  struct HandlerOperand {
    ir::InstId phi;
    ir::InstId value;
  };

  ir::BlockId add_block();
  void append(ir::InstId id, bool callee_catches = false);
  void add_site_catches(ir::BlockId block);
  ir::InstId add_guard(ir::InstId call, const Prelude& prelude, ir::BlockId tail, PassContext& cx);
  ir::InstId add_at_site(dex::Opcode opcode, std::initializer_list<ir::InstId> operands,
                         uint32_t ref);
  ir::InstId add_get_class(PassContext& cx);
  void add_prelude(const Prelude& prelude, PassContext& cx);
  void copy_block(ir::BlockId block, const Prelude& prelude);
  void copy_edges(ir::BlockId block);
  void join_returns(ir::InstId call, ir::InstId unguarded, ir::BlockId tail);
  uint32_t line_of(uint32_t callee_line);
  uint32_t null_check_line(uint32_t callee_line);
  uint32_t add_frame(const dex::Frame& frame);

  ir::Method* caller_ = nullptr;
  IdVector<ir::BlockId, ir::BlockId> laid_out_after_;

  // Of the call in hand.
  const CalleeBody* body_ = nullptr;
  std::vector<dex::Frame>* frames_ = nullptr;
  uint32_t site_line_ = 0;
  ir::BlockId current_;
  std::vector<ir::InstId> arguments_;
  std::vector<ir::CatchEdge> site_catches_;
  std::vector<HandlerOperand> handler_operands_;
  IdVector<ir::InstId, ir::InstId> copy_of_;
  IdVector<ir::BlockId, ir::BlockId> first_of_;
  IdVector<ir::BlockId, ir::BlockId> last_of_;
  std::vector<ir::BlockId> order_;
  std::vector<ir::InstId> operands_;
  std::map<uint32_t, uint32_t> lines_;
};

}  // namespace dexmill::passes
