#pragma once

#include <string>

#include "formats/dex/code.h"

namespace dexmill::text_tests {

// DEX code as text, with each throwing instruction's line and handlers beside it:
//   registers 2 ins 1 outs 1 entry @7
//   L0 invoke-static v1 Lp/A;.f:(I)V @8 catch Lp/E; L4 catch * L6
std::string listing(const dex::Code& code, const dex::Symbols& symbols);

}  // namespace dexmill::text_tests
