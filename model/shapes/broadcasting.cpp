#include "model/shapes/broadcasting.h"

namespace graft {
namespace {
/// Tensors that together decide the shape of this one, by broadcasting. The search is short.
std::set<Tensor> shapeSourcesOf(const Graph& graph, Tensor tensor)
{
    constexpr std::size_t mostSeen = 64;
    std::set<Tensor> sources;
    std::set<Tensor> seen;
    for (std::vector<Tensor> pending{tensor}; !pending.empty();) {
        const Tensor next = pending.back();
        pending.pop_back();
        if (!seen.insert(next).second)
            continue;
        const Op& op = graph.op(next.op);
        std::vector<Tensor> inputs = op.dataInputs();
        const bool takesShape = op.is({"Fill", "RandomUniform", "RandomStandardNormal", "StatelessRandomUniformV2"}) &&
                                !inputs.empty() && graph.op(inputs[0].op).type == "Shape";
        if (takesShape)
            inputs = graph.op(inputs[0].op).dataInputs();
        else if (isSwitch(op) && !inputs.empty())
            inputs.resize(1);
        else if (!op.has(Trait::Elementwise) && !op.has(Trait::KeepsValue) && op.type != "SelectV2")
            inputs.clear();
        if (inputs.empty() || seen.size() > mostSeen)
            sources.insert(next);
        else
            pending.insert(pending.end(), inputs.begin(), inputs.end());
    }
    return sources;
}
} // namespace

bool broadcastsInto(const Shape& shape, const Shape& target)
{
    if (shape && shape->empty())
        return true;
    return shape && target && shape->size() <= target->size() &&
           std::equal(shape->rbegin(), shape->rend(), target->rbegin(), [](std::int64_t size, std::int64_t own) {
               return size == 1 || (size == own && size != unknownDim);
           });
}

bool broadcastsInto(const Graph& graph, const Shapes& shapes, Tensor tensor, Tensor target)
{
    if (broadcastsInto(shapes.of(tensor), shapes.of(target)))
        return true;
    const std::set<Tensor> covered = shapeSourcesOf(graph, target);
    return std::ranges::all_of(shapeSourcesOf(graph, tensor), [&](Tensor source) {
        return covered.contains(source) || broadcastsInto(shapes.of(source), shapes.of(target));
    });
}
} // namespace graft
