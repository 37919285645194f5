#include "model/graph/likely_results.h"

#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/graph/data_path.h"

#include <ranges>

// A result is an op that carries data and that the model's own computation does not read. Sizes and gradients count
// only under a name that someone chose. A training graph ends in its loss, so there the prediction is looked for too:
// the last op before the labels join in. Labels are the inputs that reach no layer, and are no flags.

namespace graft {
namespace {
/// Whether it stands outside every scope, under another name than TensorFlow would have made from its type.
bool hasChosenName(const Op& op)
{
    const auto letters = [](std::string_view text) {
        std::string kept = lowerCase(text);
        std::erase_if(kept, [](char letter) { return letter < 'a' || letter > 'z'; });
        return kept;
    };
    const std::string name = letters(op.name);
    return op.name.find('/') == std::string::npos && (name.size() < 3 || letters(op.type).find(name) == name.npos) &&
           name != "truediv" && name != "stack" && name != "unstack";
}

class ResultFinder {
public:
    ResultFinder(const Graph& graph, std::span<const Role> roles)
        : m_graph(graph)
        , m_roles(roles)
        , m_order(topologicalOrder(graph))
        , m_payloads(payloadsOf(graph))
        , m_depths(graph.idLimit())
    {
        for (const OpId id : m_order)
            for (const Tensor input : graph.op(id).inputs)
                if (!input.isControl())
                    m_depths[id] = std::max(m_depths[id], m_depths[input.op] + 1);
        findUpdates();
    }

    std::vector<OpId> find()
    {
        std::vector<OpId> results;
        std::ranges::copy_if(m_order, std::back_inserter(results), [this](OpId id) { return isEnd(id); });
        const OpSet spare = spareLengths();
        const auto isIdle = [&](OpId id) {
            return m_payloads[id] == Payload::Weights || spare.contains(id) ||
                   (m_payloads[id] == Payload::Sizes && !hasChosenName(m_graph.op(id)));
        };
        if (!std::ranges::all_of(results, isIdle))
            std::erase_if(results, isIdle);
        if (std::ranges::any_of(m_order, [this](OpId id) { return m_roles[id] == Role::Training; }))
            addPredictions(results);
        // Where someone has named results, those that TensorFlow named are scraps.
        const auto isNamedResult = [this](OpId id) {
            return hasChosenName(m_graph.op(id)) && isOnPath(id) && !m_labelled.contains(id);
        };
        const auto isScrap = [this](OpId id) {
            return m_graph.op(id).name.find('/') != std::string::npos && !m_labelled.contains(id);
        };
        if (std::ranges::count_if(results, isNamedResult) > 1)
            std::erase_if(results, isScrap);
        sortDistinct(results);
        std::ranges::stable_sort(results, {}, [this](OpId id) {
            return std::tuple(m_labelled.contains(id), !hasChosenName(m_graph.op(id)), -m_depths[id]);
        });
        return results;
    }

private:
    /// Writes to variables whose value nobody takes, as of a moving average, and what is computed only for those.
    void findUpdates()
    {
        for (const OpId id : std::views::reverse(m_order)) {
            const std::span<const Use> uses = m_graph.uses(id);
            const auto updates = [this](const Use& use) { return m_updates.contains(use.op); };
            const Op& op = m_graph.op(id);
            const bool isInner = op.name.find('/') != std::string::npos && !uses.empty();
            if (op.has(Trait::WritesVariable) ? std::ranges::all_of(uses, &Use::isControl)
                                              : isInner && std::ranges::all_of(uses, updates))
                m_updates.insert(id);
        }
    }

    bool isEnd(OpId id) const
    {
        const Op& op = m_graph.op(id);
        if (m_depths[id] == 0 || m_graph.portCount(id) == 0 || m_updates.contains(id))
            return false;
        if (m_roles[id] != Role::Main)
            return m_roles[id] == Role::Training && m_graph.uses(id).empty() && hasChosenName(op);
        const bool isRead = std::ranges::any_of(m_graph.uses(id), [&](const Use& use) {
            const bool onlyMeasures = m_payloads[use.op] < m_payloads[id] && m_graph.uses(use.op).empty();
            return m_roles[use.op] == Role::Main && !m_updates.contains(use.op) && (use.isControl() || !onlyMeasures);
        });
        const bool isScaffold = isSwitch(op) || isExit(op) || op.has(Trait::MeasuresInput) ||
                                (isIdentity(op) && isSwitch(m_graph.op(op.inputs[0].op)));
        return !isRead && !isScaffold;
    }

