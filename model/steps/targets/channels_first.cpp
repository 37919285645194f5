#include "model/steps/targets/channels_first.h"

#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/edit/signatures.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/pattern/terms.h"
#include "model/shapes/shapes.h"
#include "model/state/bindings.h"

#include <numeric>

namespace graft {
namespace {
/// The order of axes that brings the last to the second place, or with `isBack` undoes that.
Dims channelOrder(std::size_t rank, bool isBack)
{
    Dims order(rank);
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin() + 1, isBack ? order.begin() + 2 : order.end() - 1, order.end());
    return order;
}

Tensor addTranspose(Rewriter& rewriter, Tensor tensor, const Dims& order)
{
    return ExpressionBuilder(rewriter).add(opTerm("Transpose", {boundTerm(0), listTerm(order)}),
                                           {tensor.op, {tensor}, {tensor}});
}

void turnInput(Rewriter& rewriter, Tensor input, const Dims& sizes)
{
    if (!isPlaceholder(rewriter.op(input.op)))
        throw Refusal(cat("the input ", rewriter.op(input.op).name, " is no Placeholder"),
                      {"make it one with", {"cut"}, Remedy::Kind::Step});
    const std::set<Use> readers = rewriter.readers(input.op);
    Dims turned;
    for (const std::int64_t axis : channelOrder(sizes.size(), false))
        turned.push_back(sizes[axis]);
    rewriter.edit(input.op).attrs.set("shape", shapeAttr(turned));
    rewriter.edit(input.op).attrs.erase("_output_shapes");
    const Tensor asBefore = addTranspose(rewriter, input, channelOrder(sizes.size(), true));
    for (const Use& use : readers)
        rewriter.setInput(use.op, use.slot, asBefore);
}

void putChannelsFirst(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.original().top;
    const Ends ends = endsOf(patch.original());
    const Shapes shapes = shapesOf(patch.original(), {}, patch.progress());
    const Words names = input.all("NAME");
    std::set<std::string> unseen(names.begin(), names.end());
    Rewriter rewriter(patch);
    std::map<Tensor, Tensor> moves;
    std::set<Tensor> seen;
    Words turned;
    for (const std::vector<End>* side : {&ends.inputs, &ends.outputs}) {
        for (const auto& [tensor, key, declared] : *side) {
            const std::string name = key.empty() ? tensorName(graph, tensor) : key;
            const Shape shape = declared ? declared : shapes.of(tensor);
            const bool isNamed =
                unseen.erase(name) + unseen.erase(tensorName(graph, tensor)) + unseen.erase(opName(graph, tensor.op)) >
                0;
            if (names.empty() ? !shape || shape->size() != 4 : !isNamed)
                continue;
            if (!shape || shape->size() < 3)
                throw Refusal(
                    cat(name, " has the shape ", shapeText(shape), ", so its channels are not known to be last"));
            if (!seen.insert(tensor).second)
                continue;
            if (side == &ends.inputs)
                turnInput(rewriter, tensor, *shape);
            else
                moves[tensor] = addTranspose(rewriter, tensor, channelOrder(shape->size(), false));
            turned.push_back(name);
        }
    }
    if (!unseen.empty() || turned.empty())
        throw Refusal(unseen.empty() ? "no input or output is known to have rank 4"
                                     : cat(*unseen.begin(), " is no input or output of the model"));
    rewriter.commit();
    redirectOutputs(patch, moves);
    // Without keys, callers fetch an output by its name.
    for (const auto& [old, now] :
         ends.outputs.empty() || !ends.outputs[0].key.empty() ? std::map<Tensor, Tensor>() : moves) {
        if (graph.portCount(old.op) > 1) {
            patch.standsFor(old, now);
            continue;
        }
        patch.rename(old.op, patch.freeName(graph.op(old.op).name + "/channels_last"));
        patch.rename(now.op, graph.op(old.op).name);
    }
    std::ranges::copy(turned, std::back_inserter(patch.editStateEdits().channelsFirst));
    patch.sumUp(cat("channels are first in ", listSome(turned)));
}
} // namespace

StepKind channelsFirstStep()
{
    return {{"channels-first",
             "Has inputs and outputs take and give their channels first, as PyTorch's do.",
             "channels-first image",
             {{"NAME", Arity::Any, "An input or an output. Default: all of rank 4."}}},
            putChannelsFirst,
            WorksIn::TopLevel};
}
} // namespace graft
