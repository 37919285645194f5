#include "ui/document/focus.h"

#include "model/graph/calls.h"
#include "model/walk/walk.h"

namespace graft {
std::vector<Tensor> Selection::tensors(const Graph& graph) const
{
    std::set<Tensor> found;
    for (const Edge& edge : edges)
        if (!edge.source.isControl())
            found.insert(edge.source);
    if (!edges.empty())
        return {found.begin(), found.end()};
    std::vector<Tensor> outputs = boundaryOf(graph, OpSet(ops)).outputs;
    if (outputs.empty() && ops.size() == 1 && graph.portCount(ops[0]) > 0)
        outputs.push_back({ops[0], 0});
    return outputs;
}

std::vector<OpOrTensor> Selection::seeds(const Graph& graph) const
{
    std::vector<OpOrTensor> seeds;
    seeds.reserve(ops.size());
    for (const OpId op : ops)
        seeds.push_back({op});
    if (ops.empty())
        for (const Tensor tensor : tensors(graph))
            seeds.push_back({tensor.op, tensor.port});
    return seeds;
}

Focus::Focus(Document& document) : m_document(document)
{
    connect(&document, &Document::opened, this, [this] {
        m_path = servingPath(model());
        m_selection = {};
    });
    connect(&document, &Document::changed, this, &Focus::followEdit);
}

void Focus::followEdit()
{
    const std::string before = function();
    m_path.erase(std::ranges::find_if(m_path, [this](const std::string& name) { return !model().library.find(name); }),
                 m_path.end());
    if (function() != before)
        m_selection = {};
    dropWhatIsGone(m_selection);
    if (m_selection.isScope() && !graph().op(m_selection.ops[0]).name.starts_with(m_selection.group))
        m_selection.group.clear();
    Q_EMIT graphChanged();
    Q_EMIT selectionChanged();
}

void Focus::dropWhatIsGone(Selection& selection) const
{
    const Graph& now = graph();
    std::erase_if(selection.ops, [&](OpId op) { return !now.contains(op); });
    std::erase_if(selection.edges, [&](const Edge& edge) {
        return !now.contains(edge.consumer) || edge.slot >= std::ssize(now.op(edge.consumer).inputs) ||
               now.op(edge.consumer).inputs[edge.slot] != edge.source;
    });
    if (selection.ops.empty())
        selection.group.clear();
}

void Focus::select(Selection selection)
{
    dropWhatIsGone(selection);
    if (selection == m_selection)
        return;
    m_selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Focus::goTo(Selection selection)
{
    Q_EMIT aboutToJump();
    select(std::move(selection));
    Q_EMIT revealRequested(true);
}

void Focus::bringIntoSight(Selection selection)
{
    select(std::move(selection));
    Q_EMIT revealRequested(false);
}

void Focus::goTo(const std::string& function, OpId op)
{
    enter(function);
    if (function == this->function() && op != noOp)
        goTo({{op}});
}

void Focus::showPath(Path path)
{
    if (path == m_path)
        return;
    Q_EMIT aboutToJump();
    m_path = std::move(path);
    m_selection = {};
    followEdit();
}

void Focus::enter(const std::string& function)
{
    if (function == this->function())
        return;
    // The way there is by its first callers, unless the present path already calls it.
    const auto callers = callersByFunction(model());
    Path tail;
    for (std::string name = function; !name.empty() && std::ranges::find(tail, name) == tail.end();) {
        if (const auto known = std::ranges::find(m_path, name); known != m_path.end()) {
            tail.insert(tail.begin(), m_path.begin(), known + 1);
            break;
        }
        tail.insert(tail.begin(), name);
        const auto found = callers.find(name);
        if (found == callers.end() || found->second.empty())
            break;
        const auto here = std::ranges::find(found->second, this->function(), &Caller::function);
        name = (here == found->second.end() ? found->second.front() : *here).function;
    }
    showPath(std::move(tail));
}

void Focus::applyStep(Words step)
{
    m_document.apply(Gesture::of(std::move(step), {.function = function()}));
}

void Focus::applySteps(std::span<const Words> steps)
{
    m_document.apply(Gesture::ofAll(steps, {.function = function()}));
}
} // namespace graft
