#pragma once
#include <string>

namespace graft {
/// The helper beside the running program, or in its place under the prefix that the program is installed in.
[[nodiscard]] std::string installedHelper();
} // namespace graft
