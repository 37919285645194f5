#include "app/commands/command_table.h"

#include "app/commands/insight_commands.h"

namespace graft {
std::vector<Command> allCommands()
{
    std::vector<Command> commands{infoCommand(),    selectCommand(), walkCommand(), dependsCommand(),
                                  tensorsCommand(), checkCommand(),  editCommand()};
    std::ranges::move(insightCommands(), std::back_inserter(commands));
    return commands;
}
} // namespace graft
