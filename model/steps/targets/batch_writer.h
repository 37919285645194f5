#pragma once
#include "model/edit/patch_builder.h"
#include "model/steps/targets/batch_holders.h"

namespace graft {
/// Writes the size, or unknownDim, into the holders.
void writeBatchSize(PatchBuilder& patch, std::span<const BatchHolder> holders, std::int64_t size);
} // namespace graft
