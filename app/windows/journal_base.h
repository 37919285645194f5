#pragma once
#include "app/windows/file_state.h"
#include "model/base/progress.h"

#include <QDir>

namespace graft {
// A journal's base is its own copy of the model that its history starts from.

/// The base's graph alone, which is all that the first release kept.
constexpr auto journalBaseName = "base";

/// Makes the base, unless there is a sound one: from the source's files while those are unchanged, and else from
/// `opened`. Throws an Error.
void keepBase(const QDir& journal, const FileState& source, const Model& opened, const Progress& progress);

/// The base with its companion files, as it was made. Nothing if none was made whole.
[[nodiscard]] std::optional<FileState> findBase(const QDir& journal);
} // namespace graft
