// What the parts of an outline take in a DEX file.
#pragma once

#include <cstdint>

namespace dexmill::passes::outlining {

inline constexpr int32_t kCallUnits = 3;

inline constexpr int32_t kMethodIdBytes = 8;
// An index, flags and the code's offset, in its class's list.
inline constexpr int32_t kMemberBytes = 1 + 2 + 3;
inline constexpr int32_t kCodeHeaderBytes = 16;
// All but its instructions, its lines and its proto.
inline constexpr int32_t kMethodBytes = kMethodIdBytes + kMemberBytes + kCodeHeaderBytes;

// An id, a length and a terminator.
constexpr int32_t string_bytes(size_t length) { return 4 + 1 + int32_t(length) + 1; }
constexpr int32_t type_bytes(size_t name_length) { return 4 + string_bytes(name_length); }
constexpr int32_t class_bytes(size_t name_length) { return 32 + 4 + type_bytes(name_length); }
inline constexpr int32_t kProtoIdBytes = 12;
constexpr int32_t type_list_bytes(size_t count) {
  return count == 0 ? 0 : 4 + 4 * int32_t((count + 1) / 2);
}

// A call has a line above all others, so its caller's table leaps there and back.
inline constexpr int32_t kCallLineBytes = 6;
// If the caller has no table yet, the call pays a share of one.
inline constexpr int32_t kFirstCallLineBytes = 16;
constexpr int32_t line_table_bytes(size_t parameters, size_t lines) {
  return 3 + int32_t(parameters + lines);
}

// About what deflate's window of 32 KiB holds. A copy of nearer code compresses to almost nothing.
inline constexpr uint32_t kWindowSteps = 6000;
// A byte that is added to the download must buy several in the DEX. `gain_apart_from_copies`
// compresses to about half.
constexpr bool compresses_well(int32_t gain, int32_t gain_apart_from_copies) {
  return gain + gain_apart_from_copies >= 0;
}

}  // namespace dexmill::passes::outlining
