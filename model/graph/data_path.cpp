#include "model/graph/data_path.h"

namespace graft {
namespace {
bool startsDataPath(const Op& op)
{
    if (op.kind == OpKind::Argument)
        return !standsForVariable(op);
    if (op.kind != OpKind::Node || isConst(op))
        return false;
    // A scalar with a default is a switch, such as the learning phase.
    if (op.is({"PlaceholderWithDefault"}))
        return shapeFromProto(op.attr("shape").shape()) != Dims();
    return isDataSource(op) || (!op.definition && op.inputs.empty());
}
} // namespace

std::vector<Payload> payloadsOf(const Graph& graph, const OpSet& captured)
{
    std::vector<Payload> payloads(graph.idLimit(), Payload::Weights);
    std::vector<OpId> waiting = graph.ops();
    std::erase_if(waiting, [&](OpId id) { return !startsDataPath(graph.op(id)) || captured.contains(id); });
    if (waiting.empty())
        for (const OpId id : graph.ops())
            payloads[id] = graph.op(id).inputs.empty() ? Payload::Weights : Payload::Data;
    for (const OpId id : waiting)
        payloads[id] = Payload::Data;
    // An op's payload only rises, so it waits at most twice, and loops need no special care.
    while (!waiting.empty()) {
        const OpId id = waiting.back();
        waiting.pop_back();
        for (const Use& use : graph.uses(id)) {
            if (use.isControl() || payloads[use.op] >= payloads[id])
                continue;
            const Op& reader = graph.op(use.op);
            const bool measures = reader.has(Trait::MeasuresInput) || reader.is({"ShapeN"});
            const Payload passed = measures ? Payload::Sizes : payloads[id];
            if (passed > payloads[use.op] && (use.slot == 0 || !isSwitch(reader))) {
                payloads[use.op] = passed;
                waiting.push_back(use.op);
            }
        }
    }
    return payloads;
}

bool isProduct(const Op& op)
{
    return op.has(Trait::Convolution) || op.has(Trait::MatrixProduct) || op.has(Trait::ConvolutionInputGradient) ||
           op.is({"Einsum"});
}
} // namespace graft
