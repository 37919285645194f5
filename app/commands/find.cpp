#include "app/commands/find.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/pattern/find.h"
#include "model/pattern/forms.h"

#include <QJsonArray>

namespace graft {
namespace {
QJsonObject matchJson(const Graph& graph, const std::string& function, const Pattern& pattern, const Match& match)
{
    QJsonArray ops;
    for (const OpId id : match.ops)
        ops.append(toQt(opName(graph, id)));
    QJsonObject bindings;
    for (std::size_t slot = 0; slot < pattern.names.size(); ++slot)
        if (pattern.names[slot] != "_")
            bindings[toQt(pattern.names[slot])] = toQt(tensorName(graph, match.bindings[slot]));
    return {{"op", toQt(opName(graph, match.result.op))},
            {"function", toQt(function)},
            {"ops", ops},
            {"bindings", bindings}};
}

std::string matchLine(const Graph& graph, const std::string& function, const Pattern& pattern, const Match& match)
{
    std::string line = printable(cat(opName(graph, match.result.op), function.empty() ? "" : " in ", function));
    for (std::size_t slot = 0; slot < pattern.names.size(); ++slot)
        if (pattern.names[slot] != "_")
            line += cat('\t', pattern.names[slot], '=', printable(tensorName(graph, match.bindings[slot])));
    return line;
}

int runFind(const Arguments& arguments, Console console)
{
    const Pattern pattern = readPattern(arguments.one("PATTERN"));
    const Model model = openFile(arguments, console);
    const std::vector<MatchesInGraph> found = findMatches(model, pattern, chosenFunction(model, arguments));
    QJsonArray matches;
    for (const auto& [function, own] : found) {
        for (const Match& match : own) {
            if (arguments.has("--json"))
                matches.append(matchJson(model.graph(function), function, pattern, match));
            else
                console.out.verbatim() << matchLine(model.graph(function), function, pattern, match) << '\n';
        }
    }
    if (arguments.has("--json"))
        printJson({{"matches", matches}}, console);
    if (!found.empty())
        return exitDone;
    const std::string doubt = doubtAbout(model, pattern);
    console.err << "graft: the pattern has no match" << (doubt.empty() ? "" : ": ") << doubt << '\n';
    return exitNo;
}
} // namespace

Command findCommand()
{
    return {{"find", "Every match of a pattern, in functions too. Exits with 1 if there is none.",
             "find model.pb 'Mul(x, Sigmoid(x))'",
             withFile({{"PATTERN", Arity::One, "Such as gelu(x), or Relu(BiasAdd(x, _))."},
                       {"--json", Arity::Flag, "Print JSON, with each match's ops."}})},
            runFind};
}
} // namespace graft
