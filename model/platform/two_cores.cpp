#include "model/platform/two_cores.h"

#include <pthread.h>
#include <sched.h>

namespace graft {
void startOnAnotherCore(std::jthread& thread, const std::function<void()>& wake)
{
    cpu_set_t allowed{};
    const int own = sched_getcpu();
    const bool hasChoice = own >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
    if (hasChoice) {
        cpu_set_t others = allowed;
        CPU_CLR(own, &others);
        pthread_setaffinity_np(thread.native_handle(), sizeof others, &others);
    }
    if (wake)
        wake();
    if (hasChoice)
        pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
}
} // namespace graft
