#pragma once
#include "model/base/words.h"

#include <iosfwd>

namespace graft {
struct Console {
    /// For results.
    std::ostream& out;
    /// For warnings and errors.
    std::ostream& err;
};

/// Runs a subcommand, and returns the exit status. `words` are those after the program's name.
[[nodiscard]] int runCommandLine(const Words& words, Console console);
} // namespace graft
