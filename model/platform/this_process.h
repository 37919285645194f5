#pragma once
#include <string>

namespace graft {
/// The path of one of Graft's helper programs: beside the running program in a build, or else where it is installed.
[[nodiscard]] std::string findHelper(std::string_view name);

/// The Python of the conda environment that Graft is installed in. Empty if there is none.
[[nodiscard]] std::string pythonOfOwnEnvironment();

/// Lets the calling thread give way to the program's others, for good.
void lowerThreadPriority();
} // namespace graft
