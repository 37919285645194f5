#include "ui/signatures/signature_list.h"

#include "model/base/text.h"
#include "model/edit/twins.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/shapes.h"
#include "model/state/method_list.h"
#include "model/values/dtype.h"

namespace graft {
namespace {
/// A longer list would stall the window.
constexpr std::size_t mostEndsWithoutKeys = 500;

std::vector<ListedEnd> listEnds(const Graph& graph, const std::vector<End>& ends)
{
    std::vector<ListedEnd> listed(ends.size());
    std::ranges::transform(ends, listed.begin(), [&](const End& end) {
        return ListedEnd{
            end.key.empty()
                ? nameOf(graph, {end.tensor.op, end.tensor.port > 0 ? std::optional(end.tensor.port) : std::nullopt})
                : end.key,
            cat(dtypeName(graph.dtype(end.tensor)), ' ', shapeText(end.declaredShape)), tensorName(graph, end.tensor)};
    });
    return listed;
}
} // namespace

std::vector<ListedSignature> listSignatures(const Model& model)
{
    std::vector<std::string> keys = signatureKeys(model);
    std::ranges::stable_partition(
        keys, [first = servingSignatureKey(model)](const std::string& key) { return key == first; });
    std::vector<ListedSignature> signatures;
    if (keys.empty() && mainMethodFunction(model).empty()) {
        Ends ends = endsOf(model);
        const Shapes shapes = shapesOf(model, {});
        for (std::vector<End>* side : {&ends.inputs, &ends.outputs}) {
            side->resize(std::min(side->size(), mostEndsWithoutKeys));
            for (End& end : *side)
                end.declaredShape = shapes.of(end.tensor);
        }
        signatures.push_back({{}, {}, listEnds(model.top, ends.inputs), listEnds(model.top, ends.outputs)});
    }
    for (const std::string& key : keys) {
        const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(key));
        signatures.push_back(
            {key, twinsOf(model, key), listEnds(model.top, ends.inputs), listEnds(model.top, ends.outputs)});
    }
    return signatures;
}

OpId cardOfEnd(const Model& shown, const std::string& signature, const ListedEnd& end, bool isInput)
{
    const Graph& graph = shown.top;
    if (signature.empty() && isInput)
        return graph.find(splitPort(end.tensor).first);
    const Ends ends =
        signature.empty() ? endsOf(shown) : signatureEnds(graph, shown.meta->signature_def().at(signature));
    const std::vector<End>& side = isInput ? ends.inputs : ends.outputs;
    const auto keyed = std::ranges::find(side, end.key, &End::key);
    for (const OpId result : isInput ? std::vector<OpId>() : graph.ops(OpKind::Result))
        if (graph.op(result).name == end.key && (keyed == side.end() || graph.op(result).inputs[0] == keyed->tensor))
            return result;
    return keyed == side.end() ? graph.find(splitPort(end.tensor).first) : keyed->tensor.op;
}
} // namespace graft
