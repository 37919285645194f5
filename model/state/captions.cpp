#include "model/state/captions.h"

#include "model/base/text.h"
#include "model/graph/argument_origins.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "model/state/method_list.h"
#include "model/state/serving.h"
#include "model/state/variable_names.h"

#include <algorithm>

namespace graft {
namespace {
using KeysByTensor = std::map<Tensor, SignatureKey>;

/// Follows one signature's tensors down through Identity ops and plain calls.
class KeyTracer {
public:
    KeyTracer(const Model& model, const Ends& ends) : m_model(model), m_ends(ends), m_run(opsBehind(model.top, ends))
    {
        std::vector<std::string> pending;
        const auto countCalls = [&](const Graph& graph, const std::vector<OpId>& ops) {
            for (const OpId id : ops)
                for (const Callee& callee : calleesOf(model, graph.op(id)))
                    if (++m_callCounts[callee.function] == 1)
                        pending.push_back(callee.function);
        };
        countCalls(model.top, m_run.ids());
        while (!pending.empty()) {
            const Graph& body = model.graph(pending.back());
            pending.pop_back();
            countCalls(body, body.nodes());
        }
    }

    [[nodiscard]] bool runs(const std::string& function) const { return m_callCounts.contains(function); }

    [[nodiscard]] KeysByTensor keysIn(const Graph& wanted)
    {
        KeysByTensor keys;
        for (const End& end : m_ends.inputs)
            for (const OpId argument : argumentsReached(end.tensor, wanted))
                keys.try_emplace({argument, 0}, SignatureKey{end.key, true, end.declaredShape});
        for (const End& end : m_ends.outputs)
            if (const OpId result = resultBehind(end.tensor, wanted); result != noOp)
                keys.try_emplace({result, 0}, SignatureKey{end.key, false, end.declaredShape});
        return keys;
    }

private:
    /// Of the function that this op alone runs, or null. Going down through such calls never leads in a circle.
    const FunctionInterface* soleCallee(const Op& op)
    {
        const Function* callee = plainCallee(m_model, op);
        return callee && runs(callee->name()) && m_callCounts.at(callee->name()) == 1 ? &m_interfaces.of(callee->name())
                                                                                      : nullptr;
    }

    std::vector<OpId> argumentsReached(Tensor input, const Graph& wanted)
    {
        std::vector<OpId> arguments;
        std::set<std::pair<const Graph*, Tensor>> seen;
        for (std::vector pending{std::pair(&m_model.top, input)}; !pending.empty();) {
            const auto [graph, tensor] = pending.back();
            pending.pop_back();
            if (!seen.emplace(graph, tensor).second)
                continue;
            if (graph == &wanted) {
                arguments.push_back(tensor.op);
                continue;
            }
            for (const Use& use : graph->uses(tensor)) {
                if (graph == &m_model.top && !m_run.contains(use.op))
                    continue;
                const Op& reader = graph->op(use.op);
                if (reader.has(Trait::PassesInputs))
                    pending.emplace_back(graph, Tensor{use.op, use.slot});
                else if (const FunctionInterface* callee = soleCallee(reader);
                         callee && use.slot < std::ssize(callee->arguments))
                    pending.emplace_back(callee->body, Tensor{callee->arguments[use.slot], 0});
            }
        }
        return arguments;
    }

    OpId resultBehind(Tensor tensor, const Graph& wanted)
    {
        const Graph* graph = &m_model.top;
        // A signature that feeds its own output runs nothing, so its calls were not counted.
        if (!m_run.contains(behindIdentities(*graph, tensor).op))
            return noOp;
        while (true) {
            tensor = behindIdentities(*graph, tensor);
            const FunctionInterface* callee = tensor.isControl() ? nullptr : soleCallee(graph->op(tensor.op));
            if (!callee || tensor.port >= std::ssize(callee->results))
                return noOp;
            const OpId result = callee->results[tensor.port];
            graph = callee->body;
            if (graph == &wanted)
                return result;
            if (result == noOp || graph->op(result).inputs.empty())
                return noOp;
            tensor = graph->op(result).inputs[0];
        }
    }

