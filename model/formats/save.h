#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// What the user asked for beyond the name.
struct FormatChoice {
    std::optional<Container> container;
    std::optional<Encoding> encoding;
};

/// The format that a name stands for. The model's own file keeps its format. Throws UsageError if the name says
/// nothing.
[[nodiscard]] FileFormat formatFor(const Model& model, const std::string& path, FormatChoice choice = {});

/// Whole sentences on what saving there would destroy or leave undone. Ask before saving.
[[nodiscard]] std::vector<std::string> saveWarnings(const Model& edited, const std::string& path, FileFormat format);

/// Writes the model with the values and files that it holds, which are from then on read from what was written.
/// Deterministic, and on any failure the path is as it was. Throws FileError.
void saveModel(const Model& edited, const std::string& path, FileFormat format, const Progress& progress = {});
/// The same for a passing copy at a new path, which the model does not come to depend on.
void saveCopy(const Model& edited, const std::string& path, FileFormat format, const Progress& progress = {});
} // namespace graft
