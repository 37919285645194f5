#pragma once
#include "model/base/progress.h"
#include "model/formats/companions.h"
#include "model/graph/model.h"

namespace graft {
/// Whether the path's last part is `saved_model.pb` or `saved_model.pbtxt`.
[[nodiscard]] bool namesSavedModelFile(const std::string& path);
[[nodiscard]] bool isSavedModelFolder(const std::string& folder);

/// Writes a SavedModel folder with the model's values and files, or replaces one. `path` names the folder or the
/// graph's file in it. Files there that are no part of a SavedModel stay. Throws an Error or a filesystem_error, also
/// for an existing folder that is neither empty nor a SavedModel.
void writeSavedModelFolder(const Model& model, const std::string& path, FileFormat format, AfterSaving after,
                           const Progress& progress);

/// What that would destroy or leave out, in whole sentences.
[[nodiscard]] std::vector<std::string> savedModelFolderWarnings(const Model& model, const std::string& path);
} // namespace graft
