#include "model/pattern/subject.h"

#include "model/graph/argument_origins.h"

namespace graft {
GraphSubject::GraphSubject(const Model& model, std::string function)
    : m_model(model)
    , m_function(std::move(function))
    , m_graph(model.graph(m_function))
    , m_origins(m_graph.idLimit())
    , m_folder(m_graph, mostEvaluatedElements, [this](OpId id) {
        const OpId captured = m_graph.op(id).kind == OpKind::Argument ? capturedBy(id) : noOp;
        return captured == noOp ? std::nullopt : constantValue(m_model.top.op(captured));
    })
{
}

std::span<const Tensor> GraphSubject::inputs(OpId id) const
{
    const std::vector<Tensor>& all = m_graph.op(id).inputs;
    return {all.begin(), std::ranges::find_if(all, &Tensor::isControl)};
}

const Array* GraphSubject::constant(Tensor tensor)
{
    return isWeight(tensor) ? m_folder.valueOf(tensor) : nullptr;
}

OpId GraphSubject::capturedBy(OpId argument)
{
    if (!m_captured)
        m_captured = capturedWeights(m_model, m_function);
    const auto found = m_captured->find(argument);
    return found == m_captured->end() ? noOp : found->second;
}

GraphSubject::Origin GraphSubject::ownOrigin(OpId id)
{
    const Op& own = m_graph.op(id);
    if (isConst(own) || standsForVariable(own) || (own.has(Trait::GivesVariableValue) && !isIdentity(own)) ||
        (own.kind == OpKind::Argument && capturedBy(id) != noOp))
        return Origin::Weights;
    const bool isComputed = own.kind == OpKind::Node && !own.isStateful() && !own.has(Trait::Feedable) &&
                            !isMerge(own) && !inputs(id).empty();
    return isComputed ? Origin::Unknown : Origin::Data;
}

bool GraphSubject::isWeight(Tensor tensor)
{
    // Each op on the path counts as data until all its inputs have turned out to be weights.
    std::vector<std::pair<OpId, std::size_t>> path;
    const auto enter = [&](OpId id) {
        const Origin origin = ownOrigin(id);
        m_origins[id] = origin == Origin::Unknown ? Origin::Data : origin;
        if (origin == Origin::Unknown)
            path.emplace_back(id, 0);
    };
    if (m_origins[tensor.op] == Origin::Unknown)
        enter(tensor.op);
    while (!path.empty()) {
        auto& [id, next] = path.back();
        const std::span<const Tensor> needed = inputs(id).first(isSwitch(op(id)) ? 1 : inputs(id).size());
        if (next == needed.size()) {
            m_origins[id] = Origin::Weights;
            path.pop_back();
        } else if (m_origins[needed[next].op] == Origin::Unknown) {
            enter(needed[next].op);
        } else if (m_origins[needed[next++].op] == Origin::Data) {
            break;
        }
    }
    return m_origins[tensor.op] == Origin::Weights;
}
} // namespace graft
