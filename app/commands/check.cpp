#include "app/commands/check.h"

#include "model/base/text.h"
#include "model/check/check.h"
#include "model/ops/op_list_file.h"
#include "model/steps/check_for.h"

#include <QJsonArray>

#include <algorithm>

namespace graft {
namespace {
const char* severityWord(const Problem& problem)
{
    return problem.severity == Severity::Error ? "error" : "warning";
}

QJsonObject problemJson(const Model& model, const Problem& problem)
{
    const std::string op = problem.op == noOp ? "" : model.graph(problem.function).op(problem.op).name;
    QJsonObject object{{"severity", severityWord(problem)},
                       {"op", toQt(op)},
                       {"function", toQt(problem.function)},
                       {"message", toQt(problem.message)}};
    if (problem.fix) {
        QJsonArray steps;
        for (const Words& step : problem.fix->steps)
            steps.append(toQt(joinWords(step)));
        object["fix"] = steps;
    }
    return object;
}

void printProblem(const Problem& problem, Output out)
{
    out << severityWord(problem) << ": "
        << (problem.function.empty() ? "" : cat("in function ", problem.function, ": ")) << problem.message << '\n';
    if (problem.fix)
        for (const Words& step : problem.fix->steps)
            out << "  fix: " << joinWords(step) << '\n';
}

int runCheck(const Arguments& arguments, Console console)
{
    if (arguments.has("--for") && arguments.has("--against"))
        throw UsageError("give either --for or --against");
    const Target* target = arguments.has("--for") ? &targetNamed(arguments.one("--for")) : nullptr;
    const Model model = openFile(arguments, console);
    Problems problems = target                       ? checkFor(model, *target)
                        : arguments.has("--against") ? checkAgainst(model, readOpList(arguments.one("--against")))
                                                     : checkModel(model);
    if (const std::string function = chosenFunction(model, arguments); !function.empty()) {
        static_cast<void>(model.graph(function)); // Refuses an unknown name.
        std::erase_if(problems, [&](const Problem& problem) { return problem.function != function; });
    }
    const auto errors = std::ranges::count(problems, Severity::Error, &Problem::severity);
    if (arguments.has("--json")) {
        QJsonArray array;
        for (const Problem& problem : problems)
            array.append(problemJson(model, problem));
        printJson({{"problems", array}}, console);
    } else {
        for (const Problem& problem : problems)
            printProblem(problem, console.out);
        console.out << counted(errors, "error") << ", " << counted(std::ssize(problems) - errors, "warning") << '\n';
    }
    return errors > 0 ? exitNo : exitDone;
}
} // namespace

Command checkCommand()
{
    return {
        {"check", "What TensorFlow would refuse, and what looks wrong.", "check model.pb --for tflite",
         withFile(
             {{"--json", Arity::Flag, "Print JSON."},
              {"--for", Arity::Optional, "Also what this would refuse or get wrong: " + targetKeys() + '.', "TARGET"},
              {"--against", Arity::Optional, "Also what the runtime with this OpList would refuse.", "OPLIST"}})},
        runCheck};
}
} // namespace graft
