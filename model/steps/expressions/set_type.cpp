#include "model/steps/expressions/set_type.h"

#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/graph/implied_attrs.h"
#include "model/graph/ports.h"
#include "model/ops/attr_parsing.h"
#include "model/steps/attrs/attr_pairs.h"
#include "model/steps/expressions/rewrite.h"
#include "model/steps/operands.h"

namespace graft {
namespace {

void takeOverAttrs(Op& op, const Op& old)
{
    for (const auto& [key, value] : old.attrs)
        if (key.starts_with('_') && key != "_output_shapes" && key != "_gradient_op_type")
            op.attrs.set(key, value);
    for (const tf::OpDef::AttrDef& declared : op.definition->attr()) {
        const std::string& key = declared.name();
        const tf::OpDef::AttrDef* before = old.definition ? findAttrDef(*old.definition, key) : nullptr;
        const bool applies = (before ? before->type() : attrTypeOf(old.attr(key))) == declared.type();
        // The old type's default may not be the new one's.
        if (applies && !followsFromInputs(*op.definition, key) &&
            (old.attrs.contains(key) || !sameAttr(old.attr(key), declared.default_value())))
            op.attrs.set(key, old.attr(key));
    }
}

void setOpType(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const OpId id = resolveNode(graph, input.one("OP"));
    const Op& old = graph.op(id);
    Op op = withType(patch.model(), old, input.one("TYPE"));
    assignAttrs(op, input.pairs("--attr"), input);
    op.attrs = withImpliedAttrs(graph, op);
    if (const std::optional<int> count = inputCount(op); count && *count != std::ssize(op.dataInputs()))
        throw Refusal(
            cat(op.type, " takes ", counted(*count, "input"), ", and ", op.name, " has ", op.dataInputs().size()));
    Rewriter rewriter(patch);
    dropCustomGradient(rewriter, id);
    rewriter.replace(id, std::move(op));
    rewriter.commit();
}
} // namespace

Op withType(const Model& model, const Op& old, const std::string& type)
{
    Op op{.name = old.name, .type = type, .device = old.device, .inputs = old.inputs};
    op.definition = requireDefinition(model, type);
    takeOverAttrs(op, old);
    return op;
}

StepKind setTypeStep()
{
    return {{"set-type",
             "Changes an op's type. It keeps its name, its inputs and the attrs that still apply.",
             "set-type pool1 AvgPool",
             {{"OP", Arity::One, "The op.", {}, Takes::Op},
              {"TYPE", Arity::One, "Its new type.", {}, Takes::OpType},
              {"--attr", Arity::Any, "An attr of the new type.", "K=V"}}},
            setOpType};
}
} // namespace graft
