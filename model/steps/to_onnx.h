#pragma once
#include "model/base/words.h"
#include "model/onnx/lower_model.h"

namespace graft {
struct OnnxFile {
    std::string bytes;
    /// Sentences on what the user may not expect.
    Words notes;
};

/// Adapts a copy of the model, and lowers that. `signature` is empty for the default one. Throws a Refusal that names
/// what cannot be written, and a UsageError for an opset that Graft does not write.
[[nodiscard]] OnnxFile toOnnx(const Model& model, int opset = onnx::defaultOpset, const std::string& signature = {},
                              const Progress& progress = {});
} // namespace graft
