#pragma once
#include "model/edit/patch_builder.h"
#include "model/edit/step_input.h"

namespace graft {
/// What a step accepts, and what it does.
struct StepKind {
    Syntax syntax;
    void (*run)(PatchBuilder& patch, const StepInput& input);
};

/// The steps that can be run, by name.
class StepTable {
public:
    /// Adds `--function` to every syntax.
    explicit StepTable(std::vector<StepKind> kinds);

    [[nodiscard]] const std::vector<StepKind>& kinds() const { return m_kinds; }

    /// Throws a UsageError that suggests names.
    [[nodiscard]] const StepKind& kind(std::string_view name) const;

private:
    std::vector<StepKind> m_kinds;
};
} // namespace graft
