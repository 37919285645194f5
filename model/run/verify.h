#pragma once
#include "model/formats/save_plan.h"
#include "model/run/compare.h"

namespace graft {
struct SaveVerdict {
    /// One sentence, which names the runtimes that ran.
    std::string summary;
    Words notes;
};

/// Writes a private copy of what the plan saves, and requires that it compares equal to `original`, and that each
/// of TensorFlow's loaders that runs `original` runs it too, with the same results. So must the consumer in the
/// options, or else that of the format, if it is installed. With an infinite tolerance it need only run. Throws a
/// Refusal that says what is wrong, or the errors of a ModelPair.
[[nodiscard]] SaveVerdict verifySaving(RunTask& task, const Model& opened, const SavePlan& plan,
                                       const CompareOptions& options);

/// The same for a `.tflite` or an `.onnx` file that was converted from `model`.
[[nodiscard]] SaveVerdict verifyConvertedFile(RunTask& task, const Model& opened, const Model& model,
                                              const std::string& file, CompareOptions options);
} // namespace graft
