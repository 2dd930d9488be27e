#include "scheduler/service/admission.h"

#include <algorithm>

#include "scheduler/service/footprint.h"

namespace dexmill::scheduler {
namespace {

constexpr uint64_t kSmallDexBytes = 4 << 20;

struct LanePolicy {
  unsigned weight;
  unsigned eighths;  // Of the memory, for this lane and those after it together.
};
constexpr std::array<LanePolicy, Admission::kLanes> kPolicies = {{{64, 8}, {8, 7}, {1, 6}}};

}  // namespace

Lane lane_of(const storage::JobRecord& job) {
  if (job.priority == storage::Priority::kBatch) return Lane::kBatch;
  return job.dex_bytes <= kSmallDexBytes ? Lane::kSmall : Lane::kInteractive;
}

unsigned weight_of(Lane lane) { return kPolicies[size_t(lane)].weight; }

void Admission::add(const storage::JobRecord& job) {
  std::list<TeamQueue>& teams = lanes_[size_t(lane_of(job))].teams;
  auto queue = std::ranges::find(teams, job.team, &TeamQueue::team);
  if (queue == teams.end()) queue = teams.insert(teams.end(), {job.team});
  // A job that was accepted under a higher limit runs by itself.
  const uint64_t memory = std::min(estimated_memory(job.dex_bytes), memory_);
  queue->tickets.push_back({job.id, job.team, memory, job.isolated});
}

std::optional<Admission::Candidate> Admission::candidate_of(LaneState& lane) {
  if (lane.running.size() >= slots_) return std::nullopt;
  // One isolated job at a time, so that none dies for the memory that another took.
  const bool isolating = std::ranges::any_of(lanes_, [](const LaneState& any) {
    return std::ranges::any_of(any.running, &Ticket::isolated);
  });
  const auto running = [&](const TeamQueue& queue) {
    return std::ranges::count(lane.running, queue.team, &Ticket::team);
  };
  std::optional<Candidate> best;
  for (auto queue = lane.teams.begin(); queue != lane.teams.end(); ++queue) {
    if (best && running(*queue) >= running(*best->queue)) continue;
    const auto ticket = std::ranges::find_if(
        queue->tickets, [&](const Ticket& each) { return !isolating || !each.isolated; });
    if (ticket != queue->tickets.end()) best = {queue, ticket};
  }
  return best;
}

uint64_t Admission::reserved_from(size_t first_lane) const {
  uint64_t total = 0;
  for (size_t lane = first_lane; lane < kLanes; ++lane) {
    for (const Ticket& ticket : lanes_[lane].running) total += ticket.memory;
  }
  return total;
}

bool Admission::fits(size_t lane, uint64_t memory) const {
  if (memory > memory_ - reserved_from(0)) return false;
  // A lane's first job may exceed its part, or a large one would never run.
  return lanes_[lane].running.empty() ||
         reserved_from(lane) + memory <= memory_ / 8 * kPolicies[lane].eighths;
}

std::optional<std::string> Admission::start_next() {
  std::array<std::optional<Candidate>, kLanes> candidates;
  std::optional<size_t> starved;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    LaneState& state = lanes_[lane];
    candidates[lane] = candidate_of(state);
    if (!candidates[lane] || !state.running.empty()) state.overtaken = 0;
    if (state.overtaken >= (starved ? lanes_[*starved].overtaken + 1 : kPatience)) starved = lane;
  }
  for (size_t lane = 0; lane < kLanes; ++lane) {
    if (!candidates[lane] || (starved && lane != *starved)) continue;
    // Memory that this lane waits for is not for those after it.
    if (!fits(lane, candidates[lane]->ticket->memory)) break;
    return start(lanes_[lane], *candidates[lane]);
  }
  return std::nullopt;
}

std::string Admission::start(LaneState& lane, const Candidate& candidate) {
  for (LaneState& other : lanes_) ++other.overtaken;
  lane.overtaken = 0;
  lane.running.push_back(std::move(*candidate.ticket));
  candidate.queue->tickets.erase(candidate.ticket);
  lane.teams.splice(lane.teams.end(), lane.teams, candidate.queue);
  if (candidate.queue->tickets.empty()) lane.teams.pop_back();
  return lane.running.back().id;
}

void Admission::withdraw(const std::string& id) {
  for (LaneState& lane : lanes_) {
    for (TeamQueue& queue : lane.teams) {
      std::erase_if(queue.tickets, [&](const Ticket& ticket) { return ticket.id == id; });
    }
    std::erase_if(lane.teams, [](const TeamQueue& queue) { return queue.tickets.empty(); });
  }
}

void Admission::release(const std::string& id) {
  for (LaneState& lane : lanes_) {
    std::erase_if(lane.running, [&](const Ticket& ticket) { return ticket.id == id; });
  }
}

Load Admission::load() const {
  Load load{.queued = waiting(storage::Priority::kInteractive, "") +
                      waiting(storage::Priority::kBatch, ""),
            .memory_reserved = reserved_from(0),
            .memory_limit = memory_};
  for (const LaneState& lane : lanes_) load.running += lane.running.size();
  return load;
}

size_t Admission::waiting(storage::Priority priority, const std::string& team) const {
  size_t count = 0;
  for (size_t lane = 0; lane < kLanes; ++lane) {
    if ((Lane(lane) == Lane::kBatch) != (priority == storage::Priority::kBatch)) continue;
    for (const TeamQueue& queue : lanes_[lane].teams) {
      if (team.empty() || queue.team == team) count += queue.tickets.size();
    }
  }
  return count;
}

}  // namespace dexmill::scheduler
