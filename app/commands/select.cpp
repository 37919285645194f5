#include "app/commands/select.h"

#include "model/base/name_filter.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/state/method_list.h"

#include <algorithm>

namespace graft {
namespace {
void printMatches(const Graph& graph, const NameFilter& pattern, const Arguments& arguments,
                  const std::string& lineStart, Console console)
{
    const Words types = arguments.all("--type");
    const bool tensors = arguments.has("--tensors");
    const auto offer = [&](const std::string& name) {
        if (pattern.matches(name))
            console.out.verbatim() << lineStart << printable(name) << '\n';
    };
    for (const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        const bool isListed = op.kind == OpKind::Node || (tensors && op.kind == OpKind::Argument);
        if (!isListed || (!types.empty() && std::ranges::count(types, op.type) == 0))
            continue;
        if (!tensors)
            offer(opName(graph, id));
        else
            for (int port = 0, count = graph.portCount(id); port < count; ++port)
                offer(tensorName(graph, {id, port}));
    }
}

int runSelect(const Arguments& arguments, Console console)
{
    const NameFilter pattern(arguments.all("REGEX"));
    const Model model = openFile(arguments, console);
    const std::string first = chosenFunction(model, arguments);
    const bool everywhere = arguments.has("--all-functions");
    printMatches(model.graph(first), pattern, arguments, everywhere ? printable(first) + '\t' : "", console);
    std::set<std::string> functions =
        everywhere ? reachOf(model, model.graph(first)).functions : std::set<std::string>();
    if (everywhere && first.empty() && servingSignatureKey(model).empty())
        for (const TracedMethod& method : tracedMethodsOf(model))
            functions.merge(functionsReachedFrom(model, {method.function}));
    for (const std::string& function : functions)
        if (function != first)
            printMatches(model.graph(function), pattern, arguments, printable(function) + '\t', console);
    return exitDone;
}
} // namespace

Command selectCommand()
{
    return {{"select", "The names that a regular expression matches.", "select model.pb '^conv[0-9]/' --type Conv2D",
             withFile({{"REGEX", Arity::OneOrMore, "May match anywhere in a name."},
                       {"--tensors", Arity::Flag, "Match and print tensors, not ops."},
                       {"--type", Arity::Any, "Only ops of this type.", "TYPE"},
                       {"--all-functions", Arity::Flag,
                        "Also in every function that is reached; prints FUNCTION<tab>NAME."}})},
            runSelect};
}
} // namespace graft
