#include "scheduler/cache/method_results.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <cstring>

#include "formats/dex/leb128.h"
#include "formats/dex/references.h"

namespace dexmill::scheduler {
namespace {

using dex::RefKind;
using passes::Question;

// What replaces the method's code.
enum class Body : uint8_t { kNothing, kInputInstructions, kNewInstructions };
enum class Debug : uint8_t { kInputItem, kFromBaseLine, kAbsolute, kEntries };

// The kinds of a question's operands. kNone is a plain number.
std::pair<RefKind, RefKind> operands_of(Question question) {
  switch (question) {
    case Question::kSubtype: return {RefKind::kType, RefKind::kType};
    case Question::kInterface:
    case Question::kClass:
    case Question::kInit: return {RefKind::kType, RefKind::kNone};
    case Question::kField: return {RefKind::kField, RefKind::kNone};
    case Question::kCall:
    case Question::kCallee: return {RefKind::kMethod, RefKind::kNone};
    case Question::kParameters: break;
  }
  return {RefKind::kNone, RefKind::kNone};
}

uint64_t hash_of_answers(std::span<const passes::Read> reads, passes::FactReader& facts) {
  size_t hash = 0;
  for (const passes::Read& read : reads) boost::hash_combine(hash, facts.answer_hash(read));
  return hash;
}

template <class T>
bool is_same_view(std::span<const T> left, std::span<const T> right) {
  return left.size() == right.size() && (left.empty() || left.data() == right.data());
}

// Whether the payload can express the result. A fault of ours may be passing, as when memory is
// short, so it is not remembered.
bool is_storable(const passes::MethodResult& result, const dex::Code& input) {
  if (result.outcome == passes::Outcome::kOurFault) return false;
  const dex::Code* code = result.code;
  if (code == nullptr) return true;
  if (code->file != nullptr &&
      !(is_same_view(code->units, input.units) && is_same_view(code->tries, input.tries))) {
    return false;
  }
  return !code->debug_has_names || is_same_view(code->debug, input.debug);
}

}  // namespace

class MethodResults::Encoder {
 public:
  Encoder(MethodResults& owner, const MethodKey& key, const dex::Code& input)
      : owner_(owner), key_(key), input_(input), out_(owner.payload_) {
    out_.clear();
    owner_.own_names_.clear();
    for (const Name& name : key.names) owner_.own_names_.add(name);
  }

  void reads(std::span<const passes::Read> reads, uint64_t answers) {
    number(reads.size());
    for (const passes::Read& read : reads) {
      const auto [first, second] = operands_of(read.question);
      number(uint32_t(read.question));
      operand(first, read.first);
      operand(second, read.second);
    }
    ByteWriter(out_).u64(answers);
  }

  void result(const passes::MethodResult& result) {
    number(uint32_t(result.outcome));
    bytes(as_bytes(result.reason));
    number(result.counts.size());
    for (const passes::Count& count : result.counts) {
      number(count.counter);
      dex::append_sleb(out_, count.amount);
    }
    if (result.code == nullptr) return number(uint32_t(Body::kNothing));
    const dex::Code& code = *result.code;
    number(uint32_t(code.file != nullptr ? Body::kInputInstructions : Body::kNewInstructions));
    for (const uint16_t count : {code.registers, code.ins, code.outs}) number(count);
    if (code.file == nullptr) {
      instructions(code);
      frames(code);
    }
    debug(code);
  }

 private:
  void number(uint32_t value) { dex::append_uleb(out_, value); }
  void bytes(Bytes bytes) {
    number(bytes.size());
    ByteWriter(out_).bytes(bytes);
  }

  // 0 for none; 1 and a digest; or 2 plus a position among the method's own names.
  void name(RefKind kind, uint32_t id) {
    if (kind == RefKind::kNone || id == Name().id) return number(0);
    if (const auto position = owner_.own_names_.position_of({kind, id}))
      return number(*position + 2);
    number(1);
    ByteWriter(out_).u8(uint8_t(kind)).u64(owner_.cache_.names().short_digest({kind, id}));
  }
  void operand(RefKind kind, uint32_t value) {
    return kind == RefKind::kNone ? number(value) : name(kind, value);
  }

