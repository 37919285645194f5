#include "model/graph/ends.h"

#include "model/graph/names.h"
#include "model/graph/roles.h"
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
            if (op != noOp)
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

/// The ops that end the model's own computation, the deepest first.
std::vector<End> likelyResults(const Graph& graph, const std::vector<Role>& roles)
{
    std::vector<int> depth(graph.idLimit());
    std::vector<bool> fed(graph.idLimit());
    std::vector<OpId> sinks;
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        fed[id] = isDataSource(op);
        for (const Tensor input : op.dataInputs()) {
            depth[id] = std::max(depth[id], depth[input.op] + 1);
            fed[id] = fed[id] || fed[input.op];
        }
        const bool isRead =
            std::ranges::any_of(graph.uses(id), [&](const Use& use) { return roles[use.op] == Role::Main; });
        const bool isScaffold = isSwitch(op) || isExit(op) || op.has(Trait::MeasuresInput) ||
                                (isIdentity(op) && depth[id] > 0 && isSwitch(graph.op(op.inputs[0].op)));
        if (roles[id] == Role::Main && !isRead && !isScaffold && depth[id] > 0 && graph.portCount(id) > 0)
            sinks.push_back(id);
    }
    if (std::ranges::any_of(sinks, [&](OpId id) { return fed[id]; }))
        std::erase_if(sinks, [&](OpId id) { return !fed[id]; });
    std::ranges::sort(sinks, {}, [&](OpId id) { return std::pair(-depth[id], id); });
    std::vector<End> ends(sinks.size());
    std::ranges::transform(sinks, ends.begin(), [](OpId id) { return End{{id, 0}}; });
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
        if (!key.starts_with("__") && (best.empty() || key < best))
            best = key;
    }
    return best;
}

Ends signatureEnds(const Graph& graph, const tf::SignatureDef& signature)
{
    return {endsInMap(graph, signature.inputs()), endsInMap(graph, signature.outputs())};
}

Ends endsOf(const Model& model, std::string_view function)
{
    const Graph& graph = model.graph(function);
    if (!function.empty())
        return functionEnds(graph);
    if (const std::string key = servingSignatureKey(model); !key.empty())
        return signatureEnds(graph, model.meta->signature_def().at(key));
    const std::vector<Role> roles = rolesOf(graph);
    Ends ends{.outputs = likelyResults(graph, roles)};
    for (const OpId id : graph.nodes())
        if (isPlaceholder(graph.op(id)) || (graph.op(id).type == "PlaceholderWithDefault" && roles[id] == Role::Main))
            ends.inputs.push_back({{id, 0}});
    std::ranges::stable_partition(ends.inputs, [&](const End& end) { return roles[end.tensor.op] == Role::Main; });
    return ends;
}
} // namespace graft
