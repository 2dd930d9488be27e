// Jobs keep every core busy, and a status request should not wait for their time slices to end.
// These are hints to Linux about the calling thread, and the threads that it starts from then on.
#pragma once

namespace dexmill::server {

// For work that takes long. It gets a tenth of the share of the process's main thread.
void give_way_to_requests();
// For a small job, which should wait for requests but not for the work above.
void give_way_slightly();

// For work that takes microseconds. Its share stays the same, but from Linux 6.12 on it runs as
// soon as it wakes.
void wake_promptly();

}  // namespace dexmill::server
