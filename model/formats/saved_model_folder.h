#pragma once
#include "model/formats/format.h"

namespace graft {
/// Whether the path's last part is `saved_model.pb` or `saved_model.pbtxt`.
[[nodiscard]] bool namesSavedModelFile(const std::string& path);
[[nodiscard]] bool isSavedModelFolder(const std::string& folder);

/// Takes from the model the files that its edits have made stale, and says what goes along, what does not, and what is
/// replaced. Throws an Error for an existing folder that is neither empty nor a SavedModel.
void planSavedModelFolder(Saving& saving);

/// Writes the message with the model's values and files. Files there that are no part of a SavedModel stay.
void writeSavedModelFolder(const Saving& saving, const google::protobuf::Message& message, AfterSaving after,
                           const Progress& progress);
} // namespace graft
