#include "model/steps/check_for.h"

#include "model/check/check.h"
#include "model/edit/run_steps.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/steps/step_table.h"
#include "model/steps/targets/adapt.h"
#include "model/targets/find_obstacles.h"

namespace graft {
namespace {
void withdrawFixesThatFail(Problems& problems, const Model& model, const Progress& progress)
{
    std::ranges::stable_partition(problems, [](const Problem& problem) { return !problem.fix; });
    const auto offer = std::ranges::find_if(problems, [](const Problem& problem) { return problem.fix.has_value(); });
    if (offer == problems.end())
        return;
    try {
        std::ignore = runSteps(allSteps(), model, {Step{offer->fix->steps[0]}}, {.warnOfShapes = false}, progress);
    } catch (const Error& error) {
        // Without another cause among them, a user would not know why there is no fix.
        if (std::ranges::all_of(problems, [](const Problem& problem) { return problem.fix.has_value(); }))
            offer->message += " (adapting is refused: " + commandLineText(error.diagnostic()) + ')';
        for (Problem& problem : problems)
            problem.fix.reset();
    }
}

/// Where an op of the adapted copy is in the model. noOp if adapting made it.
std::pair<std::string, OpId> originOf(const Model& model, const std::string& function, const Op& adapted)
{
    std::set<std::string> functions = functionsReachedFrom(model, {""});
    if (!function.empty() && functions.contains(function))
        functions = {function};
    for (const std::string_view name : namesBeforeInlining(adapted.name))
        for (const std::string& each : functions)
            if (const OpId id = model.graph(each).find(name);
                id != noOp && model.graph(each).op(id).type == adapted.type)
                return {each, id};
    return {"", noOp};
}

/// A dry run of writing the file.
Problems unwritableProblems(const Model& model, const Target& target, const Progress& progress)
try {
    const Model adapted = adaptedAsFarAsPossible(model, target, progress);
    Problems problems;
    for (const Obstacle& obstacle : findUnwritable(adapted, target, progress)) {
        const Op& op = adapted.graph(obstacle.function).op(obstacle.op);
        const auto [function, id] = originOf(model, obstacle.function, op);
        problems.push_back(
            {Severity::Error, function, id, "target", commandLineText({.cause = obstacle.reason, .ops = {op.name}})});
    }
    return problems;
} catch (const Error& error) {
    return {{Severity::Error, {}, noOp, "target", commandLineText(error.diagnostic())}};
}
} // namespace

Problems checkFor(const Model& model, const Target& target, const Progress& progress)
{
    Problems problems = (target.isLowered ? unwritableProblems : targetProblems)(model, target, progress);
    withdrawFixesThatFail(problems, model, progress);
    std::set<std::pair<std::string, OpId>> inTheWay;
    for (const Problem& problem : problems)
        inTheWay.emplace(problem.function, problem.op);
    for (Problem& problem : checkModel(model, progress))
        if (problem.code != "type" || problem.severity == Severity::Error ||
            !inTheWay.contains({problem.function, problem.op}))
            problems.push_back(std::move(problem));
    return problems;
}
} // namespace graft
