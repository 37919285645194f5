#include "model/steps/check_for.h"

#include "model/check/check.h"
#include "model/edit/run_steps.h"
#include "model/steps/step_table.h"

namespace graft {
namespace {
void withdrawFixesThatFail(Problems& problems, const Model& model, const Progress& progress)
{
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
} // namespace

Problems checkFor(const Model& model, const Target& target, const Progress& progress)
{
    Problems problems = targetProblems(model, target, progress);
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
