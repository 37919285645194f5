#pragma once
#include <string>

namespace graft {
/// The path of a file in the running program's folder or, failing that, in `otherFolder`, which starts from there.
[[nodiscard]] std::string findBesideProgram(std::string_view name, std::string_view otherFolder);

/// Lets the calling thread give way to the program's others, for good.
void lowerThreadPriority();
} // namespace graft
