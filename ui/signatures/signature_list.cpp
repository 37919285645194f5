#include "ui/signatures/signature_list.h"

#include "model/base/text.h"
#include "model/edit/twins.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/values/dtype.h"

namespace graft {
namespace {
std::vector<ListedEnd> listEnds(const Graph& graph, const std::vector<End>& ends)
{
    std::vector<ListedEnd> listed(ends.size());
    std::ranges::transform(ends, listed.begin(), [&](const End& end) {
        return ListedEnd{end.key, cat(dtypeName(graph.dtype(end.tensor)), ' ', shapeText(end.declaredShape)),
                         tensorName(graph, end.tensor)};
    });
    return listed;
}

/// A tensor in a function's body.
struct InnerTensor {
    const Function* function = nullptr;
    Tensor tensor = {};
};

/// The argument that takes the tensor, if a call is all that reads it.
InnerTensor argumentTaking(const Model& model, const Graph& graph, Tensor tensor)
{
    const std::vector<Use> uses = graph.uses(tensor);
    const Function* callee = uses.size() == 1 ? plainCallee(model, graph.op(uses[0].op)) : nullptr;
    const std::vector<OpId> arguments = callee ? callee->body.ops(OpKind::Argument) : std::vector<OpId>();
    return callee && uses[0].slot < std::ssize(arguments) ? InnerTensor{callee, {arguments[uses[0].slot], 0}}
                                                          : InnerTensor();
}

/// What the function returns for the tensor, if a call gives it.
InnerTensor resultGiving(const Model& model, const Graph& graph, Tensor tensor)
{
    const Function* callee = plainCallee(model, graph.op(tensor.op));
    const std::vector<OpId> results = callee ? resultsOf(*callee) : std::vector<OpId>();
    if (tensor.port >= std::ssize(results) || results[tensor.port] == noOp)
        return {};
    const std::vector<Tensor> returned = callee->body.op(results[tensor.port]).dataInputs();
    return returned.empty() ? InnerTensor() : InnerTensor{callee, behindIdentities(callee->body, returned[0])};
}
} // namespace

std::vector<ListedSignature> listSignatures(const Model& model)
{
    std::vector<std::string> keys = signatureKeys(model);
    std::ranges::stable_partition(
        keys, [first = servingSignatureKey(model)](const std::string& key) { return key == first; });
    std::vector<ListedSignature> signatures;
    for (const std::string& key : keys) {
        const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(key));
        signatures.push_back(
            {key, twinsOf(model, key), listEnds(model.top, ends.inputs), listEnds(model.top, ends.outputs)});
    }
    return signatures;
}

OpInModel opBehindEnd(const Model& model, const std::string& tensor, bool isInput)
{
    const auto [name, port] = splitPort(tensor);
    Tensor reached{model.top.find(name), port.value_or(0)};
    std::string function;
    const std::vector<std::string> path = servingPath(model);
    for (std::size_t depth = 0; reached.op != noOp && depth < path.size(); ++depth) {
        const InnerTensor inner = (isInput ? argumentTaking : resultGiving)(model, model.graph(function), reached);
        if (!inner.function)
            break;
        function = inner.function->name();
        reached = inner.tensor;
    }
    return {function, reached.op};
}

std::vector<Words> stepsToRemoveOutput(std::span<const ListedSignature> signatures, const std::string& signature,
                                       const std::string& output)
{
    std::vector<Words> steps;
    for (const ListedSignature& each : signatures) {
        if (each.key != signature && std::ranges::count(each.twins, signature) == 0)
            continue;
        Words& words = steps.emplace_back(Words{"set-signature", each.key});
        for (const ListedEnd& end : each.inputs)
            words.insert(words.end(), {"--input", cat(end.key, '=', end.tensor)});
        for (const ListedEnd& end : each.outputs)
            if (end.key != output)
                words.insert(words.end(), {"--output", cat(end.key, '=', end.tensor)});
    }
    return steps;
}
} // namespace graft
