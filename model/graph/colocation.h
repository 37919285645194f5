#pragma once
#include "model/graph/op.h"

#include <functional>

namespace graft {
/// The names in the op's `_class` attr, without their `loc:@`.
[[nodiscard]] std::vector<std::string> colocatedWith(const Op& op);

/// The op's attrs with new names in `_class`, or nothing if none changes. An empty name is dropped.
[[nodiscard]] std::optional<Attrs> mapColocation(const Op& op,
                                                 const std::function<std::string(const std::string&)>& newName);
} // namespace graft
