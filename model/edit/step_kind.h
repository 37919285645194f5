#pragma once
#include "model/edit/patch_builder.h"
#include "model/edit/step_input.h"

namespace graft {
/// Where a step can do its work.
enum class WorksIn {
    AnyGraph,
    /// It changes what is fed or fetched, which a function cannot say by itself.
    TopLevel,
    /// The same, unless `--function` is given.
    TopLevelByDefault,
    /// It finds what its names mean by itself.
    WholeModel,
};

/// What a step accepts, and what it does.
struct StepKind {
    using Work = void (*)(PatchBuilder& patch, const StepInput& input);

    Syntax syntax;
    Work run;
    WorksIn worksIn = WorksIn::AnyGraph;
    /// For a step that is made of others: each of these then works on the finished result of the one before.
    std::vector<Work> laterStages = {};
};

/// The graph in which a step runs, and its arguments with the names that they have there.
struct StepPlace {
    std::string function;
    Arguments arguments;
};

/// Finds that, given the function that was asked for. It may first have to change the model, through `preparation`.
using PlaceFinder = StepPlace (*)(PatchBuilder& preparation, const StepKind& kind, StepPlace asked);

/// The steps that can be run, by name.
class StepTable {
public:
    /// Adds `--function` to every syntax.
    StepTable(std::vector<StepKind> kinds, PlaceFinder placeFinder);

    [[nodiscard]] const std::vector<StepKind>& kinds() const { return m_kinds; }

    /// Throws a UsageError that suggests names.
    [[nodiscard]] const StepKind& kind(std::string_view name) const;

    [[nodiscard]] PlaceFinder placeFinder() const { return m_placeFinder; }

private:
    std::vector<StepKind> m_kinds;
    PlaceFinder m_placeFinder;
};
} // namespace graft
