// Changes between const-string and const-string/jumbo, which moves the code after them.
#pragma once

#include "formats/dex/assembler.h"
#include "formats/dex/write/id_tables.h"

namespace dexmill::dex {

// Whether `refit_strings` keeps everything that the debug item says, and adds no line table.
bool refits_without_loss(const Code& code);

// Gives each string the form that its index needs. Every throwing instruction keeps the line that
// a stack trace showed, which was its address if it had none; names of locals are lost. The
// result points into `assembler` and `debug`.
Result<Code> refit_strings(const Code& code, uint32_t parameter_count, const IdTables& tables,
                           Assembler& assembler, Buffer& debug);

}  // namespace dexmill::dex
