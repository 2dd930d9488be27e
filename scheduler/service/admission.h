// Decides which waiting job starts next. It knows no threads, clock or storage.
//
// A job waits in one of three lanes. Each has slots of its own, so no lane waits for a slot that
// another holds, and leaves some memory to those before it. Within a lane teams take turns, and
// the team with the fewest running jobs goes first.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "storage/job_record.h"

namespace dexmill::scheduler {

enum class Lane : uint8_t { kSmall, kInteractive, kBatch };

Lane lane_of(const storage::JobRecord& job);
unsigned weight_of(Lane lane);  // For JobSpec::weight.

struct Load {
  size_t queued = 0;
  size_t running = 0;
  uint64_t memory_reserved = 0;  // The estimates of the running jobs.
  uint64_t memory_limit = 0;
};

class Admission {
 public:
  static constexpr size_t kLanes = 3;
  // A lane in which nothing runs lets this many jobs start before it. Then all wait for it.
  static constexpr unsigned kPatience = 8;

  Admission(unsigned slots_per_lane, uint64_t memory) : slots_(slots_per_lane), memory_(memory) {}

  void add(const storage::JobRecord& job);
  // The id of a job that now counts as running, if one may start.
  std::optional<std::string> start_next();
  void withdraw(const std::string& id);  // If it waits.
  void release(const std::string& id);   // If it runs.

  Load load() const;
  // An empty team stands for all.
  size_t waiting(storage::Priority priority, const std::string& team) const;

 private:
  struct Ticket {
    std::string id;
    std::string team;
    uint64_t memory = 0;
    bool isolated = false;
  };
  struct TeamQueue {
    std::string team;
    std::deque<Ticket> tickets;  // Never empty.
  };
  struct LaneState {
    std::list<TeamQueue> teams;  // In the order of their turns.
    std::vector<Ticket> running;
    unsigned overtaken = 0;
  };
  struct Candidate {
    std::list<TeamQueue>::iterator queue;
    std::deque<Ticket>::iterator ticket;
  };

  std::optional<Candidate> candidate_of(LaneState& lane);
  bool fits(size_t lane, uint64_t memory) const;
  uint64_t reserved_from(size_t first_lane) const;
  std::string start(LaneState& lane, const Candidate& candidate);

  unsigned slots_;
  uint64_t memory_;
  std::array<LaneState, kLanes> lanes_;
};

}  // namespace dexmill::scheduler
