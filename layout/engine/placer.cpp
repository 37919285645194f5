#include "layout/engine/placer.h"

#include "model/platform/two_cores.h"

#include <atomic>

namespace graft {
struct Placer::Request {
    const LayeredGraph* graph = nullptr;
    const std::string* line = nullptr;
    std::string answer = {};
};

Placer::Placer(PlacerOptions options) : m_timeLimit(options.timeLimit)
{
    // The first gets ready while the model is read.
    m_helpers.emplace_back(options.helper).start();
    m_helpers.emplace_back(std::move(options.helper));
}

void Placer::askHelpers(std::span<Request* const> requests, Allowance& allowance, const Progress& progress)
{
    std::atomic<std::size_t> next = 0;
    std::atomic<int> failuresLeft = allowance.failures;
    const auto work = [&](ChildProcess& helper, const std::function<void(double)>& listener) {
        for (std::size_t index = 0;
             failuresLeft > 0 && !progress.stop.stop_requested() && (index = next++) < requests.size();) {
            Request& request = *requests[index];
            const std::optional<std::string> answer = helper.ask(*request.line, m_timeLimit, progress.stop);
            if (answer && readAnswer(*request.graph, *answer)) {
                request.answer = *answer;
            } else {
                helper.kill();
                --failuresLeft;
            }
            if (listener)
                listener(1.0 * index / requests.size());
        }
    };
    // Starting a second helper costs more than a few requests do.
    constexpr std::size_t worthSharing = 6;
    auto second = beside(requests.size() >= worthSharing, [&] { work(m_helpers[1], {}); });
    work(m_helpers[0], progress.listener);
    second.get();
    allowance.failures = failuresLeft;
}

std::vector<Placement> Placer::place(std::span<const LayeredGraph* const> graphs, Allowance& allowance,
                                     const Progress& progress)
{
    constexpr std::size_t mostRemembered = 50'000;
    const std::scoped_lock lock(m_mutex);
    if (m_answers.size() > mostRemembered)
        m_answers.clear();
    std::unordered_map<std::string, Request> distinct;
    std::vector<Request*> requestOf;
    std::vector<Request*> wanted;
    std::int64_t nodes = 0;
    for (const LayeredGraph* graph : graphs) {
        progress.throwIfCancelled();
        const auto [entry, isNew] = distinct.try_emplace(requestFor(*graph));
        requestOf.push_back(&entry->second);
        if (isNew) {
            entry->second = {graph, &entry->first};
            wanted.push_back(&entry->second);
            nodes += std::ssize(graph->nodes);
        }
    }
    if (nodes <= allowance.nodes) {
        allowance.nodes -= nodes;
        for (Request* request : wanted)
            if (const auto known = m_answers.find(*request->line); known != m_answers.end())
                request->answer = known->second;
        std::erase_if(wanted, [](const Request* request) { return !request->answer.empty(); });
        askHelpers(wanted, allowance, progress);
        for (const Request* request : wanted)
            if (!request->answer.empty())
                m_answers.emplace(*request->line, request->answer);
    }

    std::vector<Placement> placements;
    for (std::size_t index = 0; index < graphs.size(); ++index) {
        progress.throwIfCancelled();
        std::optional<Placement> placement = readAnswer(*graphs[index], requestOf[index]->answer);
        placements.push_back(placement ? std::move(*placement) : standByPlacement(*graphs[index]));
    }
    return placements;
}
} // namespace graft
