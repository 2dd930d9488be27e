#include "formats/package/compression.h"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace dexmill::package {
namespace {

constexpr int kLevel = 6;
// Deflate spends at least two bits on a run of 258 bytes.
constexpr uint64_t kMaxRatio = 1032;

template <class T>
auto owned(T* object, void (*release)(T*)) {
  if (object == nullptr) throw std::bad_alloc();
  return std::unique_ptr<T, void (*)(T*)>(object, release);
}

}  // namespace

Buffer compress(Bytes bytes, Framing framing) {
  const auto compressor = owned(libdeflate_alloc_compressor(kLevel), libdeflate_free_compressor);
  const auto run =
      framing == Framing::kRaw ? libdeflate_deflate_compress : libdeflate_zlib_compress;
  // Not cleared, so that the pages which stay unused are never touched.
  const size_t bound = libdeflate_zlib_compress_bound(compressor.get(), bytes.size());
  const auto space = std::make_unique_for_overwrite<uint8_t[]>(bound);
  const size_t size = run(compressor.get(), bytes.data(), bytes.size(), space.get(), bound);
  return {space.get(), space.get() + size};
}

std::optional<Buffer> decompress(Bytes stream, uint64_t size, Framing framing) {
  if (size > stream.size() * kMaxRatio) return std::nullopt;
  const auto decompressor = owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto run =
      framing == Framing::kRaw ? libdeflate_deflate_decompress : libdeflate_zlib_decompress;
  Buffer bytes(size);
  if (run(decompressor.get(), stream.data(), stream.size(), bytes.data(), bytes.size(), nullptr) !=
      LIBDEFLATE_SUCCESS) {
    return std::nullopt;
  }
  return bytes;
}

uint32_t crc32(Bytes bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

}  // namespace dexmill::package
