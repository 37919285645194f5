#pragma once
#include "model/base/progress.h"
#include "model/graph/model.h"
#include "model/onnx/net.h"

namespace graft::onnx {
constexpr int firstOpset = 13;
constexpr int defaultOpset = 17;

/// An input or an output of the file.
struct Terminal {
    std::string name;
    Wire wire;
    /// For each axis, its size, or else a name that may be empty.
    std::vector<std::variant<std::int64_t, std::string>> sizes;
};

struct LoweredModel {
    std::unique_ptr<Net> net;
    std::vector<Terminal> inputs = {};
    std::vector<Terminal> outputs = {};
    /// By wire: whether an output needs it.
    std::vector<bool> isNeeded = {};
    /// The ops that an output needs, and that cannot be written.
    std::vector<Failure> failures = {};
    /// Sentences on what the user may not expect.
    Words notes = {};
};

/// For a model that is frozen, has its calls inlined, and has no `computationErrors`.
[[nodiscard]] LoweredModel lowerModel(const Model& given, int opset, const Progress& progress = {});
} // namespace graft::onnx
