#pragma once
#include "model/graph/model.h"

namespace graft::test {
/// Like modelFrom, with short forms: an input `[?,3]` is a Placeholder of that shape, an input `<1,2>` an int32 vector
/// (`<1>` has one element), an input `1` an int32 scalar, and an attr `<1,2>` a list of ints.
[[nodiscard]] Model shapedModel(const std::string& statements, std::string_view extra = {});
/// A text FunctionDef from the float `a` to the float `b`, which is the tensor `result` of these text nodes.
[[nodiscard]] std::string functionText(std::string_view name, std::string_view nodes, std::string_view result);
} // namespace graft::test
