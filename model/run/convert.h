#pragma once
#include "model/run/runners.h"

namespace graft {
/// Whether it is a `.keras` archive or an HDF5 file, whatever its name.
[[nodiscard]] bool isKerasFile(const std::string& path);

/// Has Keras export the model for inference. The result's files are the task's, so save it before the task ends.
/// Throws a RunFailure, also for a layer that is not trusted to run.
[[nodiscard]] Model loadKerasFile(RunTask& task, const std::string& path);

struct ConvertOptions {
    /// Empty for the default one.
    std::string signature = {};
    /// If it is given, the file computes in integers, calibrated on the samples in this folder.
    std::string int8Samples = {};
    /// Takes sentences on what the user may not expect.
    Words* notes = nullptr;
    /// For ONNX. Nothing for the default.
    std::optional<int> opset = {};
};

/// Converts the signature, or else the model's outputs, to the runtime's own kind of file in the task's folder, and
/// returns its path. Compressed weights stay small. ONNX needs no Python, but for calibrating.
[[nodiscard]] std::string convertFor(const Runtime& runtime, RunTask& task, const Model& model,
                                     const ConvertOptions& options = {});
} // namespace graft
