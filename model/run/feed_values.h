#pragma once
#include "model/run/program.h"

namespace graft {
// All of these throw an Error that does not name the input.

/// From a literal, `@x.npy`, `@picture`, or for a string input `@file`, which gives its bytes.
[[nodiscard]] tf::TensorProto valueFromText(const Input& input, const std::string& text);
/// In the input's dtype, if no more than rounding is lost. The shape must fit.
[[nodiscard]] tf::TensorProto valueFittedTo(const Input& input, tf::TensorProto value);

/// The sizes that a random value has: an open one is 1 in the first place, and 32 elsewhere.
[[nodiscard]] Dims randomShapeOf(const Input& input);
/// Floats in [0,1), integers 0 and 1, which fit as indices, and short words. A single bool is false, since it is
/// usually a switch for training. It depends on the seed and the input's name alone.
[[nodiscard]] tf::TensorProto randomValue(const Input& input, std::uint64_t seed);
} // namespace graft
