#pragma once

#include "app/commands/command.h"
#include "model/formats/save_plan.h"
#include "model/run/compare.h"

// What `edit` and `convert` share.

namespace graft {
/// `--verify`, what goes with it, and `--int8`.
[[nodiscard]] std::vector<Parameter> withVerifying(std::vector<Parameter> own);

/// Throws a UsageError for one of those flags that has nothing to do. `runsAnyway` is for a command that starts
/// TensorFlow without `--verify`, too.
[[nodiscard]] CompareOptions verifyOptions(const Arguments& arguments, bool runsAnyway);

/// Converts the model, verifies the file against the original if that was asked for, and only then writes it to `-o`.
void writeConvertedFile(RunTask& task, const Model& original, const Model& model, const Arguments& arguments,
                        Console console);

/// The same for a plan, but for writing it.
void verifyPlan(RunTask& task, const Model& original, const SavePlan& plan, const CompareOptions& options,
                Console console);
} // namespace graft
