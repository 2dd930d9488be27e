#include "server/priority.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace dexmill::server {
namespace {

// The kernel's sched_attr, for which Debian 12's C library has neither a type nor a call.
struct SchedulingAttributes {
  uint32_t size = sizeof(SchedulingAttributes);
  uint32_t policy = SCHED_OTHER;
  uint64_t flags = 0;
  int32_t niceness = 0;
  uint32_t priority = 0;
  uint64_t slice_nanoseconds = 0;
  uint64_t deadline = 0;
  uint64_t period = 0;
};

void be_nicer_by(int steps) {
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + steps);
}

}  // namespace

void give_way_to_requests() { be_nicer_by(10); }
void give_way_slightly() { be_nicer_by(2); }

void wake_promptly() {
  if (sched_getscheduler(0) != SCHED_OTHER) return;  // The operator's choice stands.
  SchedulingAttributes attributes{.niceness = getpriority(PRIO_PROCESS, gettid()),
                                  .slice_nanoseconds = 300'000};
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace dexmill::server
