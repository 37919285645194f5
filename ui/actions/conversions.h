#pragma once
#include "ui/dialogs/prompts.h"

// What only TensorFlow can read or write.

namespace graft {
struct ActionContext;

/// `converted` gets the SavedModel's path, if the user wants one and it is written.
void offerKerasConversion(ActionContext& context, const std::string& path, const PathAnswer& converted);
void exportConverted(ActionContext& context, const std::string& path);
/// Asks for a target and a file, and writes an adapted copy there. The open model stays as it is.
void exportForTarget(ActionContext& context);
} // namespace graft
