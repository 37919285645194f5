#include "model/steps/simplify/algebra.h"

#include "model/steps/simplify/layout_chains.h"
#include "model/steps/simplify/no_effect.h"

namespace graft {
namespace {
/// The one input of an open op of that type.
std::optional<Tensor> inside(const WorkGraph& graph, Tensor tensor, std::string_view type)
{
    const bool fits = graph.op(tensor.op).type == type && graph.isOpen(tensor.op) && graph.waits(tensor.op).empty();
    return fits && !isRef(graph.dtype(graph.inputs(tensor.op)[0])) ? std::optional(graph.inputs(tensor.op)[0])
                                                                   : std::nullopt;
}

bool become(WorkGraph& graph, OpId id, const char* type, std::vector<Tensor> inputs)
{
    Op op = makeOp({}, type, std::move(inputs));
    op.attrs.set("T", typeAttr(graph.dtype({id, 0})));
    graph.replace(id, std::move(op));
    return true;
}

bool simplifyUnary(WorkGraph& graph, OpId id)
{
    const Op& op = graph.op(id);
    const Tensor input = graph.inputs(id)[0];
    if (const auto x = op.is({"Neg", "LogicalNot"}) ? inside(graph, input, op.type) : std::nullopt)
        return become(graph, id, "Identity", {*x});
    if (op.is({"Relu", "Relu6"}) && (inside(graph, input, "Relu6") || inside(graph, input, op.type)))
        return become(graph, id, "Identity", {input});
    if (const auto x = op.type == "Relu6" ? inside(graph, input, "Relu") : std::nullopt)
        return become(graph, id, "Relu6", {*x});
    const auto negated = op.type == "Neg" && graph.isPrivate(input.op) ? inside(graph, input, "Relu") : std::nullopt;
    if (const auto x = negated && graph.dtype(input) == tf::DT_FLOAT ? inside(graph, *negated, "Neg") : std::nullopt)
        return become(graph, id, "Minimum", {*x, graph.addConstant(id, "zero", scalarArray(tf::DT_FLOAT, 0))});
    return false;
}
} // namespace

bool applyAlgebra(WorkGraph& graph, OpId id)
{
    if (const std::optional<Tensor> input = unchangedInput(graph, id)) {
        graph.becomeIdentity(id, *input);
        return true;
    }
    return shortenChain(graph, id) || (graph.inputs(id).size() == 1 && simplifyUnary(graph, id));
}
} // namespace graft
