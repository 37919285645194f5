#include "app/commands/tensors.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"

namespace graft {
namespace {
int runTensors(const Arguments& arguments, Console console)
{
    const Model model = openFile(arguments, console);
    const Graph& graph = model.graph(chosenFunction(model, arguments));
    const Shapes shapes = shapesOf(model, chosenFunction(model, arguments));
    const bool asJson = arguments.has("--json");
    std::map<QString, Tensor> sorted; // A QJsonObject fills in linear time only in the order of its keys.
    for (const OpId id : graph.ops()) {
        for (int port = 0, count = graph.op(id).kind == OpKind::Missing ? 0 : graph.portCount(id); port < count;
             ++port) {
            const Tensor tensor{id, port};
            if (asJson)
                sorted.emplace(toQt(tensorName(graph, tensor)), tensor);
            else
                console.out << tensorName(graph, tensor) << ' ' << dtypeName(graph.dtype(tensor)) << ' '
                            << shapeText(shapes.of(tensor)) << '\n';
        }
    }
    QJsonObject tensors;
    for (const auto& [name, tensor] : sorted)
        tensors.insert(name,
                       QJsonObject{{"dtype", dtypeJson(graph.dtype(tensor))}, {"shape", shapeJson(shapes.of(tensor))}});
    if (asJson)
        printJson(tensors, console);
    return exitDone;
}
} // namespace

Command tensorsCommand()
{
    return {{"tensors", "The dtype and shape of every tensor.", "tensors model.pb --json",
             withFile({{"--json", Arity::Flag, "Print JSON."}})},
            runTensors};
}
} // namespace graft
