#pragma once
#include "model/graph/tensor.h"
#include "model/ops/attrs.h"
#include "model/ops/op_info.h"
#include "model/ops/op_table.h"

#include <algorithm>
#include <initializer_list>

namespace graft {
enum class OpKind : std::uint8_t {
    /// A NodeDef of the file.
    Node,
    /// Stands in for an input that names nothing, so that every edge has two ends. Never saved.
    Missing,
    /// A function's input. Its type is `_Arg`, and attr `T` holds its dtype.
    Argument,
    /// A function's output (type `_Retval`, attr `T`) or control output, with one input. Not found by name.
    Result,
};

struct Op {
    OpKind kind = OpKind::Node;
    std::string name;
    /// Change it with `setType`.
    std::string type;
    std::string device;
    /// Data and control inputs, in stored order.
    std::vector<Tensor> inputs;
    Attrs attrs;
    /// Null for an unknown type.
    OpDefPtr definition;
    /// The node as it was read, for its spelling and for the fields that Graft does not model. Null for a new op.
    std::shared_ptr<const tf::NodeDef> source;
    /// Where the ports of an op in a function cannot be worked out: how consumers spell each one (`out:0`).
    std::vector<std::string> opaqueOutputs;

    OpInfo info = infoOfType(type);

    void setType(std::string newType);

    [[nodiscard]] bool has(Trait trait) const { return info.has(trait); }

    [[nodiscard]] Effect effect() const;

    /// TensorFlow's own view, by which a call runs the op even if no result needs it. An unknown type may be.
    [[nodiscard]] bool isStateful() const { return kind == OpKind::Node && (!definition || definition->is_stateful()); }

    /// For types that one algorithm singles out. What several rely on is a Trait.
    [[nodiscard]] bool is(std::initializer_list<std::string_view> types) const
    {
        return std::ranges::find(types, std::string_view(type)) != types.end();
    }

    /// The attr's value, else its default, else an empty value.
    [[nodiscard]] const tf::AttrValue& attr(std::string_view key) const;
    [[nodiscard]] std::vector<Tensor> dataInputs() const;
    [[nodiscard]] std::vector<OpId> controlInputs() const;
    /// Does nothing if the edge is there already.
    void addControlInput(OpId from);
};

using OpPtr = std::shared_ptr<const Op>;

/// An op with its definition from the built-in table.
[[nodiscard]] Op makeOp(std::string name, std::string type, std::vector<Tensor> inputs = {});
[[nodiscard]] Op makePlaceholder(std::string name, DType type, const Shape& shape);
[[nodiscard]] Op makeConst(std::string name, tf::TensorProto value);
/// A scalar, or with `dims` that many strings.
[[nodiscard]] Op makeStringConst(std::string name, const std::vector<std::string>& strings, const Dims& dims = {});
/// Gives the value of a variable that is passed as a handle.
[[nodiscard]] Op makeVariableRead(std::string name, Tensor handle, DType type);
[[nodiscard]] Op makeIdentity(std::string name, Tensor input, DType type);

/// The types of the ops that stand for a function's arguments, results and control results.
constexpr const char* argumentType = "_Arg";
constexpr const char* dataResultType = "_Retval";
constexpr const char* controlResultType = "_ControlRetval";

[[nodiscard]] inline bool isDataResult(const Op& op)
{
    return op.kind == OpKind::Result && op.type == dataResultType;
}

[[nodiscard]] inline bool isControlResult(const Op& op)
{
    return op.kind == OpKind::Result && op.type == controlResultType;
}

[[nodiscard]] inline bool isConst(const Op& op)
{
    return op.is({"Const"});
}

[[nodiscard]] inline bool isNoOp(const Op& op)
{
    return op.is({"NoOp"});
}

/// A variable that is passed on as a handle, and not as a reference.
[[nodiscard]] inline bool isResourceVariable(const Op& op)
{
    return op.is({"VarHandleOp"});
}

[[nodiscard]] inline bool isEnter(const Op& op)
{
    return op.has(Trait::Enter);
}

[[nodiscard]] inline bool isExit(const Op& op)
{
    return op.has(Trait::Exit);
}

[[nodiscard]] inline bool isMerge(const Op& op)
{
    return op.has(Trait::Merge);
}

[[nodiscard]] inline bool isSwitch(const Op& op)
{
    return op.has(Trait::Switch);
}

[[nodiscard]] inline bool isNextIteration(const Op& op)
{
    return op.has(Trait::NextIteration);
}

[[nodiscard]] inline bool isIdentity(const Op& op)
{
    return op.has(Trait::Identity);
}

[[nodiscard]] inline bool isVariable(const Op& op)
{
    return op.has(Trait::Variable);
}

[[nodiscard]] inline bool isPlaceholder(const Op& op)
{
    return op.has(Trait::Placeholder);
}

/// A variable, or a function's argument that takes a resource.
[[nodiscard]] inline bool standsForVariable(const Op& op)
{
    return isVariable(op) || (op.kind == OpKind::Argument && op.attr("T").type() == tf::DT_RESOURCE);
}

/// A Placeholder, or the end of an input pipeline.
[[nodiscard]] inline bool isDataSource(const Op& op)
{
    return op.has(Trait::DataSource);
}

/// A data source, or a function's argument.
[[nodiscard]] inline bool bringsData(const Op& op)
{
    return isDataSource(op) || op.kind == OpKind::Argument;
}

[[nodiscard]] inline bool isPartitionedCall(const Op& op)
{
    return op.has(Trait::PartitionedCall);
}

[[nodiscard]] inline bool isCommutative(const Op& op)
{
    return op.has(Trait::Commutative) && (op.type != "Add" || op.attr("T").type() != tf::DT_STRING);
}

/// Whether it would compute something else with its inputs in another order.
[[nodiscard]] inline bool dependsOnInputOrder(const Op& op)
{
    return !isCommutative(op) && !isMerge(op) && op.type != "AddN";
}

[[nodiscard]] inline bool isPure(const Op& op)
{
    return op.effect() == Effect::Pure;
}

/// The last graph version in which a Placeholder's `shape {}` meant an unknown rank.
constexpr int lastVersionWithoutScalars = 21;
} // namespace graft
