#pragma once
#include "model/onnx/scope.h"

namespace graft::onnx {
/// Adds the nodes for one op. It may give fewer values than the op has ports.
using Lowering = std::function<Values(Site&)>;

class LoweringTable : public std::map<std::string, Lowering, std::less<>> {
public:
    /// `types` has spaces between them.
    void add(std::string_view types, const Lowering& lowering);
    /// For an op that is one expression of its inputs, in TensorFlow's layout.
    void add(std::string_view types, const char* expression);
};

/// By TensorFlow's type.
[[nodiscard]] const LoweringTable& allLowerings();
} // namespace graft::onnx
