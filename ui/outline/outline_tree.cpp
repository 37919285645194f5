#include "ui/outline/outline_tree.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "ui/canvas/overlay.h"

namespace graft {
OutlineTree::OutlineTree(const Model& model, const std::string& function, const Progress& progress)
    : m_function(function)
    , m_hierarchy(std::make_shared<const Hierarchy>(
          model.graph(function), ViewOptions{.foldParameters = false, .controlEdges = false}, Captions(), progress))
    , m_nodeOfItem(m_hierarchy->itemCount())
{
    addSignatures(model);
    addFunctions(model);
    for (ItemId id = 0; id < m_hierarchy->itemCount(); ++id)
        addItems(id);
}

int OutlineTree::add(int parent, Node node)
{
    node.parent = parent;
    node.row = std::ssize(m_nodes[parent].children);
    m_nodes.push_back(std::move(node));
    return m_nodes[parent].children.emplace_back(m_nodes.size() - 1);
}

void OutlineTree::addItems(ItemId scope)
{
    // A tree view takes time for every row of an open branch, so long branches are divided.
    constexpr std::size_t mostRows = 1000;
    const std::vector<ItemId> children = m_hierarchy->children(scope);
    int parent = m_nodeOfItem[scope];
    for (std::size_t index = 0; index < children.size(); ++index) {
        if (children.size() > mostRows && index % mostRows == 0) {
            const std::size_t last = std::min(index + mostRows, children.size()) - 1;
            parent = add(m_nodeOfItem[scope], {.label = cat(m_hierarchy->shortName(children[index]), " … ",
                                                            m_hierarchy->shortName(children[last]))});
        }
        m_nodeOfItem[children[index]] = add(parent, {.kind = Kind::Item, .item = children[index]});
    }
}

void OutlineTree::addSignatures(const Model& model)
{
    const std::vector<std::string> keys = signatureKeys(model);
    const int heading = keys.empty() ? 0 : add(0, {.label = "Signatures", .detail = withCommas(std::ssize(keys))});
    for (const std::string& key : keys) {
        const int signature = add(heading, {.kind = Kind::Signature, .label = key});
        const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(key));
        for (const auto* side : {&ends.inputs, &ends.outputs})
            for (const End& end : *side)
                add(signature, {.kind = Kind::End,
                                .op = end.tensor.op,
                                .label = end.key,
                                .detail = side == &ends.inputs ? "input" : "output"});
    }
}

void OutlineTree::addFunctions(const Model& model)
{
    const PagedVector<FunctionPtr>& functions = model.library.functions();
    if (functions.empty())
        return;
    const int heading = add(0, {.label = "Functions", .detail = withCommas(std::ssize(functions))});
    const Reach reach = reachOf(model, model.top);
    for (const FunctionPtr& function : functions)
        add(heading,
            {.kind = Kind::Function,
             .label = function->name(),
             .detail = reach.functions.contains(function->name()) ? counted(std::ssize(function->body.nodes()), "op")
                                                                  : "not called"});
}

std::string OutlineTree::label(int id) const
{
    const ItemId item = node(id).item;
    if (item == noItem)
        return node(id).label;
    return m_hierarchy->item(item).kind == ItemKind::Stack ? titleOf(*m_hierarchy, item)
                                                           : std::string(m_hierarchy->shortName(item));
}

std::string OutlineTree::detail(int id) const
{
    if (node(id).item == noItem)
        return node(id).detail;
    return opAt(id) ? titleOf(*m_hierarchy, node(id).item) : withCommas(std::ssize(m_hierarchy->opsOf(node(id).item)));
}

const Op* OutlineTree::opAt(int id) const
{
    const OpId op = node(id).item == noItem ? noOp : m_hierarchy->item(node(id).item).op;
    return op == noOp ? nullptr : &m_hierarchy->graph().op(op);
}

std::string OutlineTree::key(int id) const
{
    return node(id).item == noItem ? node(id).label : m_hierarchy->key(node(id).item);
}

Selection OutlineTree::selectionOf(int id) const
{
    if (node(id).item == noItem)
        return {};
    const std::span<const OpId> ops = m_hierarchy->opsOf(node(id).item);
    return {{ops.begin(), ops.end()}, {}, opAt(id) ? "" : key(id)};
}

int OutlineTree::nodeOf(const Selection& selection) const
{
    if (!m_hierarchy || selection.ops.empty())
        return 0;
    const ItemId item = selection.group.empty() ? m_hierarchy->cardOf(selection.singleOp())
                                                : itemAround(*m_hierarchy, selection.ops[0], selection.group);
    return item == noItem ? 0 : m_nodeOfItem[item];
}
} // namespace graft
