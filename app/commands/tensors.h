#pragma once
#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command tensorsCommand();
} // namespace graft
