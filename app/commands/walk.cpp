#include "app/commands/walk.h"

#include "model/base/error.h"
#include "model/walk/query.h"

namespace graft {
namespace {
int printWalk(const Arguments& arguments, Console console)
{
    if (!arguments.has("--from") && !arguments.has("--to"))
        throw UsageError("a walk needs a seed: give --from or --to");
    const Model model = openFile(arguments, console);
    const Graph& graph = model.graph(chosenFunction(model, arguments));
    for (const OpId id : runWalk(graph, parseWalk(graph, arguments)).ids())
        if (graph.op(id).kind == OpKind::Node)
            console.out << opName(graph, id) << '\n';
    return exitDone;
}
} // namespace

Command walkCommand()
{
    return {{"walk", "The ops that depend on the seeds, or that the seeds need.",
             "walk model.pb --to logits --stop preprocess/output", withFile(walkParameters())},
            printWalk};
}
} // namespace graft
