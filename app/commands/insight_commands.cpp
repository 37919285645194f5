#include "app/commands/insight_commands.h"

namespace graft {
std::vector<Command> insightCommands()
{
    return {};
}
} // namespace graft
