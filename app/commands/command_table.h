#pragma once
#include "app/commands/command.h"

namespace graft {
[[nodiscard]] Command infoCommand();
[[nodiscard]] Command selectCommand();
[[nodiscard]] Command walkCommand();
[[nodiscard]] Command dependsCommand();
[[nodiscard]] Command tensorsCommand();
[[nodiscard]] Command valueCommand();
[[nodiscard]] Command checkCommand();
[[nodiscard]] Command diffCommand();
[[nodiscard]] Command renderCommand();
[[nodiscard]] Command editCommand();
} // namespace graft
