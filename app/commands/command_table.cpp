#include "app/commands/command_table.h"

namespace graft {
std::vector<Command> allCommands()
{
    return {infoCommand(),  selectCommand(), walkCommand(), dependsCommand(), tensorsCommand(),
            valueCommand(), checkCommand(),  diffCommand(), renderCommand(),  editCommand()};
}
} // namespace graft
