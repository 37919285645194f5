#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/steps/core_steps.h"
#include "model/graph/frames.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
void cut(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    const Shape shape =
        input.has("--shape") ? parseShape(input.one("--shape")) : shapesOf(patch.model(), patch.function()).of(tensor);
    const std::string name = input.has("--name") ? input.one("--name") : placeholderName(patch, tensor);
    const Tensor placeholder{patch.add(placeholderFor(patch, tensor, name, input.dtype("--dtype"), shape)), 0};
    patch.redirectConsumers(tensor, placeholder);
    patch.standsFor(tensor, placeholder);
    if (graph.uses(tensor).empty())
        patch.warn(cat("no op reads ", tensorName(graph, tensor), ", so none reads ", name));
}
} // namespace

std::string placeholderName(PatchBuilder& patch, Tensor tensor)
{
    return patch.freeName(
        cat(patch.graph().op(tensor.op).name, "_input", tensor.port > 0 ? cat('_', tensor.port) : ""));
}

Op placeholderFor(PatchBuilder& patch, Tensor tensor, std::string name, std::optional<DType> dtype, const Shape& shape)
{
    const Graph& graph = patch.graph();
    if (!patch.function().empty())
        throw Refusal("a function's body cannot be fed, so it can hold no Placeholder (inline the call first)");
    if (const Frames frames(graph); frames.outputFrame(tensor.op) != Frames::root)
        throw Refusal(cat(tensorName(graph, tensor), " is ", frames.describe(frames.outputFrame(tensor.op)),
                          ", and a loop frame cannot be fed (cut before its Enter or after its Exit)"));
    const DType type = dtype.value_or(evidentType(graph, tensor));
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
