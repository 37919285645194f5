#pragma once
#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command diffCommand();
} // namespace graft
