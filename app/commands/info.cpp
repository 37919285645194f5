#include "app/commands/info.h"

#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/messages.h"
#include "model/shapes/costs.h"
#include "model/state/method_list.h"

#include <QJsonArray>

namespace graft {
namespace {
Shape shapeOfEnd(const End& end, const Shapes& shapes)
{
    return end.declaredShape ? end.declaredShape : shapes.of(end.tensor);
}

QJsonArray endsJson(const Graph& graph, const Shapes& shapes, const std::vector<End>& ends)
{
    QJsonArray array;
    for (const End& end : ends) {
        QJsonObject object{{"tensor", toQt(tensorName(graph, end.tensor))},
                           {"dtype", dtypeJson(graph.dtype(end.tensor))},
                           {"shape", shapeJson(shapeOfEnd(end, shapes))}};
        if (!end.key.empty())
            object["key"] = toQt(end.key);
        array.append(object);
    }
    return array;
}

QJsonArray methodsJson(const Model& model)
{
    const auto specsJson = [](const std::vector<TensorSpec>& specs) {
        QJsonArray array;
        for (const auto& [name, dtype, shape] : specs)
            array.append(QJsonObject{{"key", toQt(name)}, {"dtype", dtypeJson(dtype)}, {"shape", shapeJson(shape)}});
        return array;
    };
    QJsonArray methods;
    for (const TracedMethod& method : tracedMethodsOf(model))
        methods.append(QJsonObject{
            {"name", toQt(method.path)}, {"inputs", specsJson(method.inputs)}, {"outputs", specsJson(method.outputs)}});
    return methods;
}

QJsonObject infoJson(const Model& model, const std::string& function)
{
    const Graph& graph = model.graph(function);
    const Ends ends = endsOf(model, function);
    const Shapes shapes = shapesOf(model, function);
    const Cost cost = graphCost(model, function, costsOf(model, function, shapes));
    QJsonArray lowerBounds;
    QJsonObject info{
        {"format", toQt(model.origin.format.type->key)},
        {"encoding", model.origin.format.encoding == Encoding::Text ? "text" : "binary"},
        {"gzipped", model.origin.format.gzipped},
        {"nodes", static_cast<qint64>(graph.nodes().size())},
        {"functions", static_cast<qint64>(model.library.functions().size())},
        {"ops", jsonList(reachOf(model, graph).opTypes)},
        {"inputs", endsJson(graph, shapes, ends.inputs)},
        {"outputs", endsJson(graph, shapes, ends.outputs)},
        {"signatures", jsonList(signatureKeys(model))},
        {"methods", methodsJson(model)},
    };
    for (const auto& [key, figure] : {std::pair("parameters", cost.parameters), std::pair("bytes", cost.bytes),
                                      std::pair("multiply_adds", cost.multiplyAdds)}) {
        info[key] = static_cast<qint64>(figure.value);
        if (figure.restsOnUnknown)
            lowerBounds.append(key);
    }
    info["lower_bounds"] = lowerBounds;
    return info;
}

void printInfo(const Model& model, const std::string& function, Output out)
{
    const Graph& graph = model.graph(function);
    const Shapes shapes = shapesOf(model, function);
    out << model.origin.path << ": " << describeFormat(model.origin.format) << ", producer version " << model.producer()
        << '\n'
        << counted(std::ssize(graph.nodes()), "op") << ", "
        << counted(std::ssize(model.library.functions()), "function") << '\n';
    const Cost cost = graphCost(model, function, costsOf(model, function, shapes));
    if (const std::string key = servingSignatureKey(model); function.empty() && !key.empty())
        out << "\nTotals of the signature " << key << ':';
    out << "\nParameters: " << figureText(cost.parameters) << "\nBytes: " << figureText(cost.bytes)
        << "\nMultiply-adds: " << figureText(cost.multiplyAdds) << '\n';
    if (cost.multiplyAdds.restsOnUnknown)
        out << "  with each unknown dimension, and each loop's number of rounds, taken as 1\n";
    if (const auto keys = signatureKeys(model); !keys.empty())
        out << "\nSignatures: " << join(keys, ", ") << '\n';
    else if (const std::vector<TracedMethod> methods = tracedMethodsOf(model); !methods.empty())
        out << "\nNo signature. serve-method makes one of a traced method: "
            << join(methods, ", ", [](const TracedMethod& method) { return method.path; }) << '\n';
    const Ends ends = endsOf(model, function);
    for (const auto& [title, list] : {std::pair("Inputs", &ends.inputs), std::pair("Outputs", &ends.outputs)}) {
        out << '\n' << title << ":\n";
        for (const End& end : *list)
            out << "  " << tensorName(graph, end.tensor) << "  " << dtypeName(graph.dtype(end.tensor)) << ' '
                << shapeText(shapeOfEnd(end, shapes)) << (end.key.empty() ? "" : "  as " + end.key) << '\n';
    }
    out << "\nOp types:\n";
    for (const auto& [type, count] : opTypeCounts(graph))
        out << "  " << type << "  " << count << '\n';
}

int runInfo(const Arguments& arguments, Console console)
{
    const Model model = openFile(arguments, console);
    const std::string function = chosenFunction(model, arguments);
    if (arguments.has("--json"))
        printJson(infoJson(model, function), console);
    else if (arguments.has("--nodes"))
        console.out.verbatim() << nodeListing(model, function);
    else if (arguments.has("--op-list"))
        console.out.verbatim() << printText(strippedOpList(model));
    else
        printInfo(model, function, console.out);
    return exitDone;
}
} // namespace

Command infoCommand()
{
    return {{"info", "What the file is, its inputs and outputs, and its ops.", "info model.pb --json",
             withFile({{"--json", Arity::Flag, "Print JSON."},
                       {"--nodes", Arity::Flag, "Print the versions, then one line for each op."},
                       {"--op-list", Arity::Flag, "Print an OpList of the op types that it uses."}})},
            runInfo};
}
} // namespace graft
