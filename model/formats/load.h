#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
struct LoadOptions {
    /// Chooses a SavedModel's meta graph. Default: the one tagged `serve`, else the first.
    std::vector<std::string> tags;
    /// An index into Origin::choices, which wins over the tags. Default for an events file: the last graph.
    std::optional<int> choice = {};
    /// One of Holder::members, or empty for the default. It is ignored where the path is itself a model.
    std::string member = {};
};

/// The file that holds the graph at a path, which may be the folder of a SavedModel or a TensorFlow.js model. It need
/// not exist.
[[nodiscard]] std::string graphFileAt(const std::string& path);
/// Reads a file, a SavedModel folder, an archive or a folder of models, recognised by content. Throws a FileError
/// that names it and the cause.
[[nodiscard]] Model loadModel(const std::string& path, const LoadOptions& options = {}, const Progress& progress = {});
/// The same for a caller that has already used findModel.
[[nodiscard]] Model loadFoundModel(const Holder& found, const LoadOptions& options, const Progress& progress = {});

/// The same for bytes at hand. `path` is used for messages and as the model's origin.
[[nodiscard]] Model parseModel(std::string_view bytes, const std::string& path, const LoadOptions& options = {},
                               const Progress& progress = {});

/// Gives a parsed model the checkpoint and the files that lie with its origin's path now. loadModel does this itself.
void holdCompanions(Model& model, const Progress& progress = {});

/// Differs whenever the graph's file or its checkpoint has changed on disk. It reads neither.
[[nodiscard]] std::string contentStamp(const std::string& path);
} // namespace graft
