#pragma once
#include "model/run/runners.h"

namespace graft {
/// Whether it is a `.keras` archive or an HDF5 file, whatever its name.
[[nodiscard]] bool isKerasFile(const std::string& path);

/// Whether the name ends in `.tflite`.
[[nodiscard]] bool isLitePath(const std::string& path);

/// Has Keras export the model for inference. The result's files are the task's, so save it before the task ends.
/// Throws a RunFailure, also for a layer that is not trusted to run.
[[nodiscard]] Model loadKerasFile(RunTask& task, const std::string& path);

struct LiteOptions {
    /// Empty for the default one.
    std::string signature = {};
    /// If it is given, the file computes in integers, calibrated on the samples in this folder.
    std::string int8Samples = {};
    /// Takes a sentence on samples that did not fit.
    Words* notes = nullptr;
};

/// Converts the signature, or else the model's outputs, to a TensorFlow Lite file of built-in ops in the task's folder,
/// and returns its path. Compressed weights stay small.
[[nodiscard]] std::string convertToLite(RunTask& task, const Model& model, const LiteOptions& options = {});
} // namespace graft
