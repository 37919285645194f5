#include "app/commands/diff.h"

#include "model/base/error.h"
#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/diff/diff.h"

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
    QJsonArray renamed;
    for (const OpDifference& op : diff.ops) {
        if (op.function == function)
            names[op.change].append(toQt(op.name));
        if (op.function == function && op.change == Change::Removed && !op.otherName.empty())
            renamed.append(QJsonObject{{"from", toQt(op.name)}, {"to", toQt(op.otherName)}});
        ops.append(QJsonObject{{"op", toQt(op.name)},
                               {"function", toQt(op.function)},
                               {"change", changeWord(op.change)},
                               {"minor", op.isMinor},
                               {"details", jsonList(op.details)}});
    }
    std::vector<std::string> notes = diff.notes;
    notes.insert(notes.end(), diff.shapeNotes.begin(), diff.shapeNotes.end());
    return {{"added", names[Change::Added]},
            {"removed", names[Change::Removed]},
            {"changed", names[Change::Changed]},
            {"renamed", renamed},
            {"ops", ops},
            {"added_functions", jsonList(diff.addedFunctions)},
            {"removed_functions", jsonList(diff.removedFunctions)},
            {"notes", jsonList(notes)}};
}

void printDiff(const ModelDiff& diff, bool listsShapes, Output out)
{
    std::vector<std::string> reshaped;
    for (const OpDifference& op : diff.ops) {
        if (op.isOnlyShapes && !listsShapes) {
            reshaped.push_back(op.name);
            continue;
        }
        if (op.otherName.empty())
            out << changeWord(op.change) << ' ' << op.name;
        else if (op.change == Change::Added)
            out << "renamed " << op.otherName << " -> " << op.name;
        else
            continue;
        out << (op.function.empty() ? "" : " in " + op.function) << '\n';
        for (const std::string& line : op.details)
            out << "    " << line << '\n';
    }
    for (const std::string& name : diff.removedFunctions)
        out << "removed function " << name << '\n';
    for (const std::string& name : diff.addedFunctions)
        out << "added function " << name << '\n';
    for (const std::string& note : diff.notes)
        out << note << '\n';
    if (listsShapes)
        for (const std::string& note : diff.shapeNotes)
            out << note << '\n';
    else if (!reshaped.empty())
        out << "only recorded shapes changed in " << counted(std::ssize(reshaped), "op") << ": "
            << listSome(reshaped, 3) << " (--shapes lists them)\n";
    else if (!diff.shapeNotes.empty())
        out << "the recorded shapes of arguments changed (--shapes lists them)\n";
}

/// Drops what is about anything else. Returns the function's name in `b`.
std::string keepOnlyFunction(ModelDiff& diff, const Model& a, const Model& b, const std::string& name)
{
    auto pair = diff.pairedFunctions.find(name);
    if (pair == diff.pairedFunctions.end())
        pair = std::ranges::find(diff.pairedFunctions, name, [](const auto& each) { return each.second; });
    if (pair == diff.pairedFunctions.end()) {
        std::ignore = std::pair(&a.graph(name), &b.graph(name)); // Refuses a function that either lacks.
        throw Refusal(cat("the function ", name, " of A has other callers than that of B, so they are not compared"));
    }
    const std::string& function = pair->first;
    std::erase_if(diff.ops, [&](const OpDifference& op) { return op.function != function; });
    for (std::vector<std::string>* notes : {&diff.notes, &diff.shapeNotes})
        std::erase_if(*notes,
                      [&](const std::string& note) { return !note.starts_with(cat("function ", function, ':')); });
    diff.addedFunctions.clear();
    diff.removedFunctions.clear();
    return function;
}

int runDiff(const Arguments& arguments, Console console)
{
    const Model a = openFile(arguments, console, "A");
    const Model b = openFile(arguments, console, "B");
    ModelDiff diff = diffModels(a, b);
    const std::string wanted = arguments.one("--function");
    const std::string function = wanted.empty() ? wanted : keepOnlyFunction(diff, a, b, wanted);
    if (!diff.warnings.empty())
        console.err << "warning: " << listSome(diff.warnings, 1) << '\n';
    if (arguments.has("--json"))
        printJson(diffJson(diff, function), console);
    else
        printDiff(diff, arguments.has("--shapes"), console.out);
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
              {"--shapes", Arity::Flag, "Also list each op of which only the recorded shapes changed."},
              {"--member", Arity::Optional, "Choose this model of each folder or archive.", "PATH"},
              {"--tags", Arity::Optional, "Choose the meta graphs with these tags.", "a,b"},
              {"--graph", Arity::Optional, "Choose the Nth graph of each file, from 1.", "N"},
              {"--function", Arity::Optional, "Compare only this function's body, as A or B names it.", "NAME"}}},
            runDiff};
}
} // namespace graft
