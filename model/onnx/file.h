#pragma once
#include "model/onnx/lower_model.h"

namespace graft::onnx {
/// The bytes of the file, for a model without failures. Throws a Refusal if they would pass 2 GiB.
[[nodiscard]] std::string fileOf(const LoweredModel& lowered, const Progress& progress = {});

/// The results of the main graph's nodes, by the TensorFlow tensors that they are named after. After an `@`, a name
/// lists the tensor's axes as they are stored. Throws a FileError if it is no ONNX file.
[[nodiscard]] std::map<std::string, std::string> namedResultsIn(const std::string& bytes);
/// What makes those results outputs too, if it is appended to the file.
[[nodiscard]] std::string moreOutputs(const Words& names);
} // namespace graft::onnx
