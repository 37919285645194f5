#pragma once
#include <string>

namespace graft::test {
/// A TensorFlow.js model with one fused dense layer, whose weights are in `a.bin` and `b.bin`.
[[nodiscard]] std::string tfjsSampleJson();
/// Those two files, joined.
[[nodiscard]] std::string tfjsSampleWeights();
} // namespace graft::test
