#include "model/check/target_check.h"

#include "model/base/text.h"
#include "model/graph/fused_ops.h"
#include "model/graph/names.h"
#include "model/targets/find_obstacles.h"

namespace graft {
Problems targetProblems(const Model& model, const Target& target, const Progress& progress)
{
    // As it would be saved for that target.
    const Model saved = target.takesFusedOps ? model : withPlainOps(model);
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
} // namespace graft
