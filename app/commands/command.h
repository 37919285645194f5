#pragma once
#include "app/commands/console.h"
#include "model/base/syntax.h"
#include "model/base/words.h"
#include "model/formats/load.h"
#include "model/graph/model.h"

#include <QJsonObject>

#include <ostream>

namespace graft {
constexpr int exitDone = 0;
constexpr int exitNo = 1;
constexpr int exitFailed = 2;

struct Command {
    Syntax syntax;
    /// Returns the exit status. An Error that it throws is printed.
    int (*run)(const Arguments& arguments, Console console);
    std::string moreHelp = {};
};

/// FILE, then the command's own parameters, then those that choose a model, a graph and a function in it.
[[nodiscard]] std::vector<Parameter> withFile(std::vector<Parameter> own);
/// What `--tags`, `--graph` and `--member` ask for.
[[nodiscard]] LoadOptions loadOptions(const Arguments& arguments);
/// Reads the file that a parameter names, with those options. Says which model it took from a folder or an archive.
[[nodiscard]] Model openFile(const Arguments& arguments, Console console, const std::string& parameter = "FILE");

/// What `--function` means in the model. Empty for the top level.
[[nodiscard]] std::string chosenFunction(const Model& model, const Arguments& arguments);

/// Says what a save that has been written left out, replaced or took along.
void printOutcome(const Saving& saving, Console console);

void printJson(const QJsonObject& object, Console console);
/// Null for an unknown rank.
[[nodiscard]] QJsonValue shapeJson(const Shape& shape);
[[nodiscard]] QJsonValue dtypeJson(DType type);
} // namespace graft
