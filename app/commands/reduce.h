#pragma once

#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command reduceCommand();
} // namespace graft
