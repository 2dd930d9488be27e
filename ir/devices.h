// Faults of released Android runtimes, and whether an app can meet them. The API levels are those
// that R8 gives for its own workarounds.
#pragma once

#include <cstdint>

namespace dexmill::ir {

struct Devices {
  uint32_t min_sdk = 1;

  // After `move a, b; instance-of b, a; if b`, the verifier takes b for an object.
  bool mistype_instance_of_after_move() const { return min_sdk <= 28; }
  // The JIT assumes one type for a move-exception that serves several.
  bool confuse_exception_types() const { return min_sdk <= 28; }
  // A new String must reach its constructor in the register that it was made in.
  bool lose_moved_new_string() const { return min_sdk <= 28; }
  bool need_receiver_intact() const { return min_sdk <= 28; }
  // aget-wide into the array's own register throws the wrong exception.
  bool clobber_array_in_wide_get() const { return min_sdk <= 27; }
  // Long arithmetic writes half of its result before it has read all of its operands.
  bool break_on_half_overlap() const { return min_sdk <= 23; }
  // dex2oat hangs on a long multiply and add at the head of a block that is only jumped to.
  bool hang_on_long_multiply_add() const { return min_sdk <= 23; }
  // dex2oat inlines self-recursion until it runs out of memory, unless the method has a try.
  bool inline_recursion_forever() const { return min_sdk <= 23; }
  // Whether a method that names a missing API verifies depends on the order of its blocks.
  bool verify_by_block_order() const { return min_sdk <= 23; }
  bool need_branch_next_to_compare() const { return min_sdk <= 22; }
  bool miscompile_two_address_multiply() const { return min_sdk <= 22; }
  bool keep_high_bits_in_long_to_int() const { return min_sdk <= 22; }
  // Bounds-check elimination reads an index before a late constant or a move has set it.
  bool read_index_early() const { return min_sdk <= 22; }
  bool crash_on_inlined_unsafe() const { return min_sdk <= 22; }
  bool crash_on_handler_at_loop_header() const { return min_sdk <= 22; }
  // A constructor that forwards (double, double, object) needs a register besides its parameters.
  bool crash_on_forwarding_constructor() const { return min_sdk <= 22; }
  // Dalvik: cmp-long may not overwrite an operand or serve two branches; the JIT traces past a
  // final throw, and clobbers floats when a fresh double goes straight into arithmetic.
  bool include_dalvik() const { return min_sdk <= 20; }
  // The verifier rejects an array access on a literal null.
  bool reject_null_array() const { return min_sdk <= 15; }
};

}  // namespace dexmill::ir
