#pragma once
#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command convertCommand();
} // namespace graft
