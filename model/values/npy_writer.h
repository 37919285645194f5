#pragma once
#include "model/base/progress.h"
#include "model/values/elements.h"

namespace graft {
/// Room for the most elements of the widest dtype.
constexpr std::int64_t maxNpyBytes = std::int64_t{1} << 35;

/// The dtype that a `.npy` file holds the elements in: their own, or a wider one where NumPy lacks that.
[[nodiscard]] DType npyTypeFor(DType type);
/// Writes piece by piece, and replaces the file atomically. Strings are padded to the longest with zero bytes.
/// Throws a Refusal if they would then pass maxNpyBytes, or a FileError.
void writeNpy(const std::string& path, const Elements& elements, const Progress& progress = {});
} // namespace graft
