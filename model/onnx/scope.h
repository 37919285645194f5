#pragma once
#include "model/onnx/place.h"
#include "model/onnx/value.h"

namespace graft::onnx {
/// Lowers the ops of one graph into the net's present body, each when its value is first asked for.
class Scope {
public:
    /// `outer` is for a branch or a loop of TensorFlow 1, whose ops are in the same graph. A branch has a `predicate`.
    Scope(Net& net, Place& place, const Progress& progress, Scope* outer = nullptr,
          std::optional<Tensor> predicate = {})
        : net(net)
        , place(place)
        , progress(progress)
        , outer(outer)
        , predicate(predicate)
        , m_body(net.body)
    {
    }

    /// An op that cannot be written gives a node that says so.
    const Value& valueOf(Tensor tensor);
    /// Null unless it has been lowered, here or further out.
    [[nodiscard]] const Value* find(Tensor tensor) const;
    /// What the graph knows of the tensor's shape is added.
    void bind(Tensor tensor, Value value);

    Net& net;
    Place& place;
    const Progress& progress;
    Scope* const outer;
    const std::optional<Tensor> predicate;
    /// What the names of its nodes start with.
    std::string prefix;

private:
    void lower(OpId id);
    [[nodiscard]] Values failed(OpId id, const Values& inputs, std::string reason);

    Body* m_body;
    std::map<Tensor, Value> m_values;
};

/// One op that is being lowered. What cannot be had of it throws Unwritable.
struct Site {
    [[nodiscard]] const Value& operator[](int slot) const { return inputs.at(slot); }

    [[nodiscard]] Wire plain(int slot) const { return onnx::plain(net, inputs.at(slot)); }

    /// As int64.
    [[nodiscard]] Wire indices(int slot) const { return net.cast(plain(slot), tf::DT_INT64); }

    /// The same, with a scalar as a list of one.
    [[nodiscard]] Wire sizes(int slot) const;
    /// Of a constant.
    [[nodiscard]] Dims integers(int slot) const;
    /// The one number of a constant, as an axis of a tensor of that rank, counted from the start.
    [[nodiscard]] int axis(int slot, int rank) const;
    [[nodiscard]] Dims integersOfAttr(std::string_view key) const;
    /// With the inputs in TensorFlow's layout as its operands.
    [[nodiscard]] Wire spell(std::string_view text) const;

    [[nodiscard]] const Shape& resultShape() const { return place.shapeOf({id, 0}); }

    [[nodiscard]] DType resultType() const { return baseType(place.graph.dtype({id, 0})); }

    Scope& scope;
    Net& net;
    Place& place;
    OpId id;
    const Op& op;
    Values inputs;
};

[[nodiscard]] int countedFromStart(std::int64_t axis, int rank);
} // namespace graft::onnx