    const Model& m_model;
    const Ends& m_ends;
    /// The top-level ops that the signature runs.
    OpSet m_run;
    std::map<std::string, int> m_callCounts;
    FunctionInterfaces m_interfaces{m_model.library};
};

/// Its Result, in a graph that has one for it. Else the tensor itself.
Tensor cardOfOutput(const Graph& graph, const End& output)
{
    for (const Use& use : graph.uses(output.tensor))
        if (graph.op(use.op).kind == OpKind::Result && graph.op(use.op).name == output.key)
            return {use.op, 0};
    return output.tensor;
}

/// Without a signature: those of the top level, or of a method's function, by their ops' names.
KeysByTensor namesOfEnds(const Model& model, const std::string& function)
{
    const Graph& graph = model.graph(function);
    KeysByTensor keys;
    for (int results = 0; const OpId id : graph.ops()) {
        const Op& op = graph.op(id);
        if (isDataResult(op))
            keys[{id, 0}] = {function.empty() ? op.name : cat("output_", results++), false, {}};
        else if (function.empty() ? isPlaceholder(op) && !isSaversFileName(model, id)
                                  : op.kind == OpKind::Argument && !standsForVariable(op))
            keys[{id, 0}] = {op.name, true, {}};
    }
    return keys;
}

KeysByTensor signatureKeysIn(const Model& model, const std::string& function)
{
    std::vector<std::string> signatures = signatureKeys(model);
    std::ranges::stable_partition(
        signatures, [first = servingSignatureKey(model)](const std::string& key) { return key == first; });
    if (signatures.empty() && (function.empty() || function == mainMethodFunction(model)))
        return namesOfEnds(model, function);
    KeysByTensor keys;
    for (const std::string& signature : signatures) {
        const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(signature));
        if (function.empty()) {
            for (const auto* side : {&ends.inputs, &ends.outputs})
                for (const End& end : *side)
                    keys.try_emplace(side == &ends.inputs ? end.tensor : cardOfOutput(model.top, end),
                                     SignatureKey{end.key, side == &ends.inputs, end.declaredShape});
        } else if (KeyTracer tracer(model, ends); tracer.runs(function)) {
            return tracer.keysIn(model.graph(function));
        }
    }
    return keys;
}

Weight topLevelWeight(const Model& model, OpId id, const std::map<OpId, std::string>& shownNames)
{
    const Op& op = model.top.op(id);
    const auto shown = shownNames.find(id);
    return {id, shown == shownNames.end() ? op.name : shown->second, op.attr("dtype").type(),
            isResourceVariable(op) ? shapeFromProto(op.attr("shape").shape()) : storedShape(op, 0, model.producer())};
}
} // namespace

const Weight* Captions::weight(OpId op) const
{
    const auto found = weights.find(op);
    return found == weights.end() ? nullptr : &found->second;
}

const SignatureKey* Captions::keyOfEnd(const Graph& graph, OpId op) const
{
    const auto found = keys.find({op, 0});
    return found != keys.end() && (graph.op(op).kind != OpKind::Node || isPlaceholder(graph.op(op))) ? &found->second
                                                                                                     : nullptr;
}

Captions captionsForDrawing(const Model& model, const std::string& function)
{
    Captions captions = captionsOf(model, function);
    captions.layers = findLayers(model, function);
    return captions;
}

Captions captionsOf(const Model& model, std::string_view function)
{
    const Graph& graph = model.graph(function);
    const bool hasObjects = model.meta && model.meta->has_object_graph_def();
    Captions captions{.keys = signatureKeysIn(model, std::string(function))};
    const std::map<OpId, OpId> captured = capturedWeights(model, function);
    auto origins = argumentOrigins(model, function);
    const std::map<OpId, std::string> shownNames =
        hasObjects ? shownVariableNames(model) : std::map<OpId, std::string>();
    std::map<std::string_view, OpId> variablesByName;
    for (const auto& [variable, name] : shownNames) {
        if (function.empty())
            captions.weights[variable] = topLevelWeight(model, variable, shownNames);
        // Layers may share a name, which then tells no variable.
        if (const auto [entry, isNew] = variablesByName.emplace(name, variable); !isNew)
            entry->second = noOp;
    }
    for (auto& [argument, origin] : origins) {
        // A function that only Python calls has its variables from the object graph, by name.
        const auto bound = standsForVariable(graph.op(argument)) ? variablesByName.find(origin) : variablesByName.end();
        const OpId weight = captured.contains(argument)      ? captured.at(argument)
                            : bound != variablesByName.end() ? bound->second
                                                             : noOp;
        if (captions.keys.contains({argument, 0}))
            continue;
        if (weight == noOp)
            captions.origins[argument] = std::move(origin);
        else
            captions.weights[argument] = topLevelWeight(model, weight, shownNames);
    }
    return captions;
}
} // namespace graft
