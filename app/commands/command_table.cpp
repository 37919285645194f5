#include "app/commands/command_table.h"

#include "app/commands/check.h"
#include "app/commands/compare.h"
#include "app/commands/convert.h"
#include "app/commands/depends.h"
#include "app/commands/diff.h"
#include "app/commands/edit.h"
#include "app/commands/find.h"
#include "app/commands/info.h"
#include "app/commands/reduce.h"
#include "app/commands/render.h"
#include "app/commands/run.h"
#include "app/commands/select.h"
#include "app/commands/tensors.h"
#include "app/commands/value.h"
#include "app/commands/walk.h"

namespace graft {
std::vector<Command> allCommands()
{
    return {infoCommand(),    selectCommand(),   findCommand(),    walkCommand(),    dependsCommand(),
            tensorsCommand(), valueCommand(),    checkCommand(),   diffCommand(),    renderCommand(),
            editCommand(),    runModelCommand(), compareCommand(), convertCommand(), reduceCommand()};
}
} // namespace graft