  void instructions(const dex::Code& code) {
    bytes({reinterpret_cast<const uint8_t*>(code.units.data()), code.units.size_bytes()});
    std::vector<RefKind>& kinds = owner_.ref_kinds_;
    kinds.assign(code.refs.size(), RefKind::kNone);
    dex::for_each_operand_index(
        code.units, [&](RefKind kind, uint32_t index, uint32_t) { kinds[index] = kind; });
    number(kinds.size());
    for (size_t index = 0; index < kinds.size(); ++index) name(kinds[index], code.refs[index]);
    number(code.tries.size());
    for (const dex::Try& range : code.tries) {
      number(range.start);
      number(range.end);
      number(range.catches.size());
      for (const dex::Catch& handler : range.catches) {
        name(RefKind::kType, handler.type.index);
        number(handler.address);
      }
    }
  }

  void frames(const dex::Code& code) {
    number(code.frames.size());
    for (const dex::Frame& frame : code.frames) {
      number(uint32_t(frame.what));
      name(RefKind::kMethod, frame.method.index);
      append_line(out_, frame.line, owner_.cache_.base_lines().of(frame.method));
      append_line(out_, frame.caller, key_.base_line);
    }
    number(code.inlined.size());
    for (const dex::MethodId method : code.inlined) name(RefKind::kMethod, method.index);
  }

  void debug(const dex::Code& code) {
    number(code.debug_shared | code.debug_has_names << 1);
    // Only the input's item can be shared, though this may be a copy of it.
    if (code.debug_shared || is_same_view(code.debug, input_.debug))
      return number(uint32_t(Debug::kInputItem));
    dex::decode_lines(code, owner_.lines_);
    if (std::ranges::any_of(owner_.lines_, is_fixed_line, &dex::LineEntry::line)) {
      return entries(code.debug);
    }
    // The first number of an item without lines does not move with the input's.
    const bool moves = !owner_.lines_.empty();
    number(uint32_t(moves ? Debug::kFromBaseLine : Debug::kAbsolute));
    dex::shift_lines(code.debug, moves ? -key_.base_line : 0, owner_.debug_);
    bytes(owner_.debug_);
  }

  // For an item of which only some lines move.
  void entries(Bytes item) {
    ByteReader header(item);
    dex::read_uleb(header);
    number(uint32_t(Debug::kEntries));
    number(dex::read_uleb(header));  // Of parameters.
    number(owner_.lines_.size());
    for (const dex::LineEntry& entry : owner_.lines_) {
      number(entry.pc);
      append_line(out_, entry.line, key_.base_line);
    }
  }

  MethodResults& owner_;
  const MethodKey& key_;
  const dex::Code& input_;
  Buffer& out_;
};

// RocksDB's checksums vouch for the bytes. What can still fail is that a name is not in this job.
class MethodResults::Decoder {
 public:
  Decoder(MethodResults& owner, const MethodKey& key, const dex::Code& input, Bytes payload)
      : owner_(owner), key_(key), input_(input), in_(payload) {}

  bool has_same_answers(passes::FactReader& facts) {
    owner_.reads_.resize(count());
    for (passes::Read& read : owner_.reads_) {
      read.question = Question(number());
      const auto [first, second] = operands_of(read.question);
      read.first = operand(first);
      read.second = operand(second);
    }
    const uint64_t answers = in_.u64();
    return ok() && answers == hash_of_answers(owner_.reads_, facts);
  }

  std::optional<passes::MethodResult> result(Arena& arena) {
    passes::MethodResult result{.outcome = passes::Outcome(number())};
    result.reason = in_.text(number());
    owner_.counts_.resize(count());
    for (passes::Count& count : owner_.counts_) count = {uint16_t(number()), dex::read_sleb(in_)};
    result.counts = owner_.counts_;
    if (const auto body = Body(number()); body != Body::kNothing) {
      dex::Code code = body == Body::kInputInstructions ? input_ : dex::Code();
      for (uint16_t* count : {&code.registers, &code.ins, &code.outs}) *count = number();
      if (body == Body::kNewInstructions) {
        instructions(code, arena);
        frames(code, arena);
      }
      debug(code, arena);
      result.code = arena.make(code);
    }
    if (!ok() || !in_.at_end()) return std::nullopt;
    return result;
  }

 private:
  bool ok() const { return in_.ok() && has_all_names_; }
  uint32_t number() { return dex::read_uleb(in_); }
  // Of items that take a byte or more each.
  size_t count() {
    const size_t value = number();
    return std::min(value, in_.rest().size());
  }

  uint32_t name() {
    const uint32_t code = number();
    if (code == 0) return Name().id;
    std::optional<uint32_t> id;
    if (code == 1) {
      const auto kind = RefKind(in_.u8());
      if (kind < RefKind::kNone) id = owner_.cache_.names().find(kind, in_.u64());
    } else if (code - 2 < key_.names.size()) {
      id = key_.names[code - 2].id;
    }
    has_all_names_ &= id.has_value();
    return id.value_or(0);
  }
  uint32_t operand(RefKind kind) { return kind == RefKind::kNone ? number() : name(); }

