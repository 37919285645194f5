#pragma once
#include "app/commands/command.h"

namespace graft {
/// The commands about values and differences.
[[nodiscard]] std::vector<Command> insightCommands();
} // namespace graft
