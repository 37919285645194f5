#include "model/edit/validation.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/op_check.h"
#include "model/check/structure_check.h"
#include "model/edit/patch_builder.h"
#include "model/edit/stale_shapes.h"
#include "model/graph/op_set.h"
#include "model/shapes/shapes.h"
#include "model/walk/walk.h"

#include <future>

namespace graft {
namespace {
constexpr std::size_t mostWarnings = 10;

bool mayChangeStructure(const Op* before, const Op* after)
{
    return !before || !after || before->inputs != after->inputs || before->type != after->type ||
           (isEnter(*after) && before->attrs != after->attrs);
}

Problems problemsOfEdits(const Model& model, const std::string& function, const GraphEdits& edits)
{
    Inspection inspection{model, model.graph(function), function};
    const Graph& graph = inspection.graph;
    OpSet suspects;
    bool restructured = false;
    for (const auto& [id, before] : edits.before) {
        restructured = restructured || mayChangeStructure(before.get(), graph.record(id).get());
        if (!graph.contains(id) || (before && !differsBeyondShapes(*before, graph.op(id))))
            continue;
        suspects.insert(id);
        for (const Use& use : graph.uses(id))
            suspects.insert(use.op);
    }
    for (const OpId id : suspects.ids())
        checkOp(inspection, id);
    if (restructured)
        checkStructure(inspection);
    return std::move(inspection.problems);
}

/// Drops the problems that the op, or the one that it is a copy of, had before.
void keepNewProblems(Problems& problems, const Model& original, const std::string& function, const GraphEdits& edits)
{
    if (problems.empty() || (!function.empty() && !original.library.find(function)))
        return;
    const auto earlierId = [&](const Problem& problem) {
        return edits.originals.contains(problem.op) ? edits.originals.at(problem.op) : problem.op;
    };
    Inspection inspection{original, original.graph(function), function};
    OpSet checked;
    for (const Problem& problem : problems)
        if (inspection.graph.contains(earlierId(problem)) && checked.insert(earlierId(problem)))
            checkOp(inspection, earlierId(problem));
    checkStructure(inspection);
    std::set<std::pair<OpId, std::string>> known;
    for (const Problem& problem : inspection.problems)
        known.emplace(problem.op, problem.code);
    std::erase_if(problems, [&](const Problem& problem) { return known.contains({earlierId(problem), problem.code}); });
}

/// The ops that may give other shapes than before, or that have come in.
std::vector<OpId> reshapingOps(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops;
    for (const auto& [id, before] : edits.before) {
        const Op* after = graph.record(id).get();
        if (after && (before ? before->type != after->type || before->attrs != after->attrs ||
                                   before->dataInputs() != after->dataInputs()
                             : !after->inputs.empty()))
            ops.push_back(id);
    }
    return ops;
}

/// Any conflict that the step has made is among these.
Shapes shapesBehindEdits(const PatchBuilder& patch, const std::string& function)
{
    const Model& model = patch.model();
    if (!function.empty() || model.library != patch.original().library || !patch.edits().contains({}))
        return declaredShapesOf(model, function, patch.progress());
    return shapesUpTo(model, walkForward(model.top, reshapingOps(model.top, patch.edits().at({})), {}).ids(),
                      patch.progress());
}

/// Appends a message for each conflict that neither the op nor the one that it is a copy of had before.
void warnOfNewConflicts(const PatchBuilder& patch, const std::string& function, std::vector<std::string>& warnings)
{
    const Shapes now = shapesBehindEdits(patch, function);
    if (now.conflicts().empty())
        return;
    const bool existed = function.empty() || patch.original().library.find(function);
    const Shapes before = existed ? declaredShapesOf(patch.original(), function) : Shapes();
    const auto edits = patch.edits().find(function);
    for (const auto& [id, conflict] : now.conflicts()) {
        const bool isCopy = edits != patch.edits().end() && edits->second.originals.contains(id);
        if (!before.conflicts().contains(isCopy ? edits->second.originals.at(id) : id))
            warnings.push_back(conflict.message);
    }
}

/// A conflict only warns, since a later step may mend it.
std::vector<std::string> shapeWarnings(const PatchBuilder& patch)
{
    std::vector<std::string> warnings;
    bool anyChange = false;
    for (const auto& [function, edits] : patch.edits()) {
        if ((!function.empty() && !patch.model().library.find(function)) ||
            reshapingOps(patch.model().graph(function), edits).empty())
            continue;
        anyChange = true;
        if (!function.empty())
            warnOfNewConflicts(patch, function, warnings);
    }
    // A conflict in a function would come up again at each call.
    if (anyChange && warnings.empty())
        warnOfNewConflicts(patch, {}, warnings);
    return warnings;
}
} // namespace

void validateEdits(PatchBuilder& patch, bool force, bool warnOfShapes)
{
    auto conflicts = std::async(warnOfShapes ? std::launch::async : std::launch::deferred,
                                [&patch] { return shapeWarnings(patch); });
    std::vector<std::string> errors;
    std::vector<std::string> warnings;
    for (const auto& [function, edits] : patch.edits()) {
        Problems problems = problemsOfEdits(patch.model(), function, edits);
        keepNewProblems(problems, patch.original(), function, edits);
        for (Problem& problem : problems)
            (problem.severity == Severity::Error && !force ? errors : warnings).push_back(std::move(problem.message));
    }
    if (!errors.empty())
        throw Refusal(errors.size() == 1 ? errors[0]
                                         : cat(errors[0], "; and ", counted(std::ssize(errors) - 1, "more error")));
    if (warnOfShapes)
        std::ranges::move(conflicts.get(), std::back_inserter(warnings));
    for (std::size_t at = 0; at < std::min(warnings.size(), mostWarnings); ++at)
        patch.warn(warnings[at]);
    if (warnings.size() > mostWarnings)
        patch.warn(cat("and ", counted(std::ssize(warnings) - mostWarnings, "more problem")));
}
} // namespace graft
