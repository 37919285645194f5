#pragma once
#include <string>
#include <string_view>

namespace graft::test {
/// A binary SavedModel of the statements, tagged `serve`.
[[nodiscard]] std::string savedModelBytes(std::string_view statements);
/// A binary Event with a GraphDef of the statements.
[[nodiscard]] std::string graphEvent(std::string_view statements);
/// The same as `tf.summary.trace_export` logs it.
[[nodiscard]] std::string traceEvent(const std::string& tag, std::string_view statements);
} // namespace graft::test
