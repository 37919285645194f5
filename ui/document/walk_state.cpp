#include "ui/document/walk_state.h"

#include "ui/document/messages.h"

namespace graft {
namespace {
template <typename Value>
void toggleAll(std::vector<Value>& values, const std::vector<Value>& given)
{
    std::set<Value> present(values.begin(), values.end());
    const std::size_t before = values.size();
    for (const Value& value : given)
        if (present.insert(value).second)
            values.push_back(value);
    if (values.size() > before)
        return;
    const std::set<Value> unwanted(given.begin(), given.end());
    std::erase_if(values, [&](const Value& value) { return unwanted.contains(value); });
}

void dropMissingEnds(WalkQuery& query, const Graph& graph)
{
    const auto isGone = [&](const auto& end) { return !graph.contains(end.op); };
    std::erase_if(query.from, isGone);
    std::erase_if(query.to, isGone);
    std::erase_if(query.stops, isGone);
}

WalkResult resultOf(const Graph& graph, OpSet ops)
{
    WalkResult result{std::make_shared<const OpSet>(std::move(ops))};
    result.listed = result.ops->ids();
    std::erase_if(result.listed, [&](OpId id) { return isOutputCard(graph, id); });
    result.boundary = boundaryOf(graph, OpSet(result.listed));
    return result;
}
} // namespace

WalkState::WalkState(JobBoard& jobs, Document& document, Focus& focus) : m_focus(focus), m_job(jobs)
{
    connect(&document, &Document::opened, this, [this] {
        m_queries.clear();
        m_result = {};
    });
    connect(&focus, &Focus::graphChanged, this, &WalkState::followGraph);
}

const WalkQuery& WalkState::query() const
{
    static const WalkQuery none;
    const auto found = m_queries.find(m_focus.function());
    return found == m_queries.end() ? none : found->second;
}

void WalkState::setQuery(WalkQuery query)
{
    m_start = m_focus.function();
    m_queries[m_start] = std::move(query);
    recompute();
}

void WalkState::toggleSeeds(Direction direction, const std::vector<OpOrTensor>& seeds)
{
    WalkQuery changed = query();
    toggleAll(direction == Direction::Forward ? changed.from : changed.to, seeds);
    setQuery(std::move(changed));
}

void WalkState::toggleStops(const std::vector<Tensor>& stops)
{
    WalkQuery changed = query();
    toggleAll(changed.stops, stops);
    setQuery(std::move(changed));
}

void WalkState::clear()
{
    WalkQuery changed = query();
    changed.from = changed.to = {};
    changed.stops = {};
    setQuery(std::move(changed));
}

void WalkState::setThroughCalls(bool through)
{
    m_throughCalls = through;
    recompute();
}

void WalkState::spotlight(QString title, std::vector<OpId> ops, std::vector<OpId> matchEnds)
{
    std::erase_if(ops, [this](OpId op) { return !m_focus.graph().contains(op); });
    m_spotlight = ops.empty() ? WalkResult() : resultOf(m_focus.graph(), OpSet(ops));
    m_spotlight.listed = std::move(ops);
    m_spotlight.matchEnds = std::move(matchEnds);
    m_spotlightTitle = m_spotlight.ops ? std::move(title) : QString();
    Q_EMIT resultChanged();
}

void WalkState::followGraph()
{
    const Model& model = *m_focus.flat();
    std::erase_if(m_queries,
                  [&](const auto& entry) { return !entry.first.empty() && !model.library.find(entry.first); });
    for (auto& [function, query] : m_queries)
        dropMissingEnds(query, model.graph(function));
    if (m_resultFunction != m_focus.function()) {
        m_resultFunction = m_focus.function();
        m_result = {};
    }
    // The old highlight stays until the new one comes, but its lists may name ops that are gone.
    m_result = {m_result.ops};
    m_spotlight = {};
    m_spotlightTitle.clear();
    recompute();
    Q_EMIT resultChanged();
}

void WalkState::recompute()
{
    if (m_spotlight.ops)
        spotlight({}, {});
    const std::string here = m_focus.function();
    const std::string start = m_throughCalls && !query().hasSeeds() && m_queries.contains(m_start) ? m_start : here;
    const WalkQuery stated = start == here ? query() : m_queries[start];
    const auto show = [this](WalkResult result) {
        m_result = std::move(result);
        Q_EMIT resultChanged();
    };
    if (stated.hasSeeds()) {
        const auto work = [model = start.empty() ? m_focus.flat() : m_focus.shown(), here, start, stated,
                           through = m_throughCalls](const Progress& progress) {
            const Graph& graph = model->graph(here);
            if (!through)
                return resultOf(graph, runWalk(graph, stated));
            OpsByFunction reached = walkAcrossCalls(*model, start, stated, progress);
            WalkResult result = resultOf(graph, std::move(reached[here]));
            result.otherGraphs = std::ssize(reached) - 1;
            return result;
        };
        m_job.run("Walking", work, show, [show](const Diagnostic& failure) { show({.error = windowText(failure)}); });
    } else {
        m_job.cancel();
        show({});
    }
    Q_EMIT queryChanged();
}
} // namespace graft
