#pragma once
#include <atomic>
#include <future>

namespace graft {
/// With fewer ops, or boxes, than this, a pass over them gains nothing from a second thread.
constexpr int manyOps = 2000;

/// Work that runs on a second thread if it is large, and otherwise when its result is asked for. The future's
/// destructor waits for the thread.
template <typename Work>
[[nodiscard]] auto beside(bool isLarge, Work work)
{
    return std::async(isLarge ? std::launch::async : std::launch::deferred, std::move(work));
}

/// Calls `work(index)` for each index below `count`, in turns with a second thread if `isLarge`.
template <typename Work>
void shareOut(std::size_t count, bool isLarge, const Work& work)
{
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        for (std::size_t index = next++; index < count; index = next++)
            work(index);
    };
    auto second = beside(isLarge, serve);
    serve();
    second.get();
}
} // namespace graft
