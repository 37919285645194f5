#include "model/graph/ends.h"

#include "model/graph/likely_results.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"

#include <algorithm>

namespace graft {
namespace {
std::vector<End> endsInMap(const Graph& graph, const google::protobuf::Map<std::string, tf::TensorInfo>& infos)
{
    std::vector<End> ends;
    for (const auto& [key, outer] : infos) {
        const auto add = [&, &key = key](const std::string& name, Shape shape) {
            const auto [stem, port] = splitPort(name);
            const OpId op = graph.find(stem);
            if (op != noOp && graph.op(op).kind != OpKind::Missing)
                ends.push_back({{op, port.value_or(0)}, key, std::move(shape)});
        };
        std::vector<const tf::TensorInfo*> parts{&outer};
        for (std::size_t next = 0; next < parts.size(); ++next) {
            const tf::TensorInfo& info = *parts[next];
            if (info.has_coo_sparse()) {
                add(info.coo_sparse().indices_tensor_name(), {});
                add(info.coo_sparse().values_tensor_name(), {});
                add(info.coo_sparse().dense_shape_tensor_name(), {});
            } else if (info.has_composite_tensor()) {
                for (const tf::TensorInfo& part : info.composite_tensor().components())
                    parts.push_back(&part);
            } else {
                add(info.name(), info.has_tensor_shape() ? shapeFromProto(info.tensor_shape()) : Shape());
            }
        }
    }
    std::ranges::stable_sort(ends, {}, &End::key);
    return ends;
}

Ends functionEnds(const Graph& body)
{
    Ends ends;
    for (const OpId id : body.ops(OpKind::Argument))
        ends.inputs.push_back({{id, 0}});
    for (const OpId id : body.ops(OpKind::Result))
        for (const Tensor input : body.op(id).dataInputs())
            ends.outputs.push_back({input, body.op(id).name});
    return ends;
}
} // namespace

std::string servingSignatureKey(const Model& model)
{
    std::string best;
    if (!model.meta)
        return best;
    for (const auto& [key, signature] : model.meta->signature_def()) {
        if (key == "serving_default")
            return key;
        if (!key.empty() && !key.starts_with("__") && (best.empty() || key < best))
            best = key;
    }
    return best;
}

Ends signatureEnds(const Graph& graph, const tf::SignatureDef& signature)
{
    return {endsInMap(graph, signature.inputs()), endsInMap(graph, signature.outputs())};
}

std::vector<OpId> addedOutputs(const Model& model)
{
    const Graph& graph = model.top;
    std::vector<OpId> added;
    for (OpId id = model.outputs ? model.outputs->start.idLimit() : graph.idLimit(); id < graph.idLimit(); ++id)
        if (graph.contains(id) && graph.op(id).kind == OpKind::Node && graph.uses(id).empty() &&
            !model.outputs->ignored.contains(id))
            added.push_back(id);
    return added;
}

bool isSaversFileName(const Model& model, OpId id)
{
    return model.meta && model.top.find(splitPort(model.meta->saver_def().filename_tensor_name()).first) == id;
}

Ends endsOf(const Model& model, std::string_view function)
{
    const Graph& graph = model.graph(function);
    if (!function.empty())
        return functionEnds(graph);
    if (const std::string key = servingSignatureKey(model); !key.empty())
        return signatureEnds(graph, model.meta->signature_def().at(key));
    const std::vector<Role> roles = rolesOf(graph);
    Ends ends;
    std::set<Tensor> seen;
    const auto addOutput = [&](Tensor tensor) {
        if (graph.portCount(tensor.op) > 0 && seen.insert(tensor).second)
            ends.outputs.push_back({tensor});
    };
    std::ranges::for_each(model.outputs ? model.outputs->tensors : std::vector<Tensor>(), addOutput);
    for (const OpId id : model.outputs ? addedOutputs(model) : likelyResults(graph, roles))
        if (!model.outputs || !graph.op(id).inputs.empty())
            addOutput({id, 0});
    for (const OpId id : graph.nodes())
        if (graph.op(id).has(Trait::Feedable) && (isPlaceholder(graph.op(id)) || roles[id] == Role::Main) &&
            !isSaversFileName(model, id))
            ends.inputs.push_back({{id, 0}});
    std::ranges::stable_partition(ends.inputs, [&](const End& end) { return roles[end.tensor.op] == Role::Main; });
    return ends;
}
} // namespace graft
