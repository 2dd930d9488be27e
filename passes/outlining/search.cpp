#include "passes/outlining/search.h"

#include <algorithm>
#include <numeric>

#include "passes/known_names.h"
#include "passes/outlining/costs.h"
#include "passes/outlining/repeats.h"
#include "passes/outlining/tracer.h"

namespace dexmill::passes::outlining {
namespace {

constexpr size_t kCallersPerTask = 1024;
constexpr size_t kShards = 64;
constexpr uint32_t kFirstSdkWithMultidex = 21;

// What the first look at some callers leaves for the second.
struct Scan {
  std::vector<Token> tokens;  // One for each operation, and a 0 after each caller.
  std::vector<Reach> reach;   // One for each step.
  std::vector<uint32_t> token_counts;
  std::vector<uint32_t> step_counts;
  std::array<int64_t, kVerdicts> verdicts{};
};

class Scanner {
 public:
  explicit Scanner(const Context& cx) : cx_(cx), guidance_(cx, listing_), mobility_(cx) {}

  void add(const Caller& caller) {
    const size_t first_token = scan_.tokens.size();
    const size_t first_step = scan_.reach.size();
    if (listing_.read(*caller.method->code) && !observes_lifetimes()) add_steps(caller);
    scan_.tokens.emplace_back();
    scan_.token_counts.push_back(scan_.tokens.size() - first_token);
    scan_.step_counts.push_back(scan_.reach.size() - first_step);
  }

  Scan finish() { return std::move(scan_); }

 private:
  // An outline's frame holds its arguments, and its caller's no longer holds what it computes.
  bool observes_lifetimes() const {
    return std::ranges::any_of(listing_.steps(), [&](const Step& step) {
      return step.op == ir::Op::kInvoke &&
             std::ranges::count(names_.lifetime_observers, dex::MethodId(step.code.ref)) > 0;
    });
  }

  void add_steps(const Caller& caller) {
    const std::span<const Verdict> verdicts = guidance_.judge(caller);
    for (const Verdict verdict : verdicts) ++scan_.verdicts[size_t(verdict)];
    mobility_.set_caller(caller);
    uint32_t units = 0;
    for (const Step& step : listing_.steps()) {
      const Reach reach = permits(verdicts[step.block]) ? mobility_.of_step(step) : Reach::kNowhere;
      scan_.reach.push_back(reach);
      units += step.units;
      if (!step.is_operation()) continue;
      const uint64_t word = step.code.ref | uint64_t(ir::op_info(step.code.opcode).plain) << 32;
      const uint32_t hash = uint32_t(mix(step.code.literal, word)) | 1U << 31;
      scan_.tokens.push_back({reach == Reach::kNowhere ? 0 : hash,
                              uint16_t(std::min<uint32_t>(std::exchange(units, 0), UINT16_MAX)),
                              step.units});
    }
  }

  const Context& cx_;
  const KnownNames names_{cx_.symbols};
  Listing listing_;
  Guidance guidance_;
  Mobility mobility_;
  Scan scan_;
};

// Keeps lists of arguments. That of a sequence mostly extends that of the one which is a step
// shorter, and then they share their memory.
class ArgumentStore {
 public:
  explicit ArgumentStore(Arena& arena) : arena_(arena) {}

  const Argument* keep(std::span<const Argument> list) {
    if (list.size() < last_size_ ||
        !std::ranges::equal(list.first(last_size_), room_.first(last_size_))) {
      room_ = room_.subspan(last_size_);
    }
    if (list.size() > room_.size()) room_ = arena_.array<Argument>(kChunk);
    std::ranges::copy(list, room_.begin());
    last_size_ = list.size();
    return room_.data();
  }

 private:
  static constexpr size_t kChunk = 1024;
  Arena& arena_;
  std::span<Argument> room_;  // It starts with the last list.
  size_t last_size_ = 0;
};

class SiteFinder {
 public:
  SiteFinder(const Context& cx, Arena& arena)
      : cx_(cx),
        arguments_(arena),
        flow_(cx, listing_),
        mobility_(cx),
        tracer_(cx, listing_, flow_, mobility_) {}

