#include "model/steps/expressions/insert.h"

#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/edit/signatures.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/pattern/forms.h"
#include "model/state/captions.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "model/steps/operands.h"

namespace graft {
namespace {

/// Takes the patch to the graph that has the tensor. To change an input, that is the top level.
Tensor enterPlaceOf(PatchBuilder& patch, const std::string& name, bool changesInput)
{
    const Model& model = patch.original();
    std::optional<Tensor> end;
    if (!hasName(patch.graph(), name)) {
        end = tensorWithKey(model, name);
        if (!end && patch.function().empty())
            patch.enter(graphWithName(model, name).value_or(""));
    }
    if (!end && changesInput && !patch.function().empty()) {
        const Captions captions = captionsOf(model, patch.function());
        if (const SignatureKey* key = captions.keyOfEnd(patch.graph(), resolveTensor(patch.graph(), name).op))
            end = tensorWithKey(model, key->name);
    }
    if (end)
        patch.enter({});
    return end ? *end : resolveTensor(patch.graph(), name);
}

void changeInput(PatchBuilder& patch, OpId id, const StepInput& input)
{
    const Op& op = patch.graph().op(id);
    if (!isPlaceholder(op))
        throw Refusal(cat("only an input of the model can be given another dtype or shape, and ", op.name, " is ",
                          withArticle(op.type)),
                      {"leave out", {"--dtype", "--shape"}});
    Op& changed = patch.edit(id);
    if (const std::optional<DType> type = input.dtype("--dtype"))
        changed.attrs.set("dtype", typeAttr(*type));
    if (input.has("--shape"))
        changed.attrs.set("shape", shapeAttr(parseShape(input.one("--shape"))));
    changed.attrs.erase("_output_shapes");
}

void insertExpression(PatchBuilder& patch, const StepInput& input)
{
    const Pattern expression = readExpression(input.one("EXPR"), {"x"});
    const bool changesInput = input.has("--dtype") || input.has("--shape");
    if (changesInput && input.has("--only"))
        throw UsageError("a new dtype or shape reaches all consumers of an input", {"leave out", {"--only"}});
    const Tensor tensor = enterPlaceOf(patch, input.one("TENSOR"), changesInput);
    const Graph& graph = patch.graph();
    const OpSet only(resolveSelection(graph, input.all("--only")));
    std::vector<Use> uses = graph.uses(tensor);
    std::erase_if(uses, [&](const Use& use) { return !only.empty() && !only.contains(use.op); });
    if (uses.empty() && !only.empty())
        throw Refusal(cat("none of the chosen ops reads ", tensorName(graph, tensor)),
                      {"name its consumers in", {"--only"}});
    const DType type = baseType(evidentType(graph, tensor));
    if (changesInput)
        changeInput(patch, tensor.op, input);
    const Tensor result =
        addExpression(patch, expression.root,
                      {tensor.op, {tensor}, {tensor}, {}, type, &input, input.optional("--scope").value_or("")});
    for (const Use& use : uses)
        patch.setInput(use, result);
    patch.standsFor(tensor, result);
    if (only.empty())
        redirectOutputs(patch, {{tensor, result}});
}
} // namespace

StepKind insertStep()
{
    return {{"insert",
             "The tensor's consumers read an expression of it instead.",
             "insert image RealDiv(Cast(x,DstT=float32),255) --dtype uint8",
             {{"TENSOR", Arity::One, "A tensor, or a signature's key.", {}, Takes::Tensor},
              {"EXPR", Arity::One, "In which x is the tensor, such as Mul(x, 0.5).", {}, Takes::Expression},
              {"--dtype", Arity::Optional, "For an input: its new dtype, which the expression converts.", "T"},
              {"--shape", Arity::Optional, "For an input: its new shape.", "S"},
              {"--only", Arity::Any, "Change only this consumer, or those in this scope.", "OP", Takes::Op},
              {"--scope", Arity::Optional, "Put the new ops in this scope. By default they are named after the tensor.",
               "S"}}},
            insertExpression,
            WorksIn::WholeModel};
}
} // namespace graft
