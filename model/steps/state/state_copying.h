#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// For each top-level op of a model, its copy in the patch's top level, or noOp.
using CopyOf = std::function<OpId(OpId)>;

/// Gives the copies of a model's variables and mutable tables the content that those have there, under keys of their
/// own. The saver goes, and saving makes one for all. Warns of variables that come without a value.
void copyStoredValues(PatchBuilder& patch, const Model& from, const CopyOf& copyOf);

/// Has the copies of a model's assets fed, from copies of their files, and the copies of its initialisers run.
void copyAssetsAndInitialisers(PatchBuilder& patch, const Model& from, const CopyOf& copyOf);
} // namespace graft
