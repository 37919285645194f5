#include "model/run/cutting.h"

#include "model/base/error.h"
#include "model/edit/run_steps.h"
#include "model/graph/branches.h"
#include "model/graph/data_path.h"
#include "model/graph/ends.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/steps/step_table.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

#include <ranges>

// Reducing halves twice: first it finds the earliest tensor up to which the model fails, and then the latest place from
// which it does. Last, it tries to cut off each branch that is left.

namespace graft {
namespace {
class Reducer {
public:
    Reducer(Model model, const std::function<bool(const Model&)>& fails, const Progress& progress)
        : m_whole(std::move(model))
        , m_smallest(m_whole)
        , m_fails(fails)
        , m_progress(progress)
    {
        for (const End& end : endsOf(m_whole).outputs)
            m_targets.push_back(end.tensor);
    }

    Model run()
    {
        const Graph& graph = m_whole.top;
        const auto failsUpTo = [this](Tensor last) { return attempt({last}, {}); };
        if (const std::optional<Tensor> last = earliestFailing(graph, placesToCut(graph, m_targets), failsUpTo))
            m_targets = {*last};
        std::vector<Tensor> places = placesToCut(graph, m_targets);
        std::erase_if(places, [&](Tensor place) { return std::ranges::count(m_targets, place.op, &Tensor::op) > 0; });
        std::size_t failing = 0;
        for (std::size_t passing = places.size() + 1; passing - failing > 1;) {
            const std::size_t middle = (failing + passing) / 2;
            (attempt(m_targets, reached({places.begin(), places.begin() + middle})).value_or(false) ? failing
                                                                                                    : passing) = middle;
        }
        cutBranches({places.begin(), places.begin() + failing},
                    std::span(places).subspan(std::min(failing + 1, places.size())));
        return m_smallest;
    }

private:
    void cutBranches(std::set<Tensor> stops, std::span<const Tensor> places)
    {
        constexpr int mostTries = 12;
        for (int tries = 0; const Tensor place : std::views::reverse(places)) {
            std::set<Tensor> more = stops;
            more.insert(place);
            if (reached(more).contains(place) && tries++ < mostTries &&
                attempt(m_targets, reached(more)).value_or(false))
                stops = std::move(more);
        }
    }

    /// Those of the stops that the targets read.
    std::set<Tensor> reached(std::set<Tensor> stops) const
    {
        std::vector<OpId> seeds(m_targets.size());
        std::ranges::transform(m_targets, seeds.begin(), &Tensor::op);
        const OpSet kept = walkBackward(m_whole.top, seeds, {.stops = stops, .control = true});
        std::erase_if(stops, [&](Tensor stop) {
            return std::ranges::none_of(m_whole.top.uses(stop), [&](const Use& use) { return kept.contains(use.op); });
        });
        return stops;
    }

    std::optional<bool> attempt(const std::vector<Tensor>& targets, const std::set<Tensor>& stops)
    try {
        Model part = partOf(m_whole, targets, stops, m_progress);
        if (!m_fails(part))
            return false;
        m_smallest = std::move(part);
        return true;
    } catch (const Refusal&) {
        return std::nullopt;
    }

    Model m_whole;
    /// Each part that fails lies within the one before.
    Model m_smallest;
    const std::function<bool(const Model&)>& m_fails;
    const Progress& m_progress;
    std::vector<Tensor> m_targets;
};

/// With its calls inlined, if it still fails so: only the top level can be cut.
Model flattenedIfFailing(const Model& model, const std::function<bool(const Model&)>& fails, const Progress& progress)
try {
    if (model.library.functions().empty())
        return model;
    std::vector<Tensor> outputs;
    for (const End& end : endsOf(model).outputs)
        outputs.push_back(end.tensor);
    const Model served = partOf(model, outputs, {}, progress);
    const Model flat =
        withOutcomes(served, runSteps(allSteps(), served, {{{"inline"}}}, {.warnOfShapes = false}, progress));
    return fails(flat) ? flat : model;
} catch (const Refusal&) {
    return model;
}
} // namespace

std::optional<Tensor> earliestFailing(const Graph& graph, std::vector<Tensor> candidates, const PartTest& fails)
{
    constexpr int mostTries = 40;
    std::optional<Tensor> earliest;
    for (int tries = 0; tries < mostTries && !candidates.empty(); ++tries) {
        const Tensor tried = candidates[candidates.size() / 2];
        const std::optional<bool> verdict = fails(tried);
        const OpSet before = walkBackward(graph, {&tried.op, 1}, {.exclusive = true});
        if (verdict.value_or(false))
            earliest = tried;
        std::erase_if(candidates,
                      [&](Tensor each) { return each == tried || (verdict && *verdict != before.contains(each.op)); });
    }
    return earliest;
}

std::vector<Tensor> placesToCut(const Graph& graph, std::span<const Tensor> outputs)
{
    std::vector<OpId> seeds(outputs.size());
    std::ranges::transform(outputs, seeds.begin(), &Tensor::op);
    const OpSet needed = walkBackward(graph, seeds, {});
    const std::vector<Payload> payloads = payloadsOf(graph);
    const LoopFrames frames(graph);
    const Branches branches(graph);
    std::vector<Tensor> places;
    for (const OpId id : topologicalOrder(graph)) {
        if (!needed.contains(id) || payloads[id] != Payload::Data || graph.op(id).inputs.empty() ||
            frames.outputFrame(id) != LoopFrames::root)
            continue;
        for (Tensor tensor{id, 0}; tensor.port < graph.portCount(id); ++tensor.port) {
            const bool isRead = !graph.uses(tensor).empty() || std::ranges::count(outputs, tensor) > 0;
            if (isRead && !branches.hold(tensor) && elementKind(baseType(graph.dtype(tensor))) != ElementKind::Opaque)
                places.push_back(tensor);
        }
    }
    return places;
}

Model partOf(const Model& model, std::span<const Tensor> targets, const std::set<Tensor>& stops,
             const Progress& progress)
{
    Words step{"extract"};
    for (const Tensor target : targets)
        step.insert(step.end(), {"--to", tensorName(model.top, target)});
    for (const Tensor stop : stops)
        step.insert(step.end(), {"--stop", tensorName(model.top, stop)});
    return withOutcomes(model, runSteps(allSteps(), model, {{step}}, {.warnOfShapes = false}, progress));
}

std::optional<Model> reduceModel(const Model& model, const std::function<bool(const Model&)>& fails,
                                 const Progress& progress)
{
    if (!fails(model))
        return std::nullopt;
    return Reducer(flattenedIfFailing(model, fails, progress), fails, progress).run();
}
} // namespace graft
