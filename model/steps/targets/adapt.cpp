#include "model/steps/targets/adapt.h"

#include "model/base/text.h"
#include "model/check/check.h"
#include "model/edit/run_steps.h"
#include "model/graph/ends.h"
#include "model/graph/fused_ops.h"
#include "model/state/method_list.h"
#include "model/state/name_lookup.h"
#include "model/state/resource_flow.h"
#include "model/steps/operands.h"
#include "model/steps/simplify/simplifier.h"
#include "model/steps/state/freeze.h"
#include "model/steps/step_table.h"
#include "model/steps/targets/cures.h"
#include "model/steps/wiring/extract.h"
#include "model/targets/find_obstacles.h"

// The model is frozen and simplified, which removes most of what any target lacks. Then the obstacles that are left are
// cured, in rounds, since a cure may use an op that needs one in turn. Simplifying once more tidies up after the cures,
// and whatever it has undone is cured again.

namespace graft {
namespace {
const Target& targetOf(const StepInput& input)
{
    return targetNamed(input.one("TARGET"));
}

/// Visits the top level and each function.
void inEveryGraph(PatchBuilder& patch, const std::function<void(OpId)>& visit)
{
    Words functions{""};
    for (const FunctionPtr& function : patch.model().library.functions())
        functions.push_back(function->name());
    for (const std::string& function : functions) {
        patch.enter(function);
        std::ranges::for_each(patch.graph().nodes(), visit);
    }
    patch.enter({});
}

bool writesVariables(const Model& model)
{
    return std::ranges::any_of(ResourceFlow(model).accessesOf(servedOps(model)),
                               [](const auto& each) { return each.second.writes; });
}

void freezeOrPrune(PatchBuilder& patch, const StepInput& input)
{
    const Target& target = targetOf(input);
    patch.enter({});
    const Model& model = patch.original();
    const auto variables =
        std::ranges::count_if(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
    // Freezing refuses such a model, and says how to give it a signature.
    const bool hasOnlyMethods = servingSignatureKey(model).empty() && !tracedMethodsOf(model).empty();
    if (target.isTensorFlow2() ||
        (target.keeps == Target::Keeps::Written && variables > 0 && !hasOnlyMethods && writesVariables(model)) ||
        (variables == 0 && servingSignatureKey(model).empty() && !hasOnlyMethods)) {
        if (input.has("--to"))
            extractTargets(patch, input.all("--to"), {});
        return;
    }
    freezeStep().run(patch, input);
    if (variables > 0)
        patch.sumUp("froze the variables");
}

void unfuseOps(PatchBuilder& patch, const StepInput& input)
{
    if (!patch.model().origin.capabilities.holdsFusedOps || targetOf(input).takesFusedOps)
        return;
    patch.keepShapes();
    inEveryGraph(patch, [&](OpId id) {
        if (!isFusedOp(patch.graph().op(id)))
            return;
        Op last = unfuse(patch.graph().op(id), [&](Op op) {
            op.name = patch.freeName(op.name);
            return patch.add(std::move(op));
        });
        patch.edit(id) = std::move(last);
        patch.report().summary = {"replaced the fused ops"};
    });
}

void simplifyForTarget(PatchBuilder& patch, const StepInput& input)
{
    if (targetOf(input).isTensorFlow2())
        return;
    const std::int64_t before = reachedOpCount(patch.model());
    std::ignore = simplify(patch, {.outputs = input.all("--to"), .keepsPackedWeights = true});
    removeUnreachedFunctions(patch);
    if (const std::int64_t after = reachedOpCount(patch.model()); after != before)
        patch.sumUp(cat("simplified ", counted(before, "op"), " to ", withCommas(after)));
}

/// OpenCV goes by `data_format` and fails without `alpha`, and TensorFlow.js fails without `dilations`.
void writeNeededDefaults(PatchBuilder& patch)
{
    inEveryGraph(patch, [&](OpId id) {
        const Op& op = patch.graph().op(id);
        for (const char* key : {"data_format", "dilations", "alpha"})
            if (op.definition && findAttrDef(*op.definition, key) && !op.attrs.contains(key))
                patch.edit(id).attrs.set(key, op.attr(key));
    });
}

/// Returns the obstacles that are left.
std::vector<Obstacle> cureObstacles(PatchBuilder& patch, const Target& target, bool isLast)
{
    constexpr int mostRounds = 24;
    patch.keepShapes();
    if (target.lacksDefaults)
        writeNeededDefaults(patch);
    std::map<std::string, int> done;
    std::vector<Obstacle> obstacles;
    for (int round = 0, changed = 1; changed > 0; ++round) {
        obstacles =
            (target.isLowered && isLast ? findUnwritable : findObstacles)(patch.model(), target, patch.progress());
        changed = 0;
        for (auto first = obstacles.begin(); first != obstacles.end() && round < mostRounds;) {
            const auto last = std::find_if(first, obstacles.end(),
                                           [&](const Obstacle& each) { return each.function != first->function; });
            patch.enter(first->function);
            changed += applyCures(patch, {first, last}, done) ? 1 : 0;
            first = last;
        }
        patch.enter({});
    }
    for (const auto& [cure, count] : done)
        patch.sumUp(cat(cure, " (", withCommas(count), ')'));
    return obstacles;
}

void cureWhatCanBe(PatchBuilder& patch, const StepInput& input)
{
    std::ignore = cureObstacles(patch, targetOf(input), false);
}

/// Returns the obstacles that are left.
std::vector<Obstacle> cureAtLast(PatchBuilder& patch, const Target& target)
{
    if (target.isLowered) {
        std::ignore = cureObstacles(patch, target, false);
        // The lowerings rely on a valid graph. Of another they would write a file that means something else.
        if (const Problems errors = computationErrors(patch.model()); !errors.empty())
            throw Refusal("TensorFlow would refuse the model: " + errors[0].message,
                          {"list its errors with", {"check"}, Remedy::Kind::Command});
    }
    return cureObstacles(patch, target, true);
}

void cureOrRefuse(PatchBuilder& patch, const StepInput& input)
{
    const Target& target = targetOf(input);
    std::vector<Obstacle> left = cureAtLast(patch, target);
    if (left.empty()) {
        patch.sumUp("nothing is in the way of " + target.name);
        return;
    }
    // What no cure was even tried for is the cause, and the rest may follow from it.
    std::ranges::stable_sort(left, {},
                             [](const Obstacle& each) { return std::pair(each.cure.has_value(), !each.namesType); });
    constexpr std::size_t mostNamed = 4;
    Diagnostic refusal{cat(left.size() == 1 ? "this is" : "these are", " still in the way")};
    for (const Obstacle& obstacle : std::span(left).first(std::min(mostNamed, left.size()))) {
        const Op& op = patch.model().graph(obstacle.function).op(obstacle.op);
        refusal.details.push_back(
            {.cause = obstacle.namesType ? obstacle.reason : cat('(', op.type, ") ", obstacle.reason),
             .remedy = obstacle.remedy,
             .ops = {op.name}});
    }
    if (left.size() > mostNamed)
        refusal.details.push_back({cat("and ", counted(std::ssize(left) - mostNamed, "more op"))});
    if (std::ranges::any_of(left, [&](const Obstacle& obstacle) {
            return patch.model().graph(obstacle.function).op(obstacle.op).type == "Shape";
        }))
        refusal.details.push_back(
            {"Shape ops can be removed once all sizes of the input are fixed, its batch size included"});
    throw Refusal(std::move(refusal));
}
} // namespace

Model adaptedAsFarAsPossible(const Model& model, const Target& target, const Progress& progress)
{
    StepKind kind = adaptStep();
    kind.laterStages.back() = [](PatchBuilder& patch, const StepInput& input) {
        std::ignore = cureAtLast(patch, targetOf(input));
    };
    const Step step{{"adapt", target.key}};
    return withOutcomes(
        model, runSteps(StepTable({kind}, allSteps().placeFinder()), model, {step}, {.warnOfShapes = false}, progress));
}

StepKind adaptStep()
{
    return {{"adapt",
             "Makes the model one that the target runs, with the same outputs. It freezes and simplifies, but for "
             "TensorFlow 2.",
             "adapt tflite --to logits",
             {{"TARGET", Arity::One, "One of " + targetKeys() + '.'},
              {"--to", Arity::Any,
               "An output. Default: the signature's, those that were set, or else what was unread on opening.", "X",
               Takes::Op},
              {"--signature", Arity::Optional, "Keep this signature. Default: serving_default.", "KEY"},
              {"--checkpoint", Arity::Optional, "Default: the SavedModel's or the .meta file's own.", "PREFIX",
               Takes::Checkpoint}}},
            freezeOrPrune,
            WorksIn::TopLevel,
            {unfuseOps, simplifyForTarget, cureWhatCanBe, simplifyForTarget, cureOrRefuse}};
}
} // namespace graft
