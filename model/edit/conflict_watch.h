#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
constexpr const char* stopsImportCode = "stops-import";

/// Finds the shape conflicts that a run of steps leaves. One step may mend what another broke, so a conflict only
/// warns, and shapes are inferred once, after the last step.
class ConflictWatch {
public:
    /// Call with each step in turn, when it has finished.
    void note(const PatchBuilder& patch);

    /// For each step, its warnings. A conflict goes to the last step that changed the op or something that it needs.
    /// One that stops TensorFlow from importing the file has the code `stopsImportCode`.
    [[nodiscard]] std::vector<Diagnostics> warnings(const Model& before, const Model& after,
                                                    const Progress& progress) const;

private:
    struct Changes {
        /// For an op that may give other shapes than before, the last step that changed it.
        std::map<OpId, int> steps;
        /// For a copy, the op that it goes back to.
        std::unordered_map<OpId, OpId> originals;
    };

    /// The messages, each with its step.
    [[nodiscard]] std::vector<std::pair<int, Diagnostic>>
    newConflicts(const Model& before, const Model& after, const std::string& function, const Progress& progress) const;

    /// By function. The top level's name is empty.
    std::map<std::string, Changes> m_changes{{std::string(), Changes()}};
    int m_stepCount = 0;
    /// The last step that may have changed a shape in any graph.
    std::optional<int> m_lastReshaping;
};
} // namespace graft
