#include "model/steps/targets/cures.h"

#include "model/base/text.h"
#include "model/eval/constant_folder.h"
#include "model/graph/implied_attrs.h"
#include "model/pattern/forms.h"
#include "model/steps/calls/inline.h"
#include "model/steps/calls/inliner.h"
#include "model/steps/expressions/expression_builder.h"
#include "model/steps/expressions/leftovers.h"
#include "model/steps/expressions/rewrite.h"
#include "model/steps/expressions/set_type.h"

namespace graft {
namespace {
using ObstacleList = std::vector<const Obstacle*>;

void foldOp(PatchBuilder& patch, OpId id, ConstantFolder& folder, Leftovers& leftovers)
{
    const Op& old = patch.graph().op(id);
    const Array* value = folder.valueOf({id, 0});
    if (!value || patch.graph().portCount(id) != 1)
        return;
    Op constant = makeConst(old.name, value->toProto());
    for (const Tensor input : old.inputs) {
        leftovers.inputs.push_back(input.op);
        if (input.isControl())
            constant.addControlInput(input.op);
    }
    patch.edit(id) = std::move(constant);
}

void retypeOp(PatchBuilder& patch, OpId id, const std::string& type)
{
    const Op& old = patch.graph().op(id);
    Op op = withType(patch.model(), old, type);
    // What it read, it now only waits for.
    if (isNoOp(op))
        for (const Tensor input : std::exchange(op.inputs, {}))
            if (input.isControl() || isIdentity(patch.graph().op(input.op)))
                op.addControlInput(input.op);
    op.attrs = withImpliedAttrs(patch.graph(), op);
    patch.edit(id) = std::move(op);
}

/// The tensor goes into the loop by the way that the array's flow took.
Tensor enteredLike(PatchBuilder& patch, Tensor flow, Tensor tensor)
{
    const Graph& graph = patch.graph();
    std::vector<OpId> enters;
    for (; isEnter(graph.op(flow.op)); flow = graph.op(flow.op).inputs[0])
        enters.insert(enters.begin(), flow.op);
    const DType type = graph.dtype(tensor);
    for (const OpId id : enters) {
        Op enter = makeOp(patch.freeName(graph.op(id).name), "Enter", {tensor});
        enter.attrs = graph.op(id).attrs;
        enter.attrs.erase("_class");
        enter.attrs.erase("_output_shapes");
        enter.attrs.set("T", typeAttr(type));
        tensor = {patch.add(std::move(enter)), 0};
    }
    return tensor;
}

void gatherFromArrays(PatchBuilder& patch, const ObstacleList& obstacles)
{
    std::vector<Replacement> replacements;
    Leftovers leftovers;
    const auto expression =
        std::make_shared<const Pattern>(readExpression("GatherV2(rows, index, 0)", {"rows", "index"}));
    for (const Obstacle* obstacle : obstacles) {
        const std::vector<Tensor> inputs = patch.graph().op(obstacle->op).inputs;
        const Tensor rows = enteredLike(patch, inputs[2], obstacle->cure->match.bindings[0]);
        replacements.push_back({{{obstacle->op, 0}, {obstacle->op}, {rows, inputs[1]}}, expression});
        // A new constant waits for an input of the op that it replaces, which must not be the array.
        patch.edit(obstacle->op).inputs[0] = patch.edit(obstacle->op).inputs[2] = rows;
        // The array has effects, so it has to be named to go.
        for (std::vector<OpId> waiting{inputs[0].op, inputs[2].op}; !waiting.empty();) {
            const OpId id = waiting.back();
            waiting.pop_back();
            const Op& op = patch.graph().op(id);
            if ((isEnter(op) || op.has(Trait::UsesPerRunResource)) && leftovers.replaced.insert(id))
                std::ranges::transform(op.dataInputs(), std::back_inserter(waiting), &Tensor::op);
        }
    }
    patch.commit();
    replaceMatches(patch, std::move(replacements));
    removeLeftovers(patch, leftovers);
}

void rewriteOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    std::map<std::pair<std::string, Words>, std::shared_ptr<const Pattern>> expressions;
    std::vector<Replacement> replacements;
    for (const Obstacle* obstacle : obstacles) {
        const Cure& cure = *obstacle->cure;
        std::shared_ptr<const Pattern>& expression = expressions[{cure.text, cure.names}];
        if (!expression)
            expression = std::make_shared<const Pattern>(readExpression(cure.text, cure.names));
        replacements.push_back({cure.match, expression});
    }
    replaceMatches(patch, std::move(replacements));
}

/// For the cures that change just their own op.
void editOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    constexpr std::int64_t mostFolded = std::int64_t{1} << 27;
    const Graph graph = patch.graph();
    ConstantFolder folder(graph, mostFolded);
    ExpressionBuilder builder(patch);
    Leftovers leftovers;
    for (const Obstacle* obstacle : obstacles) {
        const Cure& cure = *obstacle->cure;
        const OpId id = obstacle->op;
        if (cure.kind == Cure::Kind::Fold) {
            foldOp(patch, id, folder, leftovers);
        } else if (cure.kind == Cure::Kind::DropAttr) {
            patch.edit(id).attrs.erase(cure.text);
        } else if (cure.kind == Cure::Kind::Retype) {
            std::ranges::transform(graph.op(id).inputs, std::back_inserter(leftovers.inputs), &Tensor::op);
            retypeOp(patch, id, cure.text);
        } else {
            const Tensor old = graph.op(id).inputs[cure.slot];
            const Tensor input = builder.add(readExpression(cure.text, cure.names),
                                             {id, cure.match.bindings, {old}, {}, graph.dtype(old)});
            patch.edit(id).inputs[cure.slot] = input;
            leftovers.inputs.push_back(old.op);
        }
    }
    removeLeftovers(patch, leftovers);
}

void inlineOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    std::vector<OpId> calls;
    std::ranges::transform(obstacles, std::back_inserter(calls), &Obstacle::op);
    Inliner inliner(patch);
    std::ignore = inlineRepeatedly(patch, inliner, calls, {});
}

std::string whatIsDone(const Op& op, const Cure& cure)
{
    switch (cure.kind) {
    case Cure::Kind::Fold: return "wrote out constants";
    case Cure::Kind::DropAttr: return "dropped the attr " + cure.text;
    case Cure::Kind::Retype: return cat("turned ", op.type, " into ", cure.text);
    case Cure::Kind::Inline: return "inlined calls";
    case Cure::Kind::Input:
        if (cure.text.starts_with("TensorListReserve") || cure.text.starts_with("EmptyTensorList"))
            return "gave a loop a list of its own";
        return op.type.starts_with("TensorList") || op.type == "EmptyTensorList" ? "gave list ops their whole shape"
                                                                                 : "changed an input of " + op.type;
    default: return "rewrote " + op.type;
    }
}
} // namespace

bool applyCures(PatchBuilder& patch, std::span<const Obstacle> obstacles, std::map<std::string, int>& done)
{
    using Treatment = void (*)(PatchBuilder&, const ObstacleList&);
    const auto treatmentOf = [](const Cure& cure) -> Treatment {
        switch (cure.kind) {
        case Cure::Kind::Prepare: return nullptr;
        case Cure::Kind::Inline: return inlineOps;
        case Cure::Kind::GatherFromArray: return gatherFromArrays;
        case Cure::Kind::Rewrite: return rewriteOps;
        default: return editOps;
        }
    };
    const Graph before = patch.graph();
    // One treatment at a time, since each may remove what the others' matches hold.
    for (const Treatment treatment : {inlineOps, gatherFromArrays, rewriteOps, editOps}) {
        ObstacleList chosen;
        for (const Obstacle& obstacle : obstacles)
            if (obstacle.cure && treatmentOf(*obstacle.cure) == treatment)
                chosen.push_back(&obstacle);
        if (chosen.empty())
            continue;
        treatment(patch, chosen);
        patch.commit();
        for (const Obstacle* obstacle : chosen)
            if (patch.graph().record(obstacle->op) != before.record(obstacle->op))
                ++done[whatIsDone(before.op(obstacle->op), *obstacle->cure)];
        if (!patch.graph().hasSameRecords(before))
            return true;
    }
    return false;
}
} // namespace graft
