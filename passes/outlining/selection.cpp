#include "passes/outlining/selection.h"

#include <algorithm>
#include <bit>
#include <queue>

#include "passes/outlining/costs.h"
#include "passes/outlining/repeats.h"

namespace dexmill::passes::outlining {
namespace {

using Family = std::span<const Site>;

// Finds the best outline for those sites of a family that are still free.
class Judge {
 public:
  Judge(const Context& cx, std::span<const Caller> callers, const std::vector<uint8_t>& taken)
      : cx_(cx), callers_(callers), taken_(taken) {}

  // Tries all the sites, and then ever fewer that agree on ever more constants.
  const Choice& best_for(Family family) {
    best_.gain = 0;
    sites_.clear();
    for (const Site& site : family) {
      const auto steps = std::span(taken_).subspan(site.first, site.end - site.first);
      // Families are told apart by a hash, which the rewriter does not rely on.
      if (site.argument_count == family[0].argument_count &&
          std::ranges::find(steps, 1) == steps.end()) {
        sites_.push_back(&site);
      }
    }
    ArgumentSet built_in = 0;
    last_counts_.fill(SIZE_MAX);
    while (sites_.size() > 1 && most_gain() > best_.gain) {
      built_in = add_agreed(built_in);
      consider(built_in);
      if (!keep_most_common(built_in)) break;
    }
    return best_;
  }

 private:
  int32_t most_gain() const {
    int32_t gain = -kMethodBytes - 2 * sites_[0]->body_units;
    for (const Site* site : sites_) gain += site->saved_bytes - 2 * kCallUnits;
    return gain;
  }

  ArgumentSet add_agreed(ArgumentSet built_in) const {
    const std::span<const Argument> first = sites_[0]->arguments();
    for (size_t index = 0; index < first.size(); ++index) {
      const auto agrees = [&](const Site* site) {
        return first[index].is_same_literal(site->arguments()[index]);
      };
      if ((built_in >> index & 1) == 0 && std::ranges::all_of(sites_, agrees)) {
        built_in |= ArgumentSet{1} << index;
      }
    }
    return built_in;
  }

  struct Common {
    size_t count = 0;
    const Argument* value = nullptr;
  };

  // Of constants that are equally common at this position, the least.
  Common most_common_at(size_t position) {
    tallies_.assign(std::bit_ceil(2 * sites_.size()), {});
    const auto rank = [](const Argument& each) { return std::pair(each.bits, each.literal); };
    Common best;
    for (const Site* site : sites_) {
      const Argument& argument = site->arguments()[position];
      if (argument.literal == Literal::kNone) continue;
      size_t slot = mix(argument.bits, 0) & (tallies_.size() - 1);
      while (tallies_[slot].count != 0 && !tallies_[slot].value->is_same_literal(argument)) {
        slot = (slot + 1) & (tallies_.size() - 1);
      }
      const Common& tally = tallies_[slot] = {tallies_[slot].count + 1, &argument};
      if (tally.count > best.count ||
          (tally.count == best.count && rank(argument) < rank(*best.value))) {
        best = tally;
      }
    }
    return best;
  }

  // Keeps the sites that have the constant which most of them share. False if no two share one.
  bool keep_most_common(ArgumentSet built_in) {
    size_t most = 1;
    size_t position = 0;
    Argument common;
    for (size_t index = 0; index < sites_[0]->argument_count; ++index) {
      if ((built_in >> index & 1) != 0 || last_counts_[index] <= most) continue;
      const Common here = most_common_at(index);
      last_counts_[index] = here.count;
      if (here.count <= most) continue;
      most = here.count;
      position = index;
      common = *here.value;
    }
    std::erase_if(sites_, [&](const Site* site) {
      return most == 1 || !common.is_same_literal(site->arguments()[position]);
    });
    return most > 1;
  }

