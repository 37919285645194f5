#include "model/steps/wiring/clipboard.h"

#include "model/formats/graph_writer.h"
#include "model/graph/op_set.h"
#include "model/proto/messages.h"

namespace graft {
std::string clipboardText(const Model& model, std::string_view function, std::span<const OpId> ops)
{
    const Graph& graph = model.graph(function);
    std::vector<OpId> nodes = OpSet(ops).ids();
    std::erase_if(nodes, [&](OpId id) { return graph.op(id).kind != OpKind::Node; });

    std::vector<OpPtr> unwired;
    for (const OpId id : nodes) {
        const Op& op = graph.op(id);
        unwired.push_back(std::make_shared<const Op>(Op{.name = op.name, .type = op.type, .attrs = op.attrs}));
    }
    const std::set<std::string> needed = reachOf(model, Graph(unwired)).functions;

    Model part;
    part.library = model.library;
    part.library.removeIf([&](const Function& function) { return !needed.contains(function.name()); });
    const std::shared_ptr<tf::GraphDef> stored = graphDefOf(part);
    if (model.graphHeader->has_versions())
        *stored->mutable_versions() = model.graphHeader->versions();
    for (const OpId id : nodes)
        *stored->add_node() = nodeDefOf(graph, id);
    return printText(*stored);
}
} // namespace graft
