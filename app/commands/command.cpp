#include "app/commands/command.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/load.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace graft {
std::vector<Parameter> withFile(std::vector<Parameter> own)
{
    own.insert(own.begin(), {"FILE", Arity::One, "A GraphDef, a MetaGraphDef, a SavedModel or an events file."});
    own.push_back({"--tags", Arity::Optional, "Choose the meta graph with these tags.", "a,b"});
    own.push_back({"--graph", Arity::Optional, "Choose the Nth graph of an events file or SavedModel, from 1.", "N"});
    own.push_back({"--function", Arity::Optional, "Work in this function's body.", "NAME"});
    return own;
}

LoadOptions loadOptions(const Arguments& arguments)
{
    LoadOptions options{arguments.has("--tags") ? split(arguments.one("--tags"), ',') : Words()};
    if (arguments.has("--graph")) {
        const int number = parseNumber<int>(arguments.one("--graph")).value_or(0);
        if (number < 1)
            throw UsageError("--graph takes a number from 1");
        options.choice = number - 1;
    }
    return options;
}

Model openFile(const Arguments& arguments)
{
    return loadModel(arguments.one("FILE"), loadOptions(arguments));
}

void printJson(const QJsonObject& object, Console console)
{
    console.out << QJsonDocument(object).toJson().toStdString();
}

QJsonValue shapeJson(const Shape& shape)
{
    if (!shape)
        return QJsonValue::Null;
    QJsonArray dims;
    for (const std::int64_t dim : *shape)
        dims.append(static_cast<qint64>(dim));
    return dims;
}

QJsonValue dtypeJson(DType type)
{
    return type == tf::DT_INVALID ? QJsonValue(QJsonValue::Null) : toQt(dtypeName(type));
}
} // namespace graft
