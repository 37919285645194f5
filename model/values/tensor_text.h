#pragma once
#include "model/values/shape.h"

namespace graft {
/// Reads `false`, `0.5`, `[[1,2],[3,4]]` or `["a","b"]`. Without a dtype it is bool, int32, float32 or string, by the
/// literal. Throws UsageError, also for a number that the dtype cannot hold.
[[nodiscard]] tf::TensorProto parseTensor(std::string_view text, std::optional<DType> dtype = {});

/// One line: `float32[3,3]`, followed by the elements if there are few.
[[nodiscard]] std::string tensorSummary(const tf::TensorProto& tensor);
/// The value as parseTensor reads it. Empty if it has more than `most` elements or they cannot be read.
[[nodiscard]] std::optional<std::string> tensorLiteral(const tf::TensorProto& tensor, std::int64_t most);

/// In double quotes, with `\"`, `\\` and `\xNN` for whatever is not printable ASCII.
[[nodiscard]] std::string quotedString(std::string_view bytes);
} // namespace graft
