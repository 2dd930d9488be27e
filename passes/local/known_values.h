// Uses of what a closed world proves of fields, results and call targets. Each frees something
// outside the method, so it may be worth a method that is no smaller.
#pragma once

#include "passes/pass.h"

namespace dexmill::passes {

// Lets the method grow by this many code units and still be taken. False if the job frees nothing
// that way, in which case the rewrite should not be made.
bool allow_growth(PassContext& cx, uint32_t units);

// Replaces a load or call that always gives one string by that string.
bool fold_string(ir::Method& method, ir::InstId id, PassContext& cx);

// Gives the users of a call that must stay its constant result instead, if that is as short.
bool forward_result(ir::Method& method, ir::InstId call, int64_t bits, PassContext& cx);

// Replaces a write that nothing can see by a check of its object that names no field.
bool reduce_to_null_check(ir::Method& method, ir::InstId access, PassContext& cx);

// Makes a call or an access name the definition that it reaches. Needs inferred types.
bool name_definition(ir::Method& method, ir::InstId id, PassContext& cx);

// Whether an instruction links, and uses a member through an instance of a class that has none.
bool needs_missing_instance(const ir::Method& method, ir::InstId id, PassContext& cx);

}  // namespace dexmill::passes
