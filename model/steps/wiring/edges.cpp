#include "model/steps/wiring/edges.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/branches.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/steps/operands.h"

#include <algorithm>
#include <ranges>

namespace graft {
namespace {
void swapConsumers(PatchBuilder& patch, const StepInput& input)
{
    const Tensor a = resolveTensor(patch.graph(), input.one("A"));
    const Tensor b = resolveTensor(patch.graph(), input.one("B"));
    if (a == b)
        return;
    patch.redirectConsumers(a, b);
    patch.redirectConsumers(b, a);
}

/// Makes room for one more input of this type, if the op's last argument is a list.
void growLastArgument(Op& op, DType type)
{
    if (!op.definition || op.definition->input_arg().empty() || inputCount(op) != std::ssize(op.dataInputs()))
        return;
    const tf::OpDef::ArgDef& last = *op.definition->input_arg().rbegin();
    if (!last.number_attr().empty()) {
        op.attrs.set(last.number_attr(), intAttr(op.attr(last.number_attr()).i() + 1));
    } else if (!last.type_list_attr().empty()) {
        tf::AttrValue types = op.attr(last.type_list_attr());
        types.mutable_list()->add_type(baseType(type));
        op.attrs.set(last.type_list_attr(), std::move(types));
    }
}

void setOneInput(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const std::optional<int> index = parseNumber<int>(input.one("INDEX"));
    if (!index || *index < 0)
        throw UsageError(cat(input.one("INDEX"), " is not an index (inputs count from 0)"));
    const OpId id = resolveOp(graph, input.one("OP"));
    const bool isResult = isDataResult(graph.op(id));
    const Tensor tensor = resolveTensor(graph, input.one("TENSOR"));
    Op& op = patch.edit(isResult ? id : resolveNode(graph, input.one("OP")));
    int data = 0;
    for (Tensor& slot : op.inputs) {
        if (!slot.isControl() && data++ == *index) {
            slot = tensor;
            return;
        }
    }
    if (*index > data || (isResult && *index > 0))
        throw Refusal(
            cat(op.name, " has no input ", *index, " (it has ", counted(data, "data input"), ", counted from 0)"));
    growLastArgument(op, graph.dtype(tensor));
    const auto lastData = std::ranges::find_if(std::views::reverse(op.inputs), std::not_fn(&Tensor::isControl));
    op.inputs.insert(lastData.base(), tensor);
}

OpId controlSource(const Graph& graph, const StepInput& input)
{
    const std::string name = input.one("FROM");
    return resolveOp(graph, name.starts_with('^') ? name.substr(1) : name);
}

void addControlEdge(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const OpId from = controlSource(graph, input);
    if (graph.op(from).kind == OpKind::Result)
        throw Refusal("no op can wait for a function's result (wait for the op that computes it)");
    patch.edit(resolveNode(graph, input.one("OP"))).addControlInput(from);
    if (isSwitch(graph.op(from)))
        patch.warn(cat("a control edge from the Switch ", graph.op(from).name,
                       " fires on both branches (to wait for one, use an Identity of that output)"));
}

void removeControlEdge(PatchBuilder& patch, const StepInput& input)
{
    const Graph& graph = patch.graph();
    const OpId from = controlSource(graph, input);
    Op& op = patch.edit(resolveOp(graph, input.one("OP")));
    if (std::erase(op.inputs, Tensor{from, controlPort}) == 0)
        throw Refusal(cat(op.name, " has no control input from ", opName(graph, from)));
    if (op.inputs.empty() && isBranchPivot(graph, from))
        patch.warn(cat(op.name, " now runs on both branches of its cond, so the Merge behind it may take it wrongly"));
}
} // namespace

std::vector<StepKind> wiringSteps()
{
    const std::vector<Parameter> edge{{"OP", Arity::One, "The op that waits.", {}, Takes::Op},
                                      {"FROM", Arity::One, "The op that runs first.", {}, Takes::Op}};
    return {
        {{"swap",
          "A's consumers read B, and B's read A.",
          "swap split:0 split:1",
          {{"A", Arity::One, "A tensor.", {}, Takes::Tensor}, {"B", Arity::One, "Another.", {}, Takes::Tensor}}},
         swapConsumers},
        {{"set-input",
          "Changes one data edge.",
          "set-input concat 1 resized",
          {{"OP", Arity::One, "The consumer.", {}, Takes::Op},
           {"INDEX", Arity::One, "Which data input, from 0. One past the last adds an input."},
           {"TENSOR", Arity::One, "What it reads.", {}, Takes::Tensor}}},
         setOneInput},
        {{"add-control", "Makes an op wait for another.", "add-control logits check/Assert", edge}, addControlEdge},
        {{"remove-control", "Removes a control edge.", "remove-control logits check/Assert", edge}, removeControlEdge},
    };
}
} // namespace graft
