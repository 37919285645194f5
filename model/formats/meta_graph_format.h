#pragma once
#include "model/formats/format.h"

namespace graft {
/// A `.meta` file, with its checkpoint beside it.
[[nodiscard]] const Format& metaGraphFormat();

/// Takes the message apart, which must lie on an arena.
[[nodiscard]] Model readMetaGraph(const std::shared_ptr<tf::MetaGraphDef>& meta, const Progress& progress);
/// Like graphDefOf, it borrows from the model.
[[nodiscard]] std::shared_ptr<tf::MetaGraphDef> metaGraphOf(const Model& model);
} // namespace graft
