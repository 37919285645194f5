#include "model/edit/conflict_watch.h"

#include "model/base/text.h"
#include "model/edit/stale_shapes.h"
#include "model/shapes/shapes.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
constexpr std::size_t mostConflictsShown = 10;

bool mayGiveOtherShapes(const Op* before, const Op& after)
{
    const auto isColocation = [](std::string_view key) { return key == "_class"; };
    return before ? !agreeButFor(*before, after, isColocation) : !after.inputs.empty();
}

/// For each op on or behind a changed one, the last step that changed one of those.
std::unordered_map<OpId, int> lastStepsBefore(const Graph& graph, const std::map<OpId, int>& steps)
{
    std::map<int, std::vector<OpId>, std::greater<>> latestFirst;
    for (const auto& [id, step] : steps)
        if (graph.contains(id))
            latestFirst[step].push_back(id);
    std::unordered_map<OpId, int> last;
    const WalkLimits limits{.admits = [&](OpId id) { return !last.contains(id); }};
    for (const auto& [step, seeds] : latestFirst)
        for (const OpId id : walkForward(graph, seeds, limits).ids())
            last.emplace(id, step);
    return last;
}
} // namespace

void ConflictWatch::note(const PatchBuilder& patch)
{

    for (const auto& [function, edits] : patch.edits()) {
        const Graph& graph = patch.model().graph(function);
        Changes& changes = m_changes[function];
        for (const auto& [id, before] : edits.before)
            if (graph.contains(id) && mayGiveOtherShapes(before.get(), graph.op(id)))
                m_lastReshaping = changes.steps[id] = m_stepCount;
        for (const auto& [copy, original] : edits.originals)
            changes.originals.emplace(copy,
                                      changes.originals.contains(original) ? changes.originals.at(original) : original);
    }
    ++m_stepCount;
}

std::vector<std::pair<int, Diagnostic>> ConflictWatch::newConflicts(const Model& before, const Model& after,
                                                                    const std::string& function,
                                                                    const Progress& progress) const
{
    const Changes& changes = m_changes.at(function);
    const std::unordered_map<OpId, int> lastSteps = lastStepsBefore(after.graph(function), changes.steps);
    std::vector<OpId> behindChanges;
    behindChanges.reserve(lastSteps.size());
    for (const auto& [id, step] : lastSteps)
        behindChanges.push_back(id);
    const Shapes::Conflicts now = function.empty() && before.library == after.library
                                      ? shapesUpTo(after, behindChanges, progress).conflicts()
                                      : declaredShapesOf(after, function, progress).conflicts();
    if (now.empty())
        return {};
    const Shapes imported = isImported(after, function) ? importedShapesOf(after, function) : Shapes();
    const bool existed = function.empty() || before.library.find(function);
    const Shapes earlier = existed ? declaredShapesOf(before, function, progress) : Shapes();
    std::vector<std::pair<int, Diagnostic>> found;
    for (const auto& [id, conflict] : now)
        if (!earlier.conflicts().contains(changes.originals.contains(id) ? changes.originals.at(id) : id))
            found.emplace_back(lastSteps.contains(id) ? lastSteps.at(id) : m_lastReshaping.value_or(0),
                               Diagnostic{.cause = conflict.message,
                                          .code = imported.conflicts().contains(id) ? stopsImportCode : ""});
    return found;
}

std::vector<Diagnostics> ConflictWatch::warnings(const Model& before, const Model& after,
                                                 const Progress& progress) const
{
    std::vector<std::pair<int, Diagnostic>> found;
    for (const auto& [function, changes] : m_changes)
        if (!function.empty() && after.library.find(function) && !changes.steps.empty())
            std::ranges::move(newConflicts(before, after, function, progress), std::back_inserter(found));
    // A conflict in a function would come up again at each call.
    if (m_lastReshaping && found.empty())
        found = newConflicts(before, after, {}, progress);

    std::vector<Diagnostics> byStep(m_stepCount);
    for (auto& [step, message] : found)
        byStep[step].push_back(std::move(message));
    for (Diagnostics& messages : byStep) {
        std::ranges::stable_partition(messages, [](const Diagnostic& each) { return each.code == stopsImportCode; });
        if (messages.size() <= mostConflictsShown)
            continue;
        const auto hidden = static_cast<std::int64_t>(messages.size() - mostConflictsShown);
        messages.resize(mostConflictsShown);
        messages.push_back({cat("and ", counted(hidden, "more problem"))});
    }
    return byStep;
}
} // namespace graft
