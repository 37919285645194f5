#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
struct LoadOptions {
    /// Chooses a SavedModel's meta graph. Default: the one tagged `serve`, else the first.
    std::vector<std::string> tags;
    /// An index into graphChoices, which wins over the tags. Default for an events file: the last graph.
    std::optional<int> choice = {};
};

/// Reads a file or a SavedModel folder, recognised by content. Throws a FileError that names it and the cause.
[[nodiscard]] Model loadModel(const std::string& path, const LoadOptions& options = {}, const Progress& progress = {});

/// The same for bytes at hand. `path` is used for messages and as the model's origin.
[[nodiscard]] Model parseModel(std::string bytes, const std::string& path, const LoadOptions& options = {},
                               const Progress& progress = {});

/// A label for each meta graph of a SavedModel, or each graph of an events file; none for other files.
/// The open one is at `model.origin.metaIndex`.
[[nodiscard]] std::vector<std::string> graphChoices(const Model& model);

/// `graphdef`, `metagraph`, `savedmodel` or `events`.
[[nodiscard]] std::string containerKey(Container container);
/// For people: "text GraphDef, gzipped".
[[nodiscard]] std::string describeFormat(FileFormat format);
} // namespace graft
