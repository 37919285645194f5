#include "model/shapes/shapes.h"

#include "model/proto/containers.pb.h"
#include "model/shapes/call_inference.h"
#include "model/shapes/callers.h"
#include "model/shapes/import_limits.h"

namespace graft {
const Shape& Shapes::of(Tensor tensor) const
{
    static const Shape unknown;
    const bool held = tensor.op >= 0 && tensor.op < std::ssize(m_shapes) && tensor.port >= 0 &&
                      tensor.port < std::ssize(m_shapes[tensor.op]);
    return held ? m_shapes[tensor.op][tensor.port] : unknown;
}

std::span<const CalledBody> Shapes::callsOf(OpId id) const
{
    const auto found = m_calls.find(id);
    return found == m_calls.end() ? std::span<const CalledBody>() : found->second;
}

namespace {
Shapes inferFromDeclarations(std::string_view function, CallInference calls,
                             std::optional<std::span<const OpId>> wanted = {})
{
    const Graph& graph = calls.model().graph(function);
    const InferenceInputs inputs{
        .arguments = function.empty() ? std::vector<Fact>() : declaredArguments(*calls.model().library.find(function)),
        .wanted = wanted};
    return std::move(*inferGraph(graph, inputs, calls).shapes);
}
} // namespace

Shapes declaredShapesOf(const Model& model, std::string_view function, const Progress& progress)
{
    return inferFromDeclarations(function, {model, progress});
}

Shapes shapesWithoutCallRecords(const Model& model, std::string_view function, std::span<const OpId> ops,
                                const Progress& progress)
{
    return inferFromDeclarations(function, {model, progress, false}, ops);
}

bool isImported(const Model& model, std::string_view function)
{
    return function.empty() || (model.meta && model.meta->has_object_graph_def());
}

Shapes importedShapesOf(const Model& model, std::string_view function, const Progress& progress)
{
    const Graph& graph = model.graph(function);
    CallInference calls(model, progress);
    InferenceInputs inputs{.isImport = true};
    if (!function.empty())
        inputs.arguments = importedArguments(*model.library.find(function));
    return std::move(*inferGraph(graph, inputs, calls).shapes);
}

Shapes shapesOf(const Model& model, std::string_view function, const Progress& progress)
{
    const Graph& graph = model.graph(function);
    if (function.empty())
        return declaredShapesOf(model, function, progress);
    CallInference calls(model, progress);
    const Function& callee = *model.library.find(function);
    return std::move(*inferGraph(graph, inputsOfCall(callee, argumentsFromCallers(callee, calls)), calls).shapes);
}

Shapes shapesUpTo(const Model& model, std::span<const OpId> ops, const Progress& progress)
{
    CallInference calls(model, progress);
    return std::move(*inferGraph(model.top, {.wanted = ops}, calls).shapes);
}

Shape storedShape(const Op& op, int port, int producerVersion)
{
    if (isConst(op) && op.attr("value").has_tensor())
        return shapeFromProto(op.attr("value").tensor().tensor_shape());
    if (op.has(Trait::DeclaresShape) && op.attr("shape").has_shape()) {
        const Shape shape = shapeFromProto(op.attr("shape").shape());
        // Old files wrote an unknown rank as a scalar.
        const bool isAmbiguous =
            shape && shape->empty() &&
            (op.type == "Variable" || (op.type == "Placeholder" && producerVersion <= lastVersionWithoutScalars));
        if (shape && !isAmbiguous)
            return shape;
    }
    for (const char* key : {"_output_shapes", "output_shapes"}) {
        const auto& recorded = op.attr(key).list().shape();
        // A dataset's output_shapes describe its elements, not its own output.
        const bool applies = key[0] == '_' || op.type.starts_with("IteratorGetNext");
        if (applies && port < recorded.size())
            return shapeFromProto(recorded[port]);
    }
    return std::nullopt;
}
} // namespace graft
