#pragma once

#include "ui/widgets/banner.h"

namespace graft {
struct ActionContext;

/// After an edit: if ops that the outputs needed now lead nowhere, fades them, and offers to remove them. The banner
/// keeps this message beside its own.
void offerToRemoveCutOff(ActionContext& context, Tone tone, const QString& message);
} // namespace graft
