// A protocol buffer in a zstd frame. Each kind of value stands together, which compresses best.
#include "storage/history_sizes.h"

#include <zstd.h>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "support/check.h"

namespace dexmill::storage {
namespace {

constexpr protozero::pbf_tag_type kOriginalNames = 1;
constexpr protozero::pbf_tag_type kName = 2;
constexpr protozero::pbf_tag_type kBytes = 3;    // Packed, one for each name.
constexpr protozero::pbf_tag_type kMethods = 4;  // Likewise.

constexpr int kFastestLevel = 1;
constexpr uint64_t kMaxPlainBytes = uint64_t{1} << 30;

Error damaged() {
  return Error::io("the stored sizes of this build are damaged. Submit the build again.");
}

void write_column(protozero::pbf_writer& writer, protozero::pbf_tag_type tag,
                  const ClassSizes& sizes, uint64_t ClassSize::*number) {
  protozero::packed_field_uint64 column(writer, tag);
  for (const ClassSize& size : sizes.classes) column.add_element(size.*number);
}

Status read_column(protozero::pbf_reader& reader, ClassSizes& sizes, uint64_t ClassSize::*number) {
  const auto column = reader.get_packed_uint64();
  if (column.size() != sizes.classes.size()) return damaged();
  auto size = sizes.classes.begin();
  for (const uint64_t value : column) (*size++).*number = value;
  return {};
}

Result<std::string> decompress(Bytes blob) {
  const uint64_t size = ZSTD_getFrameContentSize(blob.data(), blob.size());
  if (size > kMaxPlainBytes) return damaged();  // zstd's error values are larger still.
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), size, blob.data(), blob.size()) != size) return damaged();
  return plain;
}

}  // namespace

std::string encode_sizes(const ClassSizes& sizes) {
  std::string plain;
  protozero::pbf_writer writer(plain);
  writer.add_bool(kOriginalNames, sizes.original_names);
  for (const ClassSize& size : sizes.classes) writer.add_string(kName, size.name);
  write_column(writer, kBytes, sizes, &ClassSize::bytes);
  write_column(writer, kMethods, sizes, &ClassSize::methods);

  std::string blob(ZSTD_compressBound(plain.size()), '\0');
  const size_t size =
      ZSTD_compress(blob.data(), blob.size(), plain.data(), plain.size(), kFastestLevel);
  DEXMILL_CHECK(ZSTD_isError(size) == 0);
  blob.resize(size);
  return blob;
}

Result<ClassSizes> decode_sizes(Bytes blob) try {
  using protozero::pbf_wire_type;
  using protozero::tag_and_type;
  const std::string plain = TRY(decompress(blob));
  ClassSizes sizes;
  for (protozero::pbf_reader reader(plain); reader.next();) {
    switch (reader.tag_and_type()) {
      case tag_and_type(kOriginalNames, pbf_wire_type::varint):
        sizes.original_names = reader.get_bool();
        break;
      case tag_and_type(kName, pbf_wire_type::length_delimited):
        sizes.classes.push_back({reader.get_string()});
        break;
      case tag_and_type(kBytes, pbf_wire_type::length_delimited):
        TRY(read_column(reader, sizes, &ClassSize::bytes));
        break;
      case tag_and_type(kMethods, pbf_wire_type::length_delimited):
        TRY(read_column(reader, sizes, &ClassSize::methods));
        break;
      default: return damaged();
    }
  }
  return sizes;
} catch (const protozero::exception&) {
  return damaged();
}

}  // namespace dexmill::storage
