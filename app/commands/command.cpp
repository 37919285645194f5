#include "app/commands/command.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/load.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace graft {
std::vector<Parameter> withFile(std::vector<Parameter> own)
{
    own.insert(own.begin(),
               {"FILE", Arity::One,
                "A GraphDef, a MetaGraphDef, a SavedModel, an events file, or an archive or a folder with one."});
    own.push_back({"--member", Arity::Optional, "Choose this model of a folder or an archive.", "PATH"});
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
    options.member = arguments.one("--member");
    return options;
}

Model openFile(const Arguments& arguments, Console console, const std::string& parameter)
{
    const LoadOptions options = loadOptions(arguments);
    Model model = loadModel(arguments.one(parameter), options);
    const Holder& holder = model.origin.holder;
    if (holder.member.empty()) {
        if (!options.member.empty())
            console.err << "warning: --member is ignored, because " << holder.path << " is itself a model\n";
        return model;
    }
    std::vector<std::string> others = holder.members;
    std::erase(others, holder.member);
    console.err << holder.path << ": took " << holder.member << (holder.reason.empty() ? "" : ", " + holder.reason)
                << (others.empty() ? "" : cat(" (--member chooses another: ", listSome(others, 3), ')')) << '\n';
    return model;
}

std::string chosenFunction(const Model& model, const Arguments& arguments)
{
    return model.functionMeantBy(arguments.one("--function"));
}

void printOutcome(const Saving& saving, Console console)
{
    for (const Diagnostic& objection : saving.objections)
        console.err << "graft: warning: saved by force: "
                    << Diagnostic{.cause = objection.cause, .details = objection.details} << '\n';
    for (const Diagnostic& warning : saving.warnings)
        console.err << "graft: warning: " << warning << '\n';
    for (const Diagnostic& note : saving.notes)
        console.err << "graft: " << note << '\n';
}

void printJson(const QJsonObject& object, Console console)
{
    console.out.verbatim() << QJsonDocument(object).toJson().toStdString();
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
