// Records as protocol buffers. A record lists its fields, whose numbers are their places in the
// list, so new ones go at the end:
//   static auto fields(auto& r) { return std::tie(r.name, r.sizes); }
// A field is text, a number, an enum, an Error, another record, or a vector of one of those.
#pragma once

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "support/result.h"

namespace dexmill::storage {

template <class Record>
std::string encode(const Record& record);

namespace codec {

template <class Record>
auto fields_of(Record& record) {
  if constexpr (std::is_same_v<std::remove_const_t<Record>, Error>) {
    return std::tie(record.kind, record.message);
  } else {
    return std::remove_const_t<Record>::fields(record);
  }
}

template <class Record, class Visit>
void for_each_field(Record& record, const Visit& visit) {
  protozero::pbf_tag_type number = 0;
  std::apply([&](auto&... field) { (visit(++number, field), ...); }, fields_of(record));
}

template <class Field>
void write(protozero::pbf_writer& out, protozero::pbf_tag_type number, const Field& field) {
  if constexpr (std::is_same_v<Field, std::string>) {
    out.add_bytes(number, field);
  } else if constexpr (std::is_same_v<Field, double>) {
    out.add_double(number, field);
  } else if constexpr (std::is_scalar_v<Field>) {
    out.add_uint64(number, static_cast<uint64_t>(field));
  } else if constexpr (requires { field.back(); }) {
    for (const auto& item : field) write(out, number, item);
  } else {
    out.add_bytes(number, encode(field));
  }
}

inline void expect(const protozero::pbf_reader& in, protozero::pbf_wire_type type) {
  if (in.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
}

template <class Record>
void read_fields(protozero::pbf_reader in, Record& record);

template <class Field>
void read(protozero::pbf_reader& in, Field& field) {
  using Wire = protozero::pbf_wire_type;
  if constexpr (std::is_same_v<Field, std::string>) {
    expect(in, Wire::length_delimited);
    field = in.get_bytes();
  } else if constexpr (std::is_same_v<Field, double>) {
    expect(in, Wire::fixed64);
    field = in.get_double();
  } else if constexpr (std::is_scalar_v<Field>) {
    expect(in, Wire::varint);
    field = static_cast<Field>(in.get_uint64());
  } else if constexpr (requires { field.back(); }) {
    read(in, field.emplace_back());
  } else {
    expect(in, Wire::length_delimited);
    read_fields(in.get_message(), field);
  }
}

// `encode` writes fields in order, so one pass over both finds them all.
template <class Record>
void read_fields(protozero::pbf_reader in, Record& record) {
  bool more = in.next();
  for_each_field(record, [&](protozero::pbf_tag_type number, auto& field) {
    for (; more && in.tag() == number; more = in.next()) read(in, field);
  });
}

}  // namespace codec

template <class Record>
std::string encode(const Record& record) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  codec::for_each_field(record, [&](protozero::pbf_tag_type number, const auto& field) {
    codec::write(out, number, field);
  });
  return bytes;
}

// Fields that are absent keep their defaults.
template <class Record>
Result<Record> decode(std::string_view bytes) try {
  Record record;
  codec::read_fields(protozero::pbf_reader(bytes.data(), bytes.size()), record);
  return record;
} catch (const protozero::exception& error) {
  return Error::io("a stored record is damaged ({}). Restore a backup.", error.what());
}

}  // namespace dexmill::storage
