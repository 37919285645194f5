#pragma once
#include "model/ops/attrs.h"

namespace graft {
/// Reads what attrText writes, and strings without their quotes. `attrType` is spelt as in an op definition: `int`,
/// `list(type)`. If it is empty, the text decides. Throws UsageError.
[[nodiscard]] tf::AttrValue parseAttr(std::string_view text, std::string_view attrType);

/// The type of what the value holds. Empty for no value, an empty list and a placeholder.
[[nodiscard]] std::string attrTypeOf(const tf::AttrValue& value);
} // namespace graft