  void instructions(dex::Code& code, Arena& arena) {
    const Bytes stored = in_.take(number());
    const std::span<uint16_t> units = arena.array<uint16_t>(stored.size() / 2);
    if (!units.empty()) std::memcpy(units.data(), stored.data(), units.size_bytes());
    code.units = units;
    const std::span<uint32_t> refs = arena.array<uint32_t>(count());
    for (uint32_t& id : refs) id = name();
    code.refs = refs;
    const std::span<dex::Try> tries = arena.array<dex::Try>(count());
    for (dex::Try& range : tries) {
      range = {.start = number(), .end = number()};
      const std::span<dex::Catch> catches = arena.array<dex::Catch>(count());
      for (dex::Catch& handler : catches) handler = {dex::TypeId(name()), number()};
      range.catches = catches;
    }
    code.tries = tries;
  }

  void frames(dex::Code& code, Arena& arena) {
    const std::span<dex::Frame> frames = arena.array<dex::Frame>(count());
    for (dex::Frame& frame : frames) {
      frame = {dex::Frame::Is(number()), dex::MethodId(name())};
      frame.line = read_line(in_, owner_.cache_.base_lines().of(frame.method));
      frame.caller = read_line(in_, key_.base_line);
    }
    code.frames = frames;
    const std::span<dex::MethodId> inlined = arena.array<dex::MethodId>(count());
    for (dex::MethodId& method : inlined) method = dex::MethodId(name());
    std::ranges::sort(inlined);
    code.inlined = inlined;
  }

  void debug(dex::Code& code, Arena& arena) {
    const uint32_t flags = number();
    code.debug_shared = (flags & 1) != 0;
    code.debug_has_names = (flags & 2) != 0;
    const auto form = Debug(number());
    if (form == Debug::kInputItem) {
      code.debug = input_.debug;
      return;
    }
    if (form == Debug::kEntries) {
      const uint32_t parameters = number();
      owner_.lines_.resize(count());
      for (dex::LineEntry& entry : owner_.lines_)
        entry = {number(), read_line(in_, key_.base_line)};
      dex::encode_lines(owner_.lines_, parameters, owner_.debug_);
    } else {
      dex::shift_lines(in_.take(number()), form == Debug::kFromBaseLine ? key_.base_line : 0,
                       owner_.debug_);
    }
    code.debug = arena.copy(owner_.debug_);
  }

  MethodResults& owner_;
  const MethodKey& key_;
  const dex::Code& input_;
  ByteReader in_;
  bool has_all_names_ = true;
};

MethodResults::MethodResults(const JobCache& cache)
    : cache_(cache), groups_(cache, storage::CacheColumn::kCode), own_names_(cache.symbols()) {
  if (!cache.has_all_keys()) key_maker_.emplace(cache.symbols(), cache.names(), cache.base_lines());
}

std::optional<passes::MethodResult> MethodResults::find(uint32_t number, passes::FactReader& facts,
                                                        Arena& arena) {
  const MethodTask& task = cache_.work().methods[number];
  key_ = key_maker_ ? key_maker_->make(*task.method) : cache_.method_key(number);
  std::optional<passes::MethodResult> result;
  groups_.find(key_.digest, [&](Bytes payload) {
    Decoder decoder(*this, key_, *task.input, payload);
    if (decoder.has_same_answers(facts)) result = decoder.result(arena);
    return result.has_value();
  });
  return result;
}

void MethodResults::add(uint32_t number, passes::FactReader& facts,
                        const passes::MethodResult& result) {
  const dex::Code& input = *cache_.work().methods[number].input;
  if (!is_storable(result, input)) return;
  // A copy, since asking again may move the reader's own list.
  reads_.assign(facts.reads().begin(), facts.reads().end());
  Encoder encoder(*this, key_, input);
  encoder.reads(reads_, hash_of_answers(reads_, facts));
  encoder.result(result);
  groups_.add(key_.digest, payload_);
}

bool MethodResults::confirm(uint32_t number, const passes::MethodResult& hit,
                            passes::FactReader& facts, const passes::MethodResult& computed) {
  const auto encoded = [&](const passes::MethodResult& result) {
    Encoder(*this, key_, *cache_.work().methods[number].input).result(result);
    return payload_;
  };
  if (encoded(hit) == encoded(computed)) return true;
  groups_.drop_found();
  add(number, facts, computed);
  return false;
}

}  // namespace dexmill::scheduler
