#include "model/edit/validation.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/op_check.h"
#include "model/check/structure_check.h"
#include "model/edit/loading_guard.h"
#include "model/edit/patch_builder.h"
#include "model/edit/stale_shapes.h"
#include "model/graph/loop_frames.h"
#include "model/graph/op_set.h"

namespace graft {
namespace {
constexpr std::size_t mostWarnings = 10;

bool mayChangeStructure(const Op* before, const Op* after)
{
    if (!before || !after)
        return (before && !before->inputs.empty()) || (after && !after->inputs.empty());
    return before->inputs != after->inputs || before->type != after->type ||
           (isEnter(*after) && before->attrs != after->attrs);
}

/// Whether it has another type, or a new input from an op that is not a source.
bool mayCloseCycle(const Graph& graph, const Op* before, const Op& after)
{
    if (before && before->type != after.type)
        return true;
    for (std::size_t slot = 0; slot < after.inputs.size(); ++slot) {
        const bool isOld = before && slot < before->inputs.size() && before->inputs[slot] == after.inputs[slot];
        if (!isOld && !graph.op(after.inputs[slot].op).inputs.empty())
            return true;
    }
    return false;
}

/// False if the step cannot have made a cycle or spoilt a loop, which is found without a look at the whole graph.
bool needsStructureCheck(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> rewired;
    for (const auto& [id, before] : edits.before) {
        const OpPtr after = graph.record(id);
        if (!mayChangeStructure(before.get(), after.get()))
            continue;
        if (hasLoopFrames(graph))
            return true;
        if (after && mayCloseCycle(graph, before.get(), *after))
            rewired.push_back(id);
    }
    return leadsToCycle(graph, rewired);
}

/// Whether the op may have other outputs than before, in number or in dtype.
bool mayUpsetConsumers(const Op* before, const Op& after)
{
    return !before || before->type != after.type || before->attrs != after.attrs ||
           before->definition != after.definition || before->opaqueOutputs != after.opaqueOutputs;
}

Problems problemsOfEdits(const PatchBuilder& patch, const std::string& function, const GraphEdits& edits,
                         bool withStructure)
{
    Inspection inspection{patch.model(), patch.model().graph(function), function};
    const Graph& graph = inspection.graph;
    OpSet suspects;
    for (const auto& [id, before] : edits.before) {
        if (!graph.contains(id) || (before && !differsBeyondShapes(*before, graph.op(id))))
            continue;
        suspects.insert(id);
        if (mayUpsetConsumers(before.get(), graph.op(id)))
            for (const Use& use : graph.uses(id))
                suspects.insert(use.op);
    }
    checkOps(inspection, suspects.ids(), patch.progress());
    if (withStructure)
        checkStructure(inspection);
    return std::move(inspection.problems);
}

/// Drops the problems that the op, or the one that it is a copy of, had before.
void keepNewProblems(Problems& problems, const Model& original, const std::string& function, const GraphEdits& edits,
                     bool withStructure)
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
    if (withStructure)
        checkStructure(inspection);
    std::set<std::pair<OpId, std::string>> known;
    for (const Problem& problem : inspection.problems)
        known.emplace(problem.op, problem.code);
    std::erase_if(problems, [&](const Problem& problem) { return known.contains({earlierId(problem), problem.code}); });
}
} // namespace

void validateEdits(PatchBuilder& patch, bool force)
{
    std::vector<std::string> errors;
    std::vector<std::string> warnings;
    for (const auto& [function, edits] : patch.edits()) {
        const bool withStructure = needsStructureCheck(patch.model().graph(function), edits);
        Problems problems = problemsOfEdits(patch, function, edits, withStructure);
        keepNewProblems(problems, patch.original(), function, edits, withStructure);
        for (Problem& problem : problems)
            (problem.severity == Severity::Error && !force ? errors : warnings).push_back(std::move(problem.message));
    }
    for (Problem& problem : errors.empty() ? newLoadingProblems(patch) : Problems())
        (problem.severity == Severity::Error && !force ? errors : warnings).push_back(std::move(problem.message));
    if (!errors.empty())
        throw Refusal(errors.size() == 1 ? errors[0]
                                         : cat(errors[0], "; and ", counted(std::ssize(errors) - 1, "more error")));
    for (std::size_t at = 0; at < std::min(warnings.size(), mostWarnings); ++at)
        patch.warn(warnings[at]);
    if (warnings.size() > mostWarnings)
        patch.warn(cat("and ", counted(std::ssize(warnings) - mostWarnings, "more problem")));
}
} // namespace graft
