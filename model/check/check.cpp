#include "model/check/check.h"

#include "model/base/text.h"
#include "model/check/attr_check.h"
#include "model/check/container_check.h"
#include "model/check/op_check.h"
#include "model/check/reference_check.h"
#include "model/check/shape_check.h"
#include "model/check/structure_check.h"
#include "model/check/value_check.h"
#include "model/ops/op_list_file.h"
#include "model/proto/containers.pb.h"

#include <algorithm>
#include <utility>

namespace graft {
namespace {
using GraphCheck = std::function<void(Inspection&)>;

/// Inspects the top level and each function. TensorFlow passes over a function that nothing calls, unless the model
/// has an object graph, so the errors of such a function only warn.
Problems inspectEveryGraph(const Model& model, const GraphCheck& check)
{
    Inspection top{model, model.top, {}};
    check(top);
    Problems problems = std::move(top.problems);
    const bool loadsAll = model.meta && model.meta->has_object_graph_def();
    std::optional<Reach> reach;
    for (const FunctionPtr& function : model.library.functions()) {
        if (model.library.isShadowed(*function))
            continue;
        Inspection inspection{model, function->body, function->name()};
        check(inspection);
        for (Problem& problem : inspection.problems) {
            if (!reach)
                reach = reachOf(model, model.top);
            if (!loadsAll && !reach->functions.contains(function->name()))
                problem.severity = Severity::Warning;
            problems.push_back(std::move(problem));
        }
    }
    return problems;
}

void checkWholeGraph(Inspection& inspection, const Progress& progress)
{
    checkOps(inspection, inspection.graph.ops(), progress);
    checkStructure(inspection);
    checkShapes(inspection);
    checkValues(inspection, progress);
    if (inspection.function.empty()) {
        checkVersionsAndLibrary(inspection);
        checkContainer(inspection);
    }
}

/// The runtime's word on types and attrs takes the place of the built-in table's.
void checkForRuntime(Inspection& inspection, const OpTable& runtime)
{
    Problems usual = std::exchange(inspection.problems, {});
    std::set<std::pair<OpId, std::string>> settled;
    for (const OpId id : inspection.graph.nodes()) {
        const Op& op = inspection.graph.op(id);
        const OpDefPtr definition = runtime.find(op.type);
        if (inspection.model.library.find(op.type))
            continue;
        if (!definition)
            inspection.error(id, "type", cat(op.name, " is of the type ", op.type, ", which the op list lacks"));
        else if (!isNameOnly(*definition))
            checkAttrsAgainst(inspection, id, *definition, "the op list");
        if (!builtinOps().find(op.type))
            settled.emplace(id, "type");
    }
    for (const Problem& problem : inspection.problems)
        settled.emplace(problem.op, problem.code);
    std::erase_if(usual, [&](const Problem& problem) { return settled.contains({problem.op, problem.code}); });
    std::ranges::move(usual, std::back_inserter(inspection.problems));
}
} // namespace

Problems checkModel(const Model& model, const Progress& progress)
{
    return inspectEveryGraph(model, [&](Inspection& inspection) { checkWholeGraph(inspection, progress); });
}

Problems checkAgainst(const Model& model, const tf::OpList& runtime, const Progress& progress)
{
    const OpTable table(std::make_shared<const tf::OpList>(runtime));
    return inspectEveryGraph(model, [&](Inspection& inspection) {
        checkWholeGraph(inspection, progress);
        checkForRuntime(inspection, table);
    });
}

Problems computationErrors(const Model& model)
{
    Problems problems = inspectEveryGraph(model, [](Inspection& inspection) {
        for (const OpId id : inspection.graph.ops())
            checkOpComputation(inspection, id);
        checkStructure(inspection);
    });
    std::erase_if(problems, [](const Problem& problem) { return problem.severity != Severity::Error; });
    return problems;
}
} // namespace graft
