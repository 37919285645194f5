#include "app/commands/diff.h"

#include "app/json/json_list.h"
#include "model/base/text.h"
#include "model/diff/diff.h"
#include "model/formats/load.h"

#include <QJsonArray>

namespace graft {
namespace {

const char* changeWord(Change change)
{
    return change == Change::Added ? "added" : change == Change::Removed ? "removed" : "changed";
}

QJsonObject diffJson(const ModelDiff& diff, const std::string& function)
{
    std::map<Change, QJsonArray> names;
    QJsonArray ops;
    for (const OpDifference& op : diff.ops) {
        if (op.function == function)
            names[op.change].append(toQt(op.name));
        ops.append(QJsonObject{{"op", toQt(op.name)},
                               {"function", toQt(op.function)},
                               {"change", changeWord(op.change)},
                               {"minor", op.isMinor},
                               {"details", jsonList(op.details)}});
    }
    return {{"added", names[Change::Added]},
            {"removed", names[Change::Removed]},
            {"changed", names[Change::Changed]},
            {"ops", ops},
            {"added_functions", jsonList(diff.addedFunctions)},
            {"removed_functions", jsonList(diff.removedFunctions)},
            {"notes", jsonList(diff.notes)}};
}

void printDiff(const ModelDiff& diff, std::ostream& out)
{
    for (const OpDifference& op : diff.ops) {
        out << changeWord(op.change) << ' ' << op.name << (op.function.empty() ? "" : " in " + op.function) << '\n';
        for (const std::string& line : op.details)
            out << "    " << line << '\n';
    }
    for (const std::string& name : diff.removedFunctions)
        out << "removed function " << name << '\n';
    for (const std::string& name : diff.addedFunctions)
        out << "added function " << name << '\n';
    for (const std::string& note : diff.notes)
        out << note << '\n';
}

int runDiff(const Arguments& arguments, Console console)
{
    const LoadOptions options = loadOptions(arguments);
    const Model a = loadModel(arguments.one("A"), options);
    const Model b = loadModel(arguments.one("B"), options);
    const std::string function = arguments.one("--function");
    ModelDiff diff = diffModels(a, b);
    if (!function.empty()) {
        std::ignore = std::pair(&a.graph(function), &b.graph(function)); // Refuses a function that either lacks.
        std::erase_if(diff.ops, [&](const OpDifference& op) { return op.function != function; });
        std::erase_if(diff.notes,
                      [&](const std::string& note) { return !note.starts_with(cat("function ", function, ':')); });
        diff.addedFunctions.clear();
        diff.removedFunctions.clear();
    }
    if (!diff.warnings.empty())
        console.err << "warning: " << listSome(diff.warnings, 1) << '\n';
    if (arguments.has("--json"))
        printJson(diffJson(diff, function), console);
    else
        printDiff(diff, console.out);
    return diff.isEmpty() ? exitDone : exitNo;
}
} // namespace

Command diffCommand()
{
    return {{"diff",
             "The ops that were added, removed and changed from A to B.",
             "diff model.pb edited.pb",
             {{"A", Arity::One, "The earlier model."},
              {"B", Arity::One, "The later model."},
              {"--json", Arity::Flag, "Print JSON."},
              {"--tags", Arity::Optional, "Choose the meta graphs with these tags.", "a,b"},
              {"--graph", Arity::Optional, "Choose the Nth graph of each file, from 1.", "N"},
              {"--function", Arity::Optional, "Compare only this function's body.", "NAME"}}},
            runDiff};
}
} // namespace graft
