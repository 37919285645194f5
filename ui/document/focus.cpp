#include "ui/document/focus.h"

#include "model/base/sort_distinct.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/state/method_list.h"
#include "model/state/name_lookup.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// Where a model opens: at the top level, unless only its methods compute anything.
Focus::Path openingPath(const Model& model)
{
    const std::string function = mainMethodFunction(model);
    return function.empty() ? Focus::Path() : Focus::Path{function};
}

/// What has the same names in another graph.
Selection namesakesOf(const Selection& selection, const Graph& from, const Graph& to)
{
    const auto namesake = [&](OpId id) { return to.find(from.op(id).name); };
    Selection found{.group = selection.group};
    std::ranges::transform(selection.ops, std::back_inserter(found.ops), namesake);
    for (const Edge& edge : selection.edges)
        found.edges.push_back({{namesake(edge.source.op), edge.source.port}, namesake(edge.consumer), edge.slot});
    return found;
}
} // namespace

std::vector<Tensor> Selection::tensors(const Graph& graph) const
{
    std::set<Tensor> found;
    for (const Edge& edge : edges)
        if (!edge.source.isControl())
            found.insert(edge.source);
    if (!edges.empty())
        return {found.begin(), found.end()};
    if (!results.empty())
        return results;
    if (ops.size() == 1 && isDataResult(graph.op(ops[0])))
        return graph.op(ops[0]).dataInputs();
    std::vector<Tensor> outputs = boundaryOf(graph, OpSet(ops)).outputs;
    if (outputs.empty() && ops.size() == 1 && graph.portCount(ops[0]) > 0)
        outputs.push_back({ops[0], 0});
    return outputs;
}

std::vector<OpOrTensor> Selection::seeds(const Graph& graph) const
{
    std::vector<OpId> chosen = results.empty() ? ops : std::vector<OpId>();
    std::ranges::transform(results, std::back_inserter(chosen), &Tensor::op);
    if (!results.empty())
        sortDistinct(chosen);
    std::vector<OpOrTensor> seeds;
    seeds.reserve(chosen.size());
    for (const OpId op : chosen)
        seeds.push_back({isOutputCard(graph, op) ? graph.op(op).inputs[0].op : op});
    if (ops.empty())
        for (const Tensor tensor : tensors(graph))
            seeds.push_back({tensor.op, tensor.port});
    return seeds;
}

bool isOutputCard(const Graph& graph, OpId op)
{
    return isDataResult(graph.op(op)) && !graph.op(op).dataInputs().empty();
}

Focus::Focus(Document& document) : m_document(document)
{
    takeView();
    connect(&document, &Document::opened, this, [this] {
        m_path = openingPath(model());
        m_selection = {};
        m_followed = snapshot();
        takeView();
    });
    connect(&document, &Document::changed, this, &Focus::followEdit);
}

void Focus::takeView()
{
    m_view = m_document.view();
    m_flat = ModelPtr(m_view, &m_view->model);
}

OpId Focus::shownOp(const std::string& function, OpId op) const
{
    if (!m_path.empty())
        return function == this->function() ? op : noOp;
    const OpId id = m_view->idOf(function, op);
    const bool isDrawn = function.empty() || m_view->offsets.contains(function);
    const bool isHidden = id == noOp && isDrawn && model().graph(function).contains(op) &&
                          model().graph(function).op(op).kind == OpKind::Node;
    return isHidden ? m_view->firstOutput : id;
}

OpInModel Focus::fileOp(OpId shown) const
{
    return m_path.empty() ? m_view->sourceOf(shown) : OpInModel{function(), shown};
}

std::string Focus::outputShownBy(OpId op) const
{
    if (!m_path.empty() || !graph().contains(op) || !isOutputCard(graph(), op))
        return {};
    const std::string& name = graph().op(op).name;
    for (const End& end : servingSignatureKey(model()).empty() ? std::vector<End>() : endsOf(model()).outputs)
        if (end.key == name)
            return tensorName(model().top, end.tensor);
    return name;
}

void Focus::followEdit()
{
    const ModelPtr before = std::exchange(m_followed, snapshot());
    const ViewPtr viewBefore = m_view;
    const std::string left = function();
    m_formerGraph = m_flat->graph(left);
    takeView();
    if (before && before != snapshot())
        m_path = pathAfterEdit(*before);
    m_wasMovedByEdit = function() != left || (left.empty() && m_view->offsets != viewBefore->offsets);
    if (m_wasMovedByEdit)
        m_selection = namesakesOf(m_selection, m_formerGraph, graph());
    announce();
    if (m_wasMovedByEdit && !m_selection.isEmpty())
        Q_EMIT revealRequested(true);
}

Focus::Path Focus::pathAfterEdit(const Model& before)
{
    if (m_path == openingPath(before))
        return openingPath(model());
    // The view leaves a function that the edit has taken out of what the model computes.
    const auto isRun = [](const Model& each, const std::string& name) {
        return functionsRunBy(each, servedOps(each)).contains(name);
    };
    const auto isLeft = [&](const std::string& name) {
        return !model().library.find(name) || (isRun(before, name) && !isRun(model(), name));
    };
    return {m_path.begin(), std::ranges::find_if(m_path, isLeft)};
}

void Focus::announce()
{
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
    std::erase_if(selection.results, [&](Tensor result) { return !now.contains(result.op); });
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
    if (shownOp(function, op) == noOp)
        enter(m_view->idOf(function, op) != noOp ? "" : function);
    if (const OpId id = shownOp(function, op); id != noOp)
        goTo({{id}});
}

void Focus::showPath(Path path)
{
    if (path == m_path)
        return;
    Q_EMIT aboutToJump();
    m_path = std::move(path);
    // A place that is remembered may lie in a function that has gone since.
    m_path.erase(std::ranges::find_if(m_path, [this](const std::string& name) { return !model().library.find(name); }),
                 m_path.end());
    m_selection = {};
    announce();
}

void Focus::enter(const std::string& function)
{
    if (function == this->function())
        return;
    // The way there is by its first callers, unless the present path already calls it.

    Path tail;
    for (std::string name = function; !name.empty() && std::ranges::find(tail, name) == tail.end();) {
        if (const auto known = std::ranges::find(m_path, name); known != m_path.end()) {
            tail.insert(tail.begin(), m_path.begin(), known + 1);
            break;
        }
        if (name != function && m_view->offsets.contains(name))
            break;
        tail.insert(tail.begin(), name);
        const std::vector<Caller> callers = callersOf(model(), name);
        if (callers.empty())
            break;
        const auto here = std::ranges::find(callers, this->function(), &Caller::function);
        name = (here == callers.end() ? callers.front() : *here).function;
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
