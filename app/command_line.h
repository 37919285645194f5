#pragma once
#include "app/commands/console.h"
#include "model/base/words.h"

namespace graft {
/// Runs a subcommand, and returns the exit status. `words` are those after the program's name.
[[nodiscard]] int runCommandLine(const Words& words, Console console);
} // namespace graft
