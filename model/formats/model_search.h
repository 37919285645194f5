#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"

namespace graft {
/// The model that a path stands for. A file and a SavedModel's folder stand for themselves. Any other folder gives, in
/// this order: its highest numbered SavedModel, the `.meta` file of its checkpoint, the newest events file with a graph
/// at any depth, or its only SavedModel. `wanted` chooses another of the members. Throws a FileError that says what
/// the folder holds instead.
[[nodiscard]] Holder findModel(const std::string& path, const std::string& wanted = {}, const Progress& progress = {});

/// Takes the member that is wanted, which for a SavedModel may be its folder; if none is, the first, for that reason.
/// Throws an Error that lists the members.
void takeMember(Holder& holder, const std::string& wanted, const std::string& reason);
} // namespace graft
