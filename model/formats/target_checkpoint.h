#pragma once
#include "model/formats/format.h"

// What the formats with a checkpoint ask about the one that is at the place where they save.

namespace graft {
/// Whether a checkpoint lies at that prefix which this model neither opened nor saved.
[[nodiscard]] bool holdsOtherCheckpoint(const Model& model, const std::string& prefix);

/// Whether the values have any that is a variable's or a table's, and that can be read.
[[nodiscard]] bool holdsAnyValue(const StoredValues* values);

/// Warns of a checkpoint that was incomplete on opening. Objects to writing over another's values, if this model has
/// variables and no value for any.
void planCheckpoint(Saving& saving, const std::string& prefix);
} // namespace graft
