#pragma once
#include "model/graph/op.h"

#include <functional>

namespace graft {
/// The names in the op's `_class` attr, without their `loc:@`.
[[nodiscard]] std::vector<std::string> colocatedWith(const Op& op);

/// The op's attrs with each of those names mapped; an empty result drops it. Empty if nothing changes.
[[nodiscard]] std::optional<Attrs> mapColocation(const Op& op,
                                                 const std::function<std::string(const std::string&)>& map);
} // namespace graft
