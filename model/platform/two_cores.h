#pragma once
#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <thread>

namespace graft {
/// With fewer ops, or boxes, than this, a pass over them gains nothing from a second thread.
constexpr int manyOps = 2000;

/// Moves a thread that is new, or that `wake` wakes, off the caller's core. After that it may run anywhere again.
/// In a virtual machine Linux queues it behind the caller, for some milliseconds, though another core is idle.
void startOnAnotherCore(std::jthread& thread, const std::function<void()>& wake = {});

/// Work that runs on a second thread if it is large, and otherwise when its result is asked for. The destructor waits.
template <typename Result>
class SideTask {
public:
    SideTask(bool isLarge, std::packaged_task<Result()> task) : m_task(std::move(task)), m_result(m_task.get_future())
    {
        if (!isLarge)
            return;
        m_thread = std::jthread([this] { m_task(); });
        startOnAnotherCore(m_thread);
    }

    SideTask(const SideTask&) = delete;
    SideTask& operator=(const SideTask&) = delete;
    ~SideTask() = default;

    /// Throws what the work threw. Call it once.
    Result get()
    {
        if (m_thread.joinable())
            m_thread.join();
        else
            m_task();
        return m_result.get();
    }

private:
    std::packaged_task<Result()> m_task;
    std::future<Result> m_result;
    std::jthread m_thread;
};

template <typename Work>
[[nodiscard]] auto beside(bool isLarge, Work work)
{
    using Result = std::invoke_result_t<Work>;
    return SideTask<Result>(isLarge, std::packaged_task<Result()>(std::move(work)));
}

/// Calls `work(index)` for each index below `count`, in turns with a second thread if `isLarge`.
template <typename Work>
void shareOut(std::size_t count, bool isLarge, const Work& work)
{
    if (!isLarge) {
        for (std::size_t index = 0; index < count; ++index)
            work(index);
        return;
    }
    // Taking a turn costs more than the shortest work does, and neighbouring indices mostly share cache lines.
    constexpr std::size_t mostTurns = 256;
    const std::size_t batch = 1 + count / mostTurns;
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        for (std::size_t first = next.fetch_add(batch); first < count; first = next.fetch_add(batch))
            for (std::size_t index = first; index < std::min(count, first + batch); ++index)
                work(index);
    };
    auto second = beside(true, serve);
    serve();
    second.get();
}
} // namespace graft
