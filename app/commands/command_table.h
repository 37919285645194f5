#pragma once
#include "app/commands/command.h"

namespace graft {
/// In the order that help lists them.
[[nodiscard]] std::vector<Command> allCommands();
} // namespace graft
