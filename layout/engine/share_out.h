#pragma once
#include <atomic>
#include <future>

namespace graft {
/// Calls `work(index)` for each index below `count`, on this thread and, if there are many, on a second one too.
template <typename Work>
void shareOut(std::size_t count, const Work& work)
{
    constexpr std::size_t worthSharing = 32;
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        for (std::size_t index = next++; index < count; index = next++)
            work(index);
    };
    std::future<void> second = std::async(count >= worthSharing ? std::launch::async : std::launch::deferred, serve);
    serve();
    second.get();
}
} // namespace graft
