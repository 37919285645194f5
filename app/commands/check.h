#pragma once
#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command checkCommand();
} // namespace graft
