#include "scheduler/cache/class_summaries.h"

#include <optional>

#include "formats/dex/leb128.h"
#include "scheduler/cache/group_store.h"

namespace dexmill::scheduler {
namespace {

using dex::RefKind;

// Covers the class's header, its members in order, and their code.
Digest class_digest(const JobCache& cache, const ClassTask& task, Buffer& text) {
  const dex::Class& owner = *task.owner;
  text.clear();
  const auto add_name = [&](RefKind kind, auto id) {
    ByteWriter(text).bytes(id ? cache.names()[{kind, id.index}] : Digest());
  };
  for (const size_t number :
       {size_t{owner.flags}, owner.interfaces.size(), owner.fields.size(), owner.methods.size()}) {
    dex::append_uleb(text, number);
  }
  add_name(RefKind::kType, owner.type);
  add_name(RefKind::kType, owner.superclass);
  for (const dex::TypeId type : owner.interfaces) add_name(RefKind::kType, type);
  for (const dex::Field& field : owner.fields) {
    dex::append_uleb(text, field.flags);
    add_name(RefKind::kField, field.id);
  }
  uint32_t number = task.methods.first;
  for (const dex::Method& method : owner.methods) {
    dex::append_uleb(text, method.flags);
    text.push_back(method.code != nullptr);
    if (method.code != nullptr) {
      ByteWriter(text).bytes(cache.method_key(number++).digest);
    } else {
      add_name(RefKind::kMethod, method.id);
    }
  }
  return digest_of(text);
}

void summarize_through(const JobCache& cache, const Shard& shard,
                       std::vector<passes::ClassSummary>& summaries) {
  GroupStore groups(cache, storage::CacheColumn::kSummaries);
  Buffer scratch;
  const auto numbers = shard.groups.indices();
  groups.fetch(std::vector(numbers.begin(), numbers.end()));
  for (const uint32_t group : shard.groups.indices()) {
    groups.open(group - shard.groups.first);
    for (const uint32_t index : cache.work().groups[group].classes.indices()) {
      const ClassTask& task = cache.work().classes[index];
      passes::ClassSummary& summary = summaries[task.position];
      const Digest digest = class_digest(cache, task, scratch);
      const auto accept = [&](Bytes payload) {
        std::optional<passes::ClassSummary> found =
            passes::deserialize_summary(payload, *task.owner);
        if (found) summary = std::move(*found);
        return found.has_value();
      };
      if (groups.find(digest, accept)) continue;
      summary = passes::summarize_class(cache.symbols(), *task.owner);
      groups.add(digest, passes::serialize_summary(summary));
    }
    groups.close();
  }
  groups.store();
}

}  // namespace

std::vector<passes::ClassSummary> summarize_classes(const dex::Symbols& symbols,
                                                    const WorkList& work, const JobCache* cache,
                                                    JobGraph& graph) {
  std::vector<passes::ClassSummary> summaries(work.classes.size());
  graph.for_each(work.shards.size(), [&](size_t shard, unsigned) {
    if (cache != nullptr && cache->has_all_keys())
      return summarize_through(*cache, work.shards[shard], summaries);
    for (const uint32_t index : work.shards[shard].classes.indices()) {
      const ClassTask& task = work.classes[index];
      summaries[task.position] = passes::summarize_class(symbols, *task.owner);
    }
  });
  return summaries;
}

}  // namespace dexmill::scheduler
