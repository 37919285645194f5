#pragma once
#include "model/eval/array.h"
#include "model/graph/graph.h"

namespace graft {
/// A smaller constant is not worth an op that restores it.
constexpr std::int64_t fewestCompressed = 1024;

/// Floats that are stored in a byte each, as `code * step + least`.
struct PackedBytes {
    /// The constant that holds the codes.
    OpId codes = noOp;
    double least = 0;
    double step = 0;
};

/// For a Dequantize of such constants, as `compress` makes it. Nothing for any other op.
[[nodiscard]] std::optional<PackedBytes> packedBytesAt(const Graph& graph, OpId id);

/// Whether it is of wide integers, and one of them does not fit.
[[nodiscard]] bool exceedsInt32(const tf::TensorProto& value);
} // namespace graft
