#pragma once
#include "ui/document/workspace.h"

namespace graft {
/// Opens the form of `set-signature` for that key, filled in with the model's present inputs and outputs.
void askSignature(Workspace& workspace, QWidget* parent, const std::string& key);

/// Opens the form of `add-output`, filled in with what the selection gives and a key that is named after its layer.
/// An empty `signature` means the default one.
void askOutput(Workspace& workspace, QWidget* parent, const std::string& signature = {});
} // namespace graft
