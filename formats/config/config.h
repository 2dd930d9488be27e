// Redex's JSON configuration, as plain data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::config {

// The files that a job with this configuration reads, spelled as it spells them, each once.
// Fails if the text is no configuration; the message gives the line but not the file's name.
Result<std::vector<std::string>> files_named_by(std::string_view text);

}  // namespace dexmill::config
