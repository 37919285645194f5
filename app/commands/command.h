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

/// FILE, then the command's own parameters, then `--tags` and `--function`.
[[nodiscard]] std::vector<Parameter> withFile(std::vector<Parameter> own);
/// What `--tags` and `--graph` ask for.
[[nodiscard]] LoadOptions loadOptions(const Arguments& arguments);
/// Reads FILE with those options.
[[nodiscard]] Model openFile(const Arguments& arguments);

void printJson(const QJsonObject& object, Console console);
/// Null for an unknown rank.
[[nodiscard]] QJsonValue shapeJson(const Shape& shape);
[[nodiscard]] QJsonValue dtypeJson(DType type);
} // namespace graft