    /// A TF1 RNN works out the shortest of the sequence lengths that it is fed, and leaves that unread.
    OpSet spareLengths() const
    {
        OpSet worked;
        OpSet lengths;
        for (const OpId id : m_order) {
            const Op& op = m_graph.op(id);
            const auto isWorked = [&](Tensor input) { return !input.isControl() && worked.contains(input.op); };
            // A Switch passes on its first input alone, and a loop may hold layers that this order does not see.
            const auto passed = std::span(op.inputs).first(isSwitch(op) && !op.inputs.empty() ? 1 : op.inputs.size());
            if (isOnPath(id) && (isProduct(op) || isExit(op) || std::ranges::any_of(passed, isWorked)))
                worked.insert(id);
            else if (op.is({"Min"}) && op.name.ends_with("/Min") && op.attr("T").type() == tf::DT_INT32)
                lengths.insert(id);
        }
        return lengths;
    }

    bool isOnPath(OpId id) const { return m_roles[id] == Role::Main && m_payloads[id] == Payload::Data; }

    void addPredictions(std::vector<OpId>& results)
    {
        OpSet beforeLayer;
        for (const OpId id : std::views::reverse(m_order))
            if (isOnPath(id) && (isProduct(m_graph.op(id)) || beforeLayer.contains(id)))
                for (const Tensor input : m_graph.op(id).dataInputs())
                    beforeLayer.insert(input.op);
        const auto isLabel = [&](Tensor tensor) {
            const auto reachesLayer = [&](const Use& use) {
                return isOnPath(use.op) && (beforeLayer.contains(use.op) || isProduct(m_graph.op(use.op)));
            };
            return isDataSource(m_graph.op(tensor.op)) && m_graph.dtype(tensor) != tf::DT_BOOL &&
                   std::ranges::none_of(m_graph.uses(tensor), reachesLayer);
        };
        OpSet afterLayer;
        for (const OpId id : m_order) {
            if (!isOnPath(id))
                continue;
            const std::vector<Tensor> inputs = m_graph.op(id).dataInputs();
            for (const Tensor input : inputs) {
                if (m_labelled.contains(input.op) || isLabel(input))
                    m_labelled.insert(id);
                if (afterLayer.contains(input.op) || isProduct(m_graph.op(id)))
                    afterLayer.insert(id);
            }
        }
        const auto predicts = [&](OpId id) { return afterLayer.contains(id) && !m_labelled.contains(id); };

        OpId last = noOp;
        for (const OpId id : m_labelled.ids())
            for (const Tensor input : m_graph.op(id).dataInputs())
                if (predicts(input.op) && (last == noOp || m_depths[input.op] > m_depths[last]))
                    last = input.op;
        // The loss has its own ways of preparing what it reads.
        while (last != noOp && !hasChosenName(m_graph.op(last)) && predicts(m_graph.op(last).inputs[0].op) &&
               m_graph.op(last).is({"Log", "Reshape", "Cast", "Minimum", "Maximum", "ClipByValue"}))
            last = m_graph.op(last).inputs[0].op;
        const auto isAsLate = [&](OpId id) { return predicts(id) && m_depths[id] >= m_depths[last]; };
        if (last != noOp && std::ranges::none_of(results, isAsLate))
            results.push_back(last);
    }

    const Graph& m_graph;
    std::span<const Role> m_roles;
    std::vector<OpId> m_order;
    std::vector<Payload> m_payloads;
    std::vector<int> m_depths;
    OpSet m_updates;
    /// The ops that depend on labels.
    OpSet m_labelled;
};
} // namespace

std::vector<OpId> likelyResults(const Graph& graph, std::span<const Role> roles)
{
    return ResultFinder(graph, roles).find();
}
} // namespace graft
