// The constants of the zip format, which the reader and the writer share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace dexmill::package::zip_format {

inline constexpr uint32_t kLocalSignature = 0x04034b50;
inline constexpr uint32_t kCentralSignature = 0x02014b50;
inline constexpr uint32_t kEndSignature = 0x06054b50;
inline constexpr uint32_t kEnd64Signature = 0x06064b50;
inline constexpr uint32_t kLocator64Signature = 0x07064b50;

// Without the parts of variable length.
inline constexpr size_t kLocalSize = 30;
inline constexpr size_t kCentralSize = 46;
inline constexpr size_t kEndSize = 22;
inline constexpr size_t kEnd64Size = 56;
inline constexpr size_t kLocator64Size = 20;

inline constexpr uint16_t kEncryptedFlag = 0x1;
inline constexpr uint16_t kUtf8Flag = 0x800;

inline constexpr uint16_t kZip64Extra = 0x1;
inline constexpr uint16_t kAlignmentExtra = 0xd935;

}  // namespace dexmill::package::zip_format
