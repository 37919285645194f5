#include "model/steps/branches/branch_analysis.h"

#include <algorithm>

namespace graft {
BranchAnalysis::BranchAnalysis(const Graph& graph, OpId constant, double value)
    : m_graph(graph)
    , m_order(topologicalOrder(graph))
{
    m_known[constant] = {value, !graph.op(constant).inputs.empty()};
    for (const OpId id : m_order) {
        if (diesWithInputs(id)) {
            m_dead.insert(id);
        } else if (std::optional<Known> result = evaluate(id)) {
            result->guarded = result->guarded || std::ranges::any_of(graph.op(id).inputs, [this](Tensor input) {
                                  return input.isControl() && !isIdle(input);
                              });
            m_known.emplace(id, *result);
        }
    }
}

const BranchAnalysis::Known* BranchAnalysis::known(Tensor tensor) const
{
    const auto found = m_known.find(tensor.op);
    const bool carries = tensor.port == 0 || (tensor.port == 1 && isSwitch(m_graph.op(tensor.op)));
    return found != m_known.end() && carries ? &found->second : nullptr;
}

const BranchAnalysis::Known* BranchAnalysis::decision(OpId id) const
{
    const Op& op = m_graph.op(id);
    if (isSwitch(op))
        return op.inputs.size() >= 2 && !op.inputs[0].isControl() ? known(op.inputs[1]) : nullptr;
    return isIfOrCase(op) && !op.inputs.empty() ? known(op.inputs[0]) : nullptr;
}

bool BranchAnalysis::isDead(Tensor tensor) const
{
    if (isDead(tensor.op))
        return true;
    const Known* predicate = isSwitch(m_graph.op(tensor.op)) ? decision(tensor.op) : nullptr;
    return predicate && !tensor.isControl() && tensor.port != (predicate->value != 0 ? 1 : 0);
}

bool BranchAnalysis::isIdle(Tensor edge) const
{
    const Known* source = edge.isControl() ? known({edge.op, 0}) : nullptr;
    return source && !source->guarded;
}

bool BranchAnalysis::diesWithInputs(OpId id) const
{
    const Op& op = m_graph.op(id);
    if (!isMerge(op))
        return op.kind == OpKind::Node && op.type != "ControlTrigger" &&
               std::ranges::any_of(op.inputs, [this](Tensor input) { return isDead(input); });
    std::vector<Tensor> entries = op.dataInputs();
    std::erase_if(entries, [&](Tensor input) { return isBackEdge(m_graph, input, id); });
    return !entries.empty() && std::ranges::all_of(entries, [this](Tensor input) { return isDead(input); });
}

std::optional<BranchAnalysis::Known> BranchAnalysis::evaluate(OpId id) const
{
    const Op& op = m_graph.op(id);
    if (std::ranges::none_of(op.inputs, [this](Tensor input) { return known(input) != nullptr; }))
        return std::nullopt;
    std::vector<Tensor> live = op.dataInputs();
    std::erase_if(live, [this](Tensor input) { return isDead(input); });
    if (live.empty())
        return std::nullopt;
    const Known* first = known(live[0]);
    if (op.is({"LogicalAnd", "LogicalOr"}) && live.size() == 2) {
        const Known* second = known(live[1]);
        const bool isOr = op.type == "LogicalOr";
        const auto settles = [isOr](const Known* operand) { return operand && (operand->value != 0) == isOr; };
        // An unknown operand may be a vector, but then the result could steer no branch.
        if (settles(first) || settles(second) || (first && second))
            return Known{(settles(first) || settles(second)) == isOr ? 1.0 : 0.0,
                         !first || !second || first->guarded || second->guarded};
        return std::nullopt;
    }
    if (!first)
        return std::nullopt;
    if (op.has(Trait::KeepsValue) || op.type == "Squeeze" || (isMerge(op) && live.size() == 1))
        return *first;
    if (isEnter(op))
        return Known{first->value, true};
    if (isSwitch(op))
        return Known{first->value, first->guarded || !decision(id) || decision(id)->guarded};
    if (op.type == "LogicalNot")
        return Known{first->value == 0 ? 1.0 : 0.0, first->guarded};
    if (op.type == "Cast" && op.attr("DstT").type() == tf::DT_BOOL)
        return Known{first->value != 0 ? 1.0 : 0.0, first->guarded};
    return std::nullopt;
}
} // namespace graft
