#pragma once
#include "model/eval/kernel.h"

namespace graft {
/// A result may have this many elements, or as many as its inputs together.
constexpr std::int64_t mostEvaluatedElements = 1 << 20;

[[nodiscard]] bool hasKernel(const Op& op);
/// The op's outputs, as TensorFlow would compute them but for the rounding of floats. Nothing if there is no kernel, if
/// TensorFlow would fail or its answer is in doubt, or if a result would be too large.
[[nodiscard]] std::optional<Arrays> evaluate(const Op& op, std::span<const Array> inputs,
                                             std::int64_t mostElements = mostEvaluatedElements);
/// For an op that is not in a graph, such as `Mul`. Its attr `T` is the first input's dtype.
[[nodiscard]] std::optional<Array> evaluate(std::string type, std::initializer_list<Array> inputs);

/// Nothing for any other op than a well-formed Const, and for one that repeats an element past that limit.
[[nodiscard]] std::optional<Array> constantValue(const Op& op, std::int64_t mostElements = mostEvaluatedElements);
[[nodiscard]] Array scalarArray(DType type, double number);
} // namespace graft
