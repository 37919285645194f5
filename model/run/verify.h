#pragma once
#include "model/formats/save_plan.h"
#include "model/run/compare.h"

namespace graft {
struct SaveVerdict {
    /// One sentence.
    std::string summary;
    Words notes;
};

/// Writes a private copy of what the plan saves, and requires that it compares equal to `original`, and that each
/// of TensorFlow's loaders that runs `original` runs it too, with the same results. With an infinite tolerance it need
/// only run. Throws a Refusal that says what is wrong, or the errors of a Comparer.
[[nodiscard]] SaveVerdict verifySaving(PythonTask& task, const Model& opened, const SavePlan& plan,
                                       const CompareOptions& options);
} // namespace graft
