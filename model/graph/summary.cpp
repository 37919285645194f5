#include "model/graph/summary.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"

#include <algorithm>

namespace graft {
std::vector<std::pair<std::string, int>> opTypeCounts(const Graph& graph)
{
    std::map<std::string_view, int> counts;
    for (const OpId id : graph.nodes())
        ++counts[graph.op(id).type];
    std::vector<std::pair<std::string, int>> sorted(counts.begin(), counts.end());
    std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
    return sorted;
}

std::vector<std::string> signatureKeys(const Model& model)
{
    std::vector<std::string> keys;
    if (model.meta)
        for (const auto& [key, signature] : model.meta->signature_def())
            if (!key.starts_with("__saved_model_"))
                keys.push_back(key);
    std::ranges::sort(keys);
    return keys;
}

std::string nodeListing(const Model& model, std::string_view function)
{
    const Graph& graph = model.graph(function);
    const tf::VersionDef& versions = model.graphHeader->versions();
    std::string text = cat("versions: producer ", versions.producer(), ", min_consumer ", versions.min_consumer(),
                           ", bad_consumers [", join(versions.bad_consumers(), ","), "]\n");
    for (const OpId id : graph.nodes()) {
        const Op& op = graph.op(id);
        text +=
            printable(cat(opName(graph, id), " = ", op.type, '[',
                          join(op.attrs, ", ",
                               [](const Attrs::Entry& attr) { return cat(attr.first, '=', attrText(*attr.second)); }),
                          "](", join(op.inputs, ", ", [&](Tensor input) { return tensorName(graph, input); }), ')',
                          op.device.empty() ? "" : " on " + op.device)) +
            '\n';
    }
    return text;
}
} // namespace graft