  // `lengths` is from `find_repeats`, for this caller's tokens.
  void add(const Caller& caller, uint32_t number, uint32_t first_step, std::span<const Reach> reach,
           std::span<const uint64_t> lengths) {
    if (std::ranges::count(lengths, 0) == std::ssize(lengths)) return;
    if (!listing_.read(*caller.method->code) || !flow_.analyze(caller)) return;
    mobility_.set_caller(caller);
    tracer_.set_caller(caller, reach);
    const std::span<const Step> steps = listing_.steps();
    uint32_t start = 0;  // The loads before an operation belong to it.
    for (uint32_t index = 0; index < steps.size(); ++index) {
      if (listing_.blocks()[steps[index].block].first == index) start = index;
      if (!steps[index].is_operation()) continue;
      if (const uint64_t wanted = lengths.front() & ~kCrowded; wanted != 0) {
        const bool is_crowded = (lengths.front() & kCrowded) != 0;
        tracer_.start(start);
        while (tracer_.advance() && tracer_.operations() <= uint32_t(std::bit_width(wanted))) {
          const bool repeats = (wanted >> (tracer_.operations() - 1) & 1) != 0;
          if (repeats && (!is_crowded || is_landmark()) && tracer_.close())
            add_site(caller, number, first_step, start);
        }
      }
      lengths = lengths.subspan(1);
      start = index + 1;
    }
  }

  std::array<std::vector<Site>, kShards> finish() {
    for (std::vector<Site>& sites : shards_) sites.shrink_to_fit();
    return std::move(shards_);
  }

 private:
  // The lengths that are tried in a crowd: powers of two, and the longest that can be followed.
  bool is_landmark() const {
    return std::has_single_bit(tracer_.operations()) ||
           tracer_.sequence().arguments.size() + 1 >= kMaxArguments;
  }

  void add_site(const Caller& caller, uint32_t number, uint32_t first_step, uint32_t start) {
    int32_t saved = 2 * (int32_t(tracer_.units()) - int32_t(tracer_.surroundings().units));
    if (!cx_.renumber_lines) {
      saved -= caller.method->code->debug.empty() ? kFirstCallLineBytes : kCallLineBytes;
    }
    if (saved <= 2 * kCallUnits || tracer_.throwers().size() > UINT8_MAX) return;
    const Sequence sequence = tracer_.sequence();
    const bool needs_package = tracer_.reach() == Reach::kPackage;
    const Home home = home_of(cx_, caller, needs_package);
    const uint64_t family = mix(mix(tracer_.shape(), uint64_t{home.module} << 32 | home.version),
                                uint64_t{home.package} << 32 | home.file);
    shards_[family % kShards].push_back({.free = tracer_.surroundings().free,
                                         .family = family,
                                         .first_argument = arguments_.keep(sequence.arguments),
                                         .caller = number,
                                         .first = first_step + start,
                                         .end = first_step + tracer_.end(),
                                         .text = hash_text(start, tracer_.end()),
                                         .result = sequence.result_type,
                                         .saved_bytes = int16_t(std::min(saved, INT16_MAX)),
                                         .body_units = uint16_t(tracer_.body_units()),
                                         .argument_count = uint8_t(sequence.arguments.size()),
                                         .throwers = uint8_t(tracer_.throwers().size()),
                                         .needs_package = needs_package});
  }

  // The family fixes all but registers and constants.
  uint32_t hash_text(uint32_t first, uint32_t end) const {
    uint64_t hash = 0;
    for (const Step& step : listing_.steps().subspan(first, end - first)) {
      hash = hash * 31 + step.destination + (step.code.regs[1] << 8) + (step.code.regs[2] << 16) +
             step.code.literal + step.code.ref;
    }
    return uint32_t(mix(hash, 0));
  }