  void consider(ArgumentSet built_in) {
    if (passed_words(sites_[0]->arguments(), built_in) > *cx_.options.max_args) return;
    trial_.sites.clear();
    trial_.built_in = built_in;
    trial_.gain = 0;
    int32_t compressed_gain = 0;
    int32_t files = 0;
    const Site* last = nullptr;
    for (const Site* site : sites_) {
      if (last != nullptr && site->first < last->end) continue;
      const std::optional<uint32_t> call = plan_call(site->arguments(), built_in, site->free);
      const int32_t saved = call ? site->saved_bytes - 2 * int32_t(*call) : 0;
      if (saved <= 0) continue;
      const bool is_echo =
          last != nullptr && last->text == site->text && site->first - last->first < kWindowSteps;
      compressed_gain += is_echo ? 0 : saved;
      files += last == nullptr || callers_[last->caller].file != callers_[site->caller].file;
      trial_.gain += saved;
      trial_.sites.push_back(last = site);
    }
    if (trial_.sites.size() < 2 || trial_.gain - kMethodBytes <= best_.gain) return;
    const int32_t cost = cost_of(*last, built_in, files);
    trial_.gain -= cost;
    if (*cx_.options.weigh_compression && !compresses_well(trial_.gain, compressed_gain - cost)) {
      return;
    }
    if (trial_.gain > best_.gain && trial_.gain >= 2 * *cx_.options.savings_threshold) {
      std::swap(best_, trial_);
    }
  }

  int32_t cost_of(const Site& site, ArgumentSet built_in, int32_t files) {
    int32_t cost = kMethodBytes + 2 * site.body_units + (files - 1) * kMethodIdBytes;
    for (size_t index = 0; index < site.argument_count; ++index) {
      if ((built_in >> index & 1) == 0) continue;
      Argument constant = site.arguments()[index];
      cost += 2 * dex::info(load(constant, 0).opcode).units;
    }
    list_parameters(site, built_in, parameters_);
    if (!cx_.symbols.find_proto(site.result, parameters_)) {
      cost += files * (kProtoIdBytes + type_list_bytes(parameters_.size()));
    }
    if (cx_.devices.min_sdk < dex::kFirstSdkWithAddressLines && site.throwers > 0) {
      cost += line_table_bytes(parameters_.size(), site.throwers);
    }
    return cost;
  }

  const Context& cx_;
  std::span<const Caller> callers_;
  const std::vector<uint8_t>& taken_;
  std::vector<const Site*> sites_;
  std::vector<Common> tallies_;
  std::array<size_t, kMaxArguments> last_counts_{};  // By position. Fewer sites cannot have more.
  std::vector<dex::TypeId> parameters_;
  Choice trial_;
  Choice best_;
};

// What a family gained when it was last judged. It can only have fallen since.
struct Bid {
  int32_t gain = 0;
  Family family;

  bool operator<(const Bid& other) const {
    return std::pair(gain, family[0].family) < std::pair(other.gain, other.family[0].family);
  }
};

}  // namespace

void list_parameters(const Site& site, ArgumentSet built_in, std::vector<dex::TypeId>& types) {
  types.clear();
  for (size_t index = 0; index < site.argument_count; ++index) {
    if ((built_in >> index & 1) == 0) types.push_back(site.arguments()[index].type);
  }
}

std::vector<Choice> choose_outlines(const Context& cx, std::span<const Caller> callers,
                                    const Search& search, const ParallelFor& parallel_for) {
  std::vector<uint8_t> taken(search.first_steps.back());
  std::vector<std::vector<Bid>> opening(search.shards.size());
  parallel_for(opening.size(), [&](size_t shard) {
    Judge judge(cx, callers, taken);
    for (Family rest = search.shards[shard]; !rest.empty();) {
      const auto differs = [&](const Site& site) { return site.family != rest[0].family; };
      const Family family(rest.begin(), std::ranges::find_if(rest, differs));
      rest = rest.subspan(family.size());
      if (const int32_t gain = judge.best_for(family).gain)
        opening[shard].push_back({gain, family});
    }
  });
  std::priority_queue<Bid> bids;
  for (const std::vector<Bid>& some : opening) {
    for (const Bid& bid : some) bids.push(bid);
  }

  std::vector<Choice> choices;
  Judge judge(cx, callers, taken);
  while (!bids.empty()) {
    const Family family = bids.top().family;
    bids.pop();
    const Choice& best = judge.best_for(family);
    if (best.gain == 0) continue;
    if (bids.empty() || best.gain >= bids.top().gain) {
      for (const Site* site : best.sites) std::fill(&taken[site->first], &taken[site->end], 1);
      choices.push_back(best);
    }
    bids.push({best.gain, family});
  }
  return choices;
}

}  // namespace dexmill::passes::outlining
