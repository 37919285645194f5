#include "ui/document/focus.h"

#include "model/base/sort_distinct.h"
#include "model/graph/calls.h"
#include "model/state/name_lookup.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// How many functions of the path the default signature runs, each called by the one before.
std::size_t servedLength(const Model& model, const Focus::Path& path)
{
    for (std::size_t at = 0; at < path.size(); ++at) {
        const Graph& caller = model.graph(at == 0 ? "" : path[at - 1]);
        const auto callsIt = [&](OpId id) {
            return std::ranges::count(calleesOf(model, caller.op(id)), path[at], &Callee::function) > 0;
        };
        if (std::ranges::none_of(at == 0 ? servedOps(model).ids() : caller.nodes(), callsIt))
            return at;
    }
    return path.size();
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
        m_followed = snapshot();
        makeView();
        m_departures.clear();
    });
    connect(&document, &Document::changed, this, &Focus::followEdit);
}

void Focus::makeView()
{
    std::optional<SignatureView> view = viewOfTopLevel(model());
    m_view = view ? std::make_shared<const SignatureView>(std::move(*view)) : nullptr;
    m_shown = m_view ? ModelPtr(m_view, &m_view->model) : nullptr;
}

OpId Focus::shownOp(const std::string& function, OpId op) const
{
    return m_view && m_path.empty() ? m_view->idOf(function, op) : function == this->function() ? op : noOp;
}

OpInModel Focus::fileOp(OpId shown) const
{
    return m_view && m_path.empty() ? m_view->sourceOf(shown) : OpInModel{function(), shown};
}

void Focus::followEdit()
{
    const ModelPtr before = std::exchange(m_followed, snapshot());
    const std::shared_ptr<const SignatureView> viewBefore = m_view;
    const std::string left = function();
    if (before != snapshot())
        makeView();
    if (before && before != snapshot())
        m_path = pathAfterEdit(*before);
    const auto offsetsOf = [](const auto& view) { return view ? view->offsets : std::map<std::string, OpId>(); };
    m_wasMovedByEdit = before && (function() != left || (left.empty() && offsetsOf(m_view) != offsetsOf(viewBefore)));
    if (m_wasMovedByEdit)
        m_selection = namesakesOf(m_selection, (viewBefore ? viewBefore->model : *before).graph(left), graph());
    announce();
    if (m_wasMovedByEdit && !m_selection.isEmpty())
        Q_EMIT revealRequested(true);
}

// The view stays with the model's layers. It leaves a function that the edit took out of the default signature, or that
// has become just a part of it, and comes back when that is undone.
Focus::Path Focus::pathAfterEdit(const Model& before)
{
    if (m_path.empty() && m_departures.empty())
        return {};
    Path serving = servingPath(model());
    Path path = m_path;
    while (!m_departures.empty() && m_departures.back().serving == serving &&
           servedLength(model(), m_departures.back().from) == m_departures.back().from.size()) {
        if (path == m_departures.back().to)
            path = m_departures.back().from;
        m_departures.pop_back();
    }
    if (path != m_path)
        return path;

    const Path servingBefore = servingPath(before);
    const bool isCutOff = servedLength(model(), path) < servedLength(before, path);
    const bool isOutgrown = path == servingBefore && serving.size() < path.size();
    if (isCutOff || isOutgrown) {
        m_departures.push_back({path, serving, servingBefore});
        return serving;
    }
    path.erase(std::ranges::find_if(path, [this](const std::string& name) { return !model().library.find(name); }),
               path.end());
    return path;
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
        enter(m_view && m_view->idOf(function, op) != noOp ? "" : function);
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
