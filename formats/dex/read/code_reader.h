// Code items and their debug items, checked as instruction.h promises.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "formats/dex/code.h"
#include "formats/dex/read/input_file.h"

namespace dexmill::dex {

class CodeReader {
 public:
  CodeReader(InputFile& file, const Symbols& symbols);

  // Gives each method a Code of its own, even where the file shares one.
  Result<const Code*> read(uint32_t offset, MethodId method);

 private:
  struct Fault {
    uint32_t pc = 0;
    std::string_view cause;  // Empty if there is no fault.
  };
  // An instruction whose first two units are below these needs no `check_operands`. Unlike a test
  // for each format, this one is predictable.
  struct Bounds {
    uint32_t first_unit = UINT32_MAX;
    uint32_t second_unit = UINT32_MAX;
  };
  struct DebugItem {
    Bytes bytes;  // Empty if the item is invalid.
    bool has_names = false;
    // What a reader of lines may have to pass beyond the length of its own method.
    uint32_t idle_bytes = 0;
    Code* first_user = nullptr;
  };

  Result<Fault> check_instructions(std::span<const uint16_t> units);
  Fault check_operands(std::span<const uint16_t> units, uint32_t pc);
  Result<Fault> check_payload_users(std::span<const uint16_t> units);
  Result<std::span<const Try>> read_tries(uint64_t offset, const CodeHeader& header);
  Result<std::span<const Catch>> read_handlers(ByteReader& in, uint32_t unit_count);
  Result<DebugItem> read_debug_item(uint32_t offset);
  Status attach_debug_item(uint32_t offset, MethodId method, Code& code);

  InputFile& file_;
  const Symbols& symbols_;
  std::array<Bounds, 256> bounds_;
  boost::unordered_flat_map<uint32_t, DebugItem> debug_items_;
  std::vector<uint32_t> payloads_;
  std::vector<uint32_t> payload_users_;
  struct HandlerList {
    size_t offset = 0;
    std::span<const Catch> catches;
  };
  std::vector<HandlerList> handler_lists_;
};

}  // namespace dexmill::dex
