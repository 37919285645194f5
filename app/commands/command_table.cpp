#include "app/commands/command_table.h"

namespace graft {
std::vector<Command> allCommands()
{
    return {
        infoCommand(), selectCommand(), walkCommand(), dependsCommand(), tensorsCommand(), editCommand(),
    };
}
} // namespace graft
