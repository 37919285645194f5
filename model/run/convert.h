#pragma once
#include "model/run/python.h"

namespace graft {
/// Whether it is a `.keras` archive or an HDF5 file, whatever its name.
[[nodiscard]] bool isKerasFile(const std::string& path);

/// Whether the name ends in `.tflite`.
[[nodiscard]] bool isLitePath(const std::string& path);

/// Has Keras export the model for inference. The result's files are the task's, so save it before the task ends.
/// Throws a RunFailure, also for a layer that is not trusted to run.
[[nodiscard]] Model loadKerasFile(PythonTask& task, const std::string& path);

/// Writes the signature, or else the likely outputs, as a TensorFlow Lite file of built-in ops. An empty key means the
/// default one. On any failure the path is as it was.
void convertToLite(PythonTask& task, const Model& model, const std::string& signature, const std::string& path);
} // namespace graft
