#pragma once
#include "model/base/progress.h"
#include "model/formats/companions.h"
#include "model/graph/model.h"

namespace graft {
/// Whether a checkpoint lies at that prefix which this model neither opened nor saved.
[[nodiscard]] bool holdsOtherCheckpoint(const Model& model, const std::string& prefix);

/// Writes a MetaGraphDef, and the model's checkpoint beside it. Another model's checkpoint stays, and is a reason to
/// refuse if values were edited. The model's own is never trimmed. Throws an Error.
void writeMetaFile(const Model& model, const std::string& path, FileFormat format, AfterSaving after,
                   const Progress& progress);
} // namespace graft
