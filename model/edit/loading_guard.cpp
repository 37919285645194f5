#include "model/edit/loading_guard.h"

#include "model/state/loading_check.h"

namespace graft {
namespace {
Problems loadingProblemsOf(const Model& model)
{
    Inspection inspection{model, model.top, {}};
    checkLoading(inspection);
    return std::move(inspection.problems);
}

/// Nothing runs an op that has only been added.
bool onlyAddsOps(const PatchBuilder& patch)
{
    return static_cast<const ModelParts&>(patch.model()) == patch.original() &&
           std::ranges::all_of(patch.edits(), [](const auto& entry) {
               return std::ranges::none_of(entry.second.before,
                                           [](const auto& record) { return record.second != nullptr; });
           });
}
} // namespace

Problems newLoadingProblems(const PatchBuilder& patch)
{
    if (!patch.model().origin.capabilities.isServable || onlyAddsOps(patch))
        return {};
    Problems problems = loadingProblemsOf(patch.model());
    std::set<std::pair<OpId, std::string>> known;
    for (const Problem& problem : problems.empty() ? Problems() : loadingProblemsOf(patch.original()))
        known.emplace(problem.op, problem.code);
    std::erase_if(problems, [&](const Problem& problem) { return known.contains({problem.op, problem.code}); });
    return problems;
}
} // namespace graft
