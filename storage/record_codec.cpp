#include "storage/record_codec.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <tuple>

#include "storage/job_store.h"

namespace dexmill::storage {
namespace {

// Existing data folders depend on these orders. Add fields at the end.
template <class Record>
auto fields_of(Record& r) {
  using Plain = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Plain, JobRecord>) {
    return std::tie(r.id, r.sequence, r.app, r.build, r.idempotency_key, r.request, r.state,
                    r.crashes, r.created_at, r.started_at, r.finished_at, r.error.kind,
                    r.error.message, r.artifact, r.mapping, r.report, r.metrics, r.profile);
  } else if constexpr (std::is_same_v<Plain, AppRecord>) {
    return std::tie(r.name, r.builds, r.latest_build);
  } else {
    return std::tie(r.name, r.created_at, r.jobs, r.latest_job, r.latest_success);
  }
}

template <class Record, class Visit>
void for_each_field(Record& record, const Visit& visit) {
  protozero::pbf_tag_type number = 0;
  std::apply([&](auto&... field) { (visit(++number, field), ...); }, fields_of(record));
}

}  // namespace

template <class Record>
std::string encode(const Record& record) {
  std::string bytes;
  protozero::pbf_writer writer(bytes);
  for_each_field(record, [&]<class Field>(protozero::pbf_tag_type number, const Field& field) {
    if constexpr (std::is_same_v<Field, std::string>) {
      writer.add_bytes(number, field);
    } else {
      writer.add_uint64(number, static_cast<uint64_t>(field));
    }
  });
  return bytes;
}

template <class Record>
Result<Record> decode(std::string_view bytes) try {
  Record record;
  for_each_field(record, [&]<class Field>(protozero::pbf_tag_type number, Field& field) {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    if constexpr (std::is_same_v<Field, std::string>) {
      if (reader.next(number, protozero::pbf_wire_type::length_delimited)) {
        field = reader.get_bytes();
      }
    } else if (reader.next(number, protozero::pbf_wire_type::varint)) {
      field = static_cast<Field>(reader.get_uint64());
    }
  });
  return record;
} catch (const protozero::exception& error) {
  return Error::io("a record in the job database is damaged ({})", error.what());
}

template std::string encode(const JobRecord&);
template std::string encode(const AppRecord&);
template std::string encode(const BuildRecord&);
template Result<JobRecord> decode(std::string_view);
template Result<AppRecord> decode(std::string_view);
template Result<BuildRecord> decode(std::string_view);

}  // namespace dexmill::storage
