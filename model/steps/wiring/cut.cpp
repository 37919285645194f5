#include "model/steps/wiring/cut.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"
#include "model/steps/wiring/stand_ins.h"

namespace graft {
namespace {
void cut(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    StandIns standIns(patch);
    const Shape shape = input.has("--shape") ? parseShape(input.one("--shape"))
                                             : shapesUpTo(patch.model(), {&tensor.op, 1}, patch.progress()).of(tensor);
    const std::string name = input.has("--name") ? input.one("--name") : standIns.nameBeside(tensor);
    standIns.add(tensor, name, shape, input.dtype("--dtype"));
    if (graph.uses(tensor).empty())
        patch.warn(cat("no op reads ", tensorName(graph, tensor), ", so none reads ", name));
}
} // namespace

StepKind cutStep()
{
    return {{"cut",
             "The tensor's consumers read a new Placeholder, typed and shaped like it.",
             "cut decode/output --name audio",
             {{"TENSOR", Arity::One, "Where to cut.", {}, Takes::Tensor},
              {"--name", Arity::Optional, "The Placeholder's name.", "N"},
              {"--dtype", Arity::Optional, "Its dtype.", "T"},
              {"--shape", Arity::Optional, "Its shape.", "S"}}},
            cut,
            WorksIn::TopLevel};
}
} // namespace graft
