#pragma once
#include "model/graph/op.h"

namespace graft {
/// An op whose attrs ask for more tensors in one argument is treated like one of unknown type.
constexpr int maxPortsPerArgument = 1 << 20;

/// How many tensors an argument of the op's definition stands for. Empty if its attrs do not say.
[[nodiscard]] std::optional<int> argumentSize(const Op& op, const tf::OpDef::ArgDef& argument);

/// Empty for an op of unknown type, or one whose attrs do not say.
[[nodiscard]] std::optional<int> outputCount(const Op& op);
[[nodiscard]] std::optional<int> inputCount(const Op& op);

/// `DT_INVALID` where it is not known, or there is no such port.
[[nodiscard]] DType outputType(const Op& op, int port);
[[nodiscard]] DType inputType(const Op& op, int slot);

/// Where a port lies in the definition: element `index` of `argument`, which is null if that is not known.
struct PortPlace {
    const tf::OpDef::ArgDef* argument = nullptr;
    int index = 0;
};

[[nodiscard]] PortPlace outputPlace(const Op& op, int port);
[[nodiscard]] PortPlace inputPlace(const Op& op, int slot);

/// The definition's name for an input, such as `filter` or `values[2]`, or else its number.
[[nodiscard]] std::string inputName(const Op& op, int slot);
} // namespace graft
