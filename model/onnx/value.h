#pragma once
#include "model/eval/packed_weights.h"
#include "model/onnx/net.h"

// A TensorFlow tensor is held in whichever layout its producer found best. Transposing it, and adding or dropping axes
// of size 1, only change the note of that layout. Nodes are added when a reader needs it in another.

namespace graft::onnx {
/// For each stored axis: the tensor's axis that it holds, or `spareAxis`. Axes of size 1 may be left out.
using Layout = Dims;
constexpr std::int64_t spareAxis = -1;

struct Recurrence;

/// What stands for one TensorFlow tensor. The wire's integers may be wider than the tensor's.
struct Value {
    Value() = default;

    // NOLINTNEXTLINE(google-explicit-constructor): most lowerings end with a wire in TensorFlow's own layout.
    Value(Wire wire, std::optional<Layout> layout = {}) : wire(wire), layout(std::move(layout)) {}

    [[nodiscard]] static Value of(Array constant);

    /// Throws Unwritable if it is not known.
    [[nodiscard]] int rank() const;

    [[nodiscard]] DType type() const { return constant ? constant->dtype() : wire.type; }

    [[nodiscard]] bool isUnit(std::int64_t axis) const { return axis == spareAxis || (*shape)[axis] == 1; }

    /// The layout, spelt out.
    [[nodiscard]] Layout storedAxes() const;

    [[nodiscard]] bool isList() const { return wire.isList || isStackedList; }

    /// Empty for a constant.
    Wire wire;
    /// Nothing for TensorFlow's own.
    std::optional<Layout> layout;
    Shape shape;
    std::optional<Array> constant;
    /// How that constant is to be stored.
    bool isPackedAsHalf = false;
    std::optional<PackedBytes> packedBytes;
    bool isZeros = false;
    /// It is a list, held as one tensor with a row for each item.
    bool isStackedList = false;
    /// For the handle of a TensorArray.
    bool mayGrow = false;
    /// The wire is `unreversed`, backwards along that stored axis.
    Wire unreversed;
    std::int64_t reversedAxis = 0;
    /// The layer of which the wire is a result.
    std::shared_ptr<const Recurrence> recurrence;
};

/// One for each port.
struct Values : std::vector<Value> {
    using std::vector<Value>::vector;

    // NOLINTBEGIN(google-explicit-constructor): most ops have one result.
    Values(Value only) { push_back(std::move(only)); }

    Values(Wire only) { emplace_back(only); }

    Values(const Wires& wires) : std::vector<Value>(wires.begin(), wires.end()) {}

    // NOLINTEND(google-explicit-constructor)
};

[[nodiscard]] Layout plainLayout(int rank);
/// The batch, then the last axis, then the others.
[[nodiscard]] Layout channelsFirst(int rank);

/// The value in that layout. If it `broadcasts`, axes of size 1 at the start may be left out.
[[nodiscard]] Wire arranged(Net& net, const Value& value, const Layout& wanted, bool broadcasts = false);
/// In TensorFlow's own layout. It needs no rank.
[[nodiscard]] Wire plain(Net& net, const Value& value);
/// The same tensor with other numbers for its axes: `axes` has the old number of each, or `spareAxis` for a new one of
/// size 1. Those that it lacks must be of size 1.
[[nodiscard]] Value withAxes(const Value& value, const Dims& axes);

/// A wire with all axes of a value, in an order that costs nothing if there is one.
struct Laid {
    Laid(Net& net, const Value& value);

    /// Where that axis of the tensor is stored. It may count from the end.
    [[nodiscard]] std::int64_t at(std::int64_t axis) const;
    /// One number for each stored axis, from one for each of the tensor's.
    [[nodiscard]] Dims stored(const Dims& numbers, std::int64_t ofSpare) const;

    /// A result with the same axes.
    [[nodiscard]] Value with(Wire result) const { return {result, layout}; }

    Wire wire;
    std::optional<Layout> layout;
    int rank = -1;
};

/// For operands that all have the result's rank: the layout that serves best. It has `needed` unless that is spare.
[[nodiscard]] Layout commonLayout(const Values& operands, std::int64_t needed = spareAxis);
} // namespace graft::onnx
