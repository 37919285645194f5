#pragma once
#include "model/eval/array.h"
#include "model/shapes/shapes.h"

namespace graft {
/// An input or an attr of one op in which the batch size is written.
struct BatchHolder {
    enum class Kind : std::uint8_t {
        /// A list of sizes, in which -1 stands for whatever fits.
        OpenSizes,
        /// A list of sizes that must all be given.
        Sizes,
        /// A constant with a row for each example.
        Rows,
        /// The attr `shape`.
        ShapeAttr,
        /// The end of a StridedSlice that takes all examples.
        SliceEnd,
    };

    Kind kind = Kind::OpenSizes;
    std::string function;
    OpId op = noOp;
    int slot = 0;
    /// Which of the sizes, or which axis of the constant, and how many times the batch size that is.
    int axis = 0;
    std::int64_t factor = 1;
    /// Of a list. The others may be unknown if a Pack makes it.
    Dims sizes = {};
    /// Of a constant: one of its rows.
    std::optional<Array> row = {};
    /// A tensor that has the batch size when the model runs, the axis where, and how many times.
    Tensor example = {};
    int exampleAxis = 0;
    std::int64_t exampleFactor = 1;
};

/// A size that no model has by chance. The inputs of a probe have it.
constexpr std::int64_t probeBatch = 10'007;

/// The holders that show where shapes differ between a model and its probe, in the graphs that the top level runs.
/// Those behind a shape conflict show only once that is mended. Throws a Refusal for a constant whose rows differ,
/// and where examples might get mixed.
[[nodiscard]] std::vector<BatchHolder> findBatchHolders(const Model& model, const Shapes& shapes, const Shapes& probed,
                                                        std::span<const BatchHolder> mended);

/// Whether the input is a list of sizes, whose length has nothing to do with the batch.
[[nodiscard]] bool holdsSizes(const Graph& graph, OpId placeholder);
} // namespace graft
