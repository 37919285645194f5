#pragma once
#include "model/edit/step_kind.h"

namespace graft {
/// The steps of a recipe file. Throws a FileError, or a UsageError that names the line.
[[nodiscard]] std::vector<Step> readRecipe(const std::string& path);

/// Writes the steps, and beside them, in `NAME.files/`, what they took from files or the clipboard.
void writeRecipe(const StepTable& table, const std::string& path, const std::vector<Step>& steps);
} // namespace graft
