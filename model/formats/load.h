#pragma once
#include "model/formats/format.h"

namespace graft {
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

/// The files on disk that belong to the model at a path, besides its graph, such as its checkpoint and its assets.
[[nodiscard]] Words companionFilesOf(const std::string& path);

/// Differs whenever the graph's file or one of those has changed.
[[nodiscard]] std::string contentStamp(const std::string& path);
} // namespace graft
