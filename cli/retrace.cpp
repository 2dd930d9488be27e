#include "formats/mapping/retrace.h"

#include <fstream>
#include <iostream>
#include <sstream>

#include "cli/commands.h"
#include "support/mapped_file.h"

namespace dexmill::cli {

Status retrace(const RetraceArguments& arguments) {
  const MappedFile file = TRY(MappedFile::open(arguments.mapping).within(arguments.mapping));
  const mapping::Mapping mapping =
      TRY(mapping::Mapping::read(as_text(file.bytes())).within(arguments.mapping));
  // A stream, since a trace often comes through a pipe.
  const bool is_piped = arguments.trace.empty() || arguments.trace == "-";
  std::ifstream named(arguments.trace, std::ios::binary);
  if (!is_piped && (!named || std::filesystem::is_directory(arguments.trace))) {
    return Error::bad_input("{}: this is not a file that can be read", arguments.trace);
  }
  std::ostringstream trace;
  trace << (is_piped ? std::cin.rdbuf() : named.rdbuf());
  std::cout << TRY(mapping::retrace(mapping, trace.view())
                       .within(is_piped ? "standard input" : arguments.trace));
  return {};
}

}  // namespace dexmill::cli
