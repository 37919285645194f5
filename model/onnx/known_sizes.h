#pragma once
#include "model/graph/ends.h"
#include "model/shapes/shapes.h"

namespace graft::onnx {
/// What stands for an open batch size in the sample shapes.
constexpr std::int64_t sampleBatch = 1009;

/// The shapes that lowering goes by. Place says what sample shapes are.
struct KnownSizes {
    KnownSizes(Model given, const std::vector<End>& inputs, const Progress& progress);

    /// An input of unknown rank has the least one that its readers take, unless they take a scalar.
    Model model;
    /// Of those inputs, the ones whose readers would take a higher rank too.
    OpSet narrowed;
    std::shared_ptr<const Shapes> shapes;
    std::shared_ptr<const Shapes> samples;
    /// The sample shapes as ONNX's checker will infer them, from inputs that are declared scalars.
    std::shared_ptr<const Shapes> declared;
};
} // namespace graft::onnx
