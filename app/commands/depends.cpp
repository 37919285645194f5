#include "app/commands/depends.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
int runDepends(const Arguments& arguments, Console console)
{
    const Model model = openFile(arguments, console);
    const Graph& graph = model.graph(chosenFunction(model, arguments));
    const OpId source = resolveOp(graph, arguments.one("OP"));
    const std::vector<OpId> path = shortestPath(graph, source, resolveOps(graph, arguments.all("TARGET")));
    for (const OpId id : path)
        console.out << opName(graph, id) << '\n';
    if (path.empty())
        console.err << "no target needs " << opName(graph, source) << '\n';
    return path.empty() ? exitNo : exitDone;
}
} // namespace

Command dependsCommand()
{
    return {{"depends", "Whether a target needs an op, with a shortest path.", "depends model.pb is_training logits",
             withFile({{"OP", Arity::One, "The op that may be needed."},
                       {"TARGET", Arity::OneOrMore, "The ops that may need it. Control edges count."}})},
            runDepends};
}
} // namespace graft
