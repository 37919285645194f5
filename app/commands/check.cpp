#include "model/check/check.h"

#include "app/commands/command_table.h"
#include "model/base/text.h"

#include <QJsonArray>

#include <algorithm>

namespace graft {
namespace {
int runCheck(const Arguments& arguments, Console console)
{
    const Model model = openFile(arguments);
    const Problems problems = checkModel(model);
    QJsonArray array;
    for (const Problem& problem : problems) {
        const char* severity = problem.severity == Severity::Error ? "error" : "warning";
        const std::string op = problem.op == noOp ? "" : model.graph(problem.function).op(problem.op).name;
        if (arguments.has("--json"))
            array.append(QJsonObject{{"severity", severity},
                                     {"op", toQt(op)},
                                     {"function", toQt(problem.function)},
                                     {"message", toQt(problem.message)}});
        else
            console.out << severity << ": " << problem.message << '\n';
    }
    if (arguments.has("--json"))
        printJson({{"problems", array}}, console);
    return std::ranges::count(problems, Severity::Error, &Problem::severity) > 0 ? exitNo : exitDone;
}
} // namespace

Command checkCommand()
{
    return {{"check", "What TensorFlow would refuse, and what looks wrong.", "check model.pb",
             withFile({{"--json", Arity::Flag, "Print JSON."}})},
            runCheck};
}
} // namespace graft