  const Context& cx_;
  ArgumentStore arguments_;
  Listing listing_;
  Dataflow flow_;
  Mobility mobility_;
  Tracer tracer_;
  std::array<std::vector<Site>, kShards> shards_;
};

// No outline is worth making for one site.
std::vector<Site> without_loners(std::span<const Site> sorted) {
  std::vector<Site> kept;
  for (size_t at = 0; at < sorted.size(); ++at) {
    const auto is_kin = [&](size_t other) {
      return other < sorted.size() && sorted[other].family == sorted[at].family;
    };
    if (is_kin(at - 1) || is_kin(at + 1)) kept.push_back(sorted[at]);
  }
  kept.shrink_to_fit();
  return kept;
}

std::span<const Caller> callers_of(size_t task, std::span<const Caller> callers) {
  callers = callers.subspan(task * kCallersPerTask);
  return callers.first(std::min(callers.size(), kCallersPerTask));
}

}  // namespace

Home home_of(const Context& cx, const Caller& caller, bool needs_package) {
  const dex::DexFile& file = cx.program.files[caller.file];
  const bool spans_files =
      *cx.options.reuse_across_dexes && cx.devices.min_sdk >= kFirstSdkWithMultidex;
  return {file.module, file.version,
          needs_package ? cx.hierarchy().node(caller.owner->type).package : Home::kAny,
          spans_files ? Home::kAny : caller.file};
}

Search find_sites(const Context& cx, std::span<const Caller> callers,
                  const ParallelFor& parallel_for) {
  std::vector<Scan> scans((callers.size() + kCallersPerTask - 1) / kCallersPerTask);
  parallel_for(scans.size(), [&](size_t task) {
    Scanner scanner(cx);
    for (const Caller& caller : callers_of(task, callers)) scanner.add(caller);
    scans[task] = scanner.finish();
  });

  Search search{.shards = std::vector<std::vector<Site>>(kShards), .first_steps = {0}};
  std::vector<Token> tokens;
  std::vector<size_t> first_tokens;
  for (Scan& scan : scans) {
    first_tokens.push_back(tokens.size());
    tokens.insert(tokens.end(), scan.tokens.begin(), scan.tokens.end());
    scan.tokens = std::vector<Token>();
    for (const uint32_t count : scan.step_counts) {
      search.first_steps.push_back(search.first_steps.back() + count);
    }
    std::ranges::transform(search.verdicts, scan.verdicts, search.verdicts.begin(), std::plus());
    search.arenas.push_back(std::make_unique<Arena>());
  }
  const std::vector<uint64_t> lengths = find_repeats(std::exchange(tokens, {}), parallel_for);

  std::vector<std::array<std::vector<Site>, kShards>> found(scans.size());
  parallel_for(scans.size(), [&](size_t task) {
    SiteFinder finder(cx, *search.arenas[task]);
    const Scan& scan = scans[task];
    std::span<const Reach> reach = scan.reach;
    std::span<const uint64_t> own = std::span(lengths).subspan(first_tokens[task]);
    for (size_t index = 0; index < scan.step_counts.size(); ++index) {
      const auto number = uint32_t(task * kCallersPerTask + index);
      finder.add(callers[number], number, search.first_steps[number],
                 reach.first(scan.step_counts[index]), own.first(scan.token_counts[index]));
      reach = reach.subspan(scan.step_counts[index]);
      own = own.subspan(scan.token_counts[index]);
    }
    found[task] = finder.finish();
  });
  parallel_for(kShards, [&](size_t shard) {
    std::vector<Site> sites;
    for (auto& some : found) {
      const std::vector<Site> taken = std::move(some[shard]);
      sites.insert(sites.end(), taken.begin(), taken.end());
    }
    std::ranges::stable_sort(sites, {}, &Site::family);
    search.shards[shard] = without_loners(sites);
  });
  return search;
}

}  // namespace dexmill::passes::outlining
