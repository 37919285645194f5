#include "model/steps/targets/cures.h"

#include "model/base/text.h"
#include "model/edit/expression_builder.h"
#include "model/edit/rewriter.h"
#include "model/eval/constant_folder.h"
#include "model/graph/implied_attrs.h"
#include "model/pattern/terms.h"
#include "model/steps/calls/inline.h"
#include "model/steps/calls/inliner.h"
#include "model/steps/expressions/rewrite.h"
#include "model/steps/expressions/set_type.h"
#include "model/steps/targets/loop_variable.h"

namespace graft {
namespace {
using ObstacleList = std::vector<const Obstacle*>;

void foldOp(Rewriter& rewriter, OpId id, ConstantFolder& folder)
{
    if (const Array* value = folder.valueOf({id, 0}); value && rewriter.patch().graph().portCount(id) == 1)
        rewriter.replace(id, makeConst({}, value->toProto()));
}

void retypeOp(Rewriter& rewriter, OpId id, const std::string& type)
{
    const Graph& graph = rewriter.patch().graph();
    Op op = withType(rewriter.patch().model(), graph.op(id), type);
    // What it read, it now only waits for.
    if (isNoOp(op)) {
        for (const Tensor input : std::exchange(op.inputs, {}))
            if (isIdentity(graph.op(input.op)))
                op.addControlInput(input.op);
        for (const OpId inLoop : rewriter.waitsForLoopOf(graph.op(id).dataInputs()))
            op.addControlInput(inLoop);
    }
    op.attrs = withImpliedAttrs(graph, op);
    rewriter.replace(id, std::move(op));
}

/// The tensor goes into the loop by the way that the array's flow took.
Tensor enteredLike(Rewriter& rewriter, Tensor flow, Tensor tensor)
{
    std::vector<OpId> enters;
    for (; isEnter(rewriter.op(flow.op)); flow = rewriter.inputs(flow.op)[0])
        enters.insert(enters.begin(), flow.op);
    for (const OpId id : enters) {
        Op enter = makeOp(rewriter.op(id).name, "Enter", {tensor});
        enter.attrs = rewriter.op(id).attrs;
        enter.attrs.erase("_class");
        enter.attrs.erase("_output_shapes");
        enter.attrs.set("T", typeAttr(rewriter.dtype(tensor)));
        tensor = {rewriter.add(std::move(enter), id), 0};
    }
    return tensor;
}

void gatherFromArrays(PatchBuilder& patch, const ObstacleList& obstacles)
{
    Rewriter rewriter(patch);
    std::vector<Replacement> replacements;
    const Term expression = opTerm("GatherV2", {boundTerm(0), boundTerm(1), numberTerm(0)});
    for (const Obstacle* obstacle : obstacles) {
        const std::vector<Tensor> inputs = rewriter.inputs(obstacle->op);
        const Tensor rows = enteredLike(rewriter, inputs[2], obstacle->cure->match.bindings[0]);
        replacements.push_back({{{obstacle->op, 0}, {obstacle->op}, {rows, inputs[1]}}, &expression});
        // A new constant waits for an input of the op that it replaces, which must not be the array.
        rewriter.setInputs(obstacle->op, std::array{rows, inputs[1], rows});
        // The array has effects, so it has to be named to go.
        OpSet seen;
        for (std::vector<OpId> waiting{inputs[0].op, inputs[2].op}; !waiting.empty();) {
            const OpId id = waiting.back();
            waiting.pop_back();
            if ((isEnter(rewriter.op(id)) || rewriter.op(id).has(Trait::UsesPerRunResource)) && seen.insert(id)) {
                rewriter.discard(id);
                std::ranges::transform(rewriter.inputs(id), std::back_inserter(waiting), &Tensor::op);
            }
        }
    }
    rewriter.commit();
    replaceMatches(rewriter, std::move(replacements));
}

void rewriteOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    std::vector<Replacement> replacements;
    for (const Obstacle* obstacle : obstacles)
        replacements.push_back({obstacle->cure->match, &obstacle->cure->expression});
    Rewriter rewriter(patch);
    replaceMatches(rewriter, std::move(replacements));
}

/// For the cures that change just their own op.
void editOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    constexpr std::int64_t mostFolded = std::int64_t{1} << 27;
    const Graph graph = patch.graph();
    ConstantFolder folder(graph, mostFolded);
    Rewriter rewriter(patch);
    ExpressionBuilder builder(rewriter);
    for (const Obstacle* obstacle : obstacles) {
        const Cure& cure = *obstacle->cure;
        const OpId id = obstacle->op;
        if (cure.kind == Cure::Kind::Fold) {
            foldOp(rewriter, id, folder);
        } else if (cure.kind == Cure::Kind::DropAttr) {
            rewriter.edit(id).attrs.erase(cure.text);
        } else if (cure.kind == Cure::Kind::RoundRangeFirst) {
            rewriter.edit(id).attrs.set("mode", stringAttr("MIN_FIRST"));
        } else if (cure.kind == Cure::Kind::Retype) {
            retypeOp(rewriter, id, cure.text);
        } else {
            const Tensor old = graph.op(id).inputs[cure.slot];
            rewriter.setInput(id, cure.slot,
                              builder.add(cure.expression, {id, cure.match.bindings, {old}, {}, graph.dtype(old)}));
        }
    }
    rewriter.removeLeftovers();
}

void inlineOps(PatchBuilder& patch, const ObstacleList& obstacles)
{
    std::vector<OpId> calls;
    std::ranges::transform(obstacles, std::back_inserter(calls), &Obstacle::op);
    Inliner inliner(patch);
    std::ignore = inlineRepeatedly(patch, inliner, calls, {});
}

void carryItems(PatchBuilder& patch, const ObstacleList& obstacles)
{
    for (const Obstacle* obstacle : obstacles)
        carryThroughLoop(patch, patch.op(obstacle->op).dataInputs().back());
}

std::string whatIsDone(const Op& op, const Cure& cure)
{
    if (!cure.achievement.empty())
        return cure.achievement;
    switch (cure.kind) {
    case Cure::Kind::Fold: return "wrote out constants";
    case Cure::Kind::DropAttr: return "dropped the attr " + cure.text;
    case Cure::Kind::Retype: return cat("turned ", op.type, " into ", cure.text);
    case Cure::Kind::Inline: return "inlined calls";
    case Cure::Kind::Input: return "changed an input of " + op.type;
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
        case Cure::Kind::CarryItem: return carryItems;
        case Cure::Kind::Rewrite: return rewriteOps;
        default: return editOps;
        }
    };
    const Graph before = patch.graph();
    // One treatment at a time, since each may remove what the others' matches hold.
    for (const Treatment treatment : {inlineOps, gatherFromArrays, rewriteOps, editOps, carryItems}) {
        ObstacleList chosen;
        for (const Obstacle& obstacle : obstacles)
            if (obstacle.cure && treatmentOf(*obstacle.cure) == treatment)
                chosen.push_back(&obstacle);
        if (chosen.empty())
            continue;
        treatment(patch, chosen);
        patch.commit();
        for (const Obstacle* obstacle : chosen)
            if (treatment == carryItems || patch.graph().record(obstacle->op) != before.record(obstacle->op))
                ++done[whatIsDone(before.op(obstacle->op), *obstacle->cure)];
        if (!patch.graph().hasSameRecords(before))
            return true;
    }
    return false;
}
} // namespace graft
