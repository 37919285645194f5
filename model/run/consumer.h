#pragma once

#include "model/run/session.h"

namespace graft {
/// Where a model is to run.
struct Host {
    /// Null for TensorFlow.
    const Runtime* consumer = nullptr;
    /// The file that the consumer loads. If it is empty, one is written of the model as it is, not adapted.
    std::string file = {};
};

/// `name` is as loadInTensorFlow takes it. Values are laid out as in TensorFlow. Throws a RunFailure, as where the Lite
/// converter refuses the model.
[[nodiscard]] std::unique_ptr<LoadedModel> loadIn(const Host& host, RunTask& task, const Program& program,
                                                  std::string name);

/// A value as a consumer's child takes it.
[[nodiscard]] QJsonObject packedForConsumer(RunTask& task, const ValuePtr& value);

/// A stand-in for a `.tflite` or an `.onnx` file, which has only its inputs and outputs.
[[nodiscard]] Model endsOfFile(RunTask& task, const Host& host);
/// Whether the model is such a stand-in.
[[nodiscard]] bool isStandIn(const Model& model);
} // namespace graft
