#include "scheduler/cache/job_cache.h"

#include "support/byte_io.h"

namespace dexmill::scheduler {

JobCache::JobCache(storage::Cache& store, const dex::Symbols& symbols, const KeyParts& parts,
                   const WorkList& work, const Setting& setting, JobGraph& graph)
    : store_(store), symbols_(symbols), work_(work), parts_(parts), key_makers_(graph.slots()) {
  Buffer program;
  ByteWriter(program).bytes(digest_of_this_program()).u32(setting.round).text(setting.scope);
  program_ = digest_of(program);
  // Bound by position, so that a new member of Target stops the build until it is in the key.
  const auto [min_sdk, renumber_lines, is_rerun] = setting.target;
  Buffer options;
  ByteWriter(options)
      .bytes(program_)
      .u32(min_sdk)
      .u8(renumber_lines)
      .u8(is_rerun)
      .text(setting.pipeline.fingerprint());
  program_and_options_ = digest_of(options);

  if (is_rerun) return;
  method_keys_.resize(work.methods.size());
  graph.for_each(work.shards.size(), [&](size_t shard, unsigned slot) {
    std::unique_ptr<MethodKeyMaker>& maker = key_makers_[slot];
    if (!maker) maker = std::make_unique<MethodKeyMaker>(symbols, parts.names, parts.base_lines);
    for (const uint32_t number : work.shards[shard].methods.indices()) {
      method_keys_[number] = maker->make(*work.methods[number].method);
    }
  });
}

storage::CacheKey JobCache::group_key(storage::CacheColumn column, const Group& group,
                                      uint32_t wave) const {
  Buffer text;
  ByteWriter(text)
      .bytes(column == storage::CacheColumn::kCode ? program_and_options_ : program_)
      .u32(wave)
      .u32(group.part)
      .text(group.name);
  return digest_of(text);
}

}  // namespace dexmill::scheduler
