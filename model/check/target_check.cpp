#include "model/check/target_check.h"

#include "model/base/text.h"
#include "model/check/check.h"
#include "model/graph/fused_ops.h"
#include "model/graph/names.h"
#include "model/targets/find_obstacles.h"

namespace graft {
Problems targetProblems(const Model& model, const TargetInfo& target, const Progress& progress)
{
    // As it would be saved for that target.
    const Model saved = target.family == TargetFamily::Tfjs ? model : withPlainOps(model);
    Problems problems;
    for (const Obstacle& obstacle : findObstacles(saved, target, progress)) {
        const Graph& graph = model.graph(obstacle.function);
        const std::string& name = saved.graph(obstacle.function).op(obstacle.op).name;
        // The parts of a fused op are named after it.
        const OpId op = graph.contains(obstacle.op) ? obstacle.op : graph.find(name.substr(0, name.rfind('/')));
        const char* advice =
            obstacle.cure || obstacle.remedy ? "" : " (Graft knows no equivalent, so replace it or cut it off)";
        problems.push_back(
            {Severity::Error, obstacle.function, op, "target",
             commandLineText({.cause = obstacle.reason + advice, .remedy = obstacle.remedy, .ops = {name}})});
        if (obstacle.cure)
            problems.back().fix = Fix{"Adapt for " + target.name, {{"adapt", target.key}}};
    }
    return problems;
}

Problems checkFor(const Model& model, const TargetInfo& target, const Progress& progress)
{
    Problems problems = targetProblems(model, target, progress);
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
