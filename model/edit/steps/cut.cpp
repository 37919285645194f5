#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/steps/core_steps.h"
#include "model/graph/frames.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
void cut(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    const std::string usualName = cat(graph.op(tensor.op).name, "_input", tensor.port > 0 ? cat('_', tensor.port) : "");
    const Shape shape =
        input.has("--shape") ? parseShape(input.one("--shape")) : shapesOf(patch.model(), patch.function()).of(tensor);
    const std::string name = input.has("--name") ? input.one("--name") : patch.freeName(usualName);
    const Tensor placeholder{patch.add(placeholderFor(patch, tensor, name, input.dtype("--dtype"), shape)), 0};
    patch.redirectConsumers(tensor, placeholder);
    patch.standsFor(tensor, placeholder);
    if (graph.uses(tensor).empty())
        patch.warn(cat("no op reads ", tensorName(graph, tensor), ", so none reads ", name));
}

/// Whether the tensor has a value only on one branch of a cond.
bool liesOnBranch(const Graph& graph, Tensor tensor)
{
    std::unordered_set<OpId> seen;
    for (std::vector<Tensor> pending{tensor}; !pending.empty();) {
        const Tensor next = pending.back();
        pending.pop_back();
        const Op& op = graph.op(next.op);
        if (isSwitch(op) && !next.isControl())
            return true;
        if (!isMerge(op) && !isExit(op) && seen.insert(next.op).second)
            pending.insert(pending.end(), op.inputs.begin(), op.inputs.end());
    }
    return false;
}
} // namespace

Op placeholderFor(PatchBuilder& patch, Tensor tensor, std::string name, std::optional<DType> dtype, const Shape& shape)
{
    const Graph& graph = patch.graph();
    if (!patch.function().empty())
        throw Refusal("a function's body cannot be fed, so it can hold no Placeholder (inline the call first)");
    if (const Frames frames(graph); frames.outputFrame(tensor.op) != Frames::root)
        throw Refusal(cat(tensorName(graph, tensor), " is ", frames.describe(frames.outputFrame(tensor.op)),
                          ", and a loop frame cannot be fed (cut before its Enter or after its Exit)"));
    DType type = dtype.value_or(graph.dtype(tensor));
    for (const Use& use : graph.uses(tensor))
        if (type == tf::DT_INVALID)
            type = inputType(graph.op(use.op), use.slot);
    if (type == tf::DT_INVALID)
        throw Refusal(cat("the dtype of ", tensorName(graph, tensor), " is not known (cut it with --dtype)"));
    if (liesOnBranch(graph, tensor))
        patch.warn(cat(tensorName(graph, tensor),
                       " lies on one branch of a cond, but a Placeholder has a value on both: the "
                       "Merge behind it may take the wrong branch (pin the condition first)"));
    return makePlaceholder(std::move(name), type, shape);
}

StepKind cutStep()
{
    return {{"cut",
             "The tensor's consumers read a new Placeholder, typed and shaped like it.",
             "cut decode/output --name audio",
             {{"TENSOR", Arity::One, "Where to cut."},
              {"--name", Arity::Optional, "The Placeholder's name.", "N"},
              {"--dtype", Arity::Optional, "Its dtype.", "T"},
              {"--shape", Arity::Optional, "Its shape.", "S"}}},
            cut};
}
} // namespace graft
