#include "ui/outline/outline_tree.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "ui/canvas/overlay.h"

namespace graft {
namespace {
/// `input`, or `int32 input`.
std::string endDetail(bool isInput, DType type)
{
    return std::string(trimmed(cat(unusualDtype(type), isInput ? " input" : " output")));
}
} // namespace

OutlineTree::OutlineTree(const Model& model, const std::string& function, bool foldParameters, const Progress& progress)
    : m_function(function)
    , m_hierarchy(std::make_shared<const Hierarchy>(
          model.graph(function), ViewOptions{.foldParameters = foldParameters, .controlEdges = false, .blocks = false},
          captionsOf(model, function), progress))
    , m_nodeOfItem(m_hierarchy->itemCount())
    , m_nodeOfFolded(m_hierarchy->graph().idLimit())
{
    addSignatures(model);
    addFunctions(model);
    for (ItemId id = 0; id < m_hierarchy->itemCount(); ++id)
        addItems(id);
    addWeights();
    addFoldedOps();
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
    std::vector<ItemId> children = m_hierarchy->children(scope);
    // As in the picture, the model comes before its side work.
    std::ranges::stable_sort(children, {}, [this](ItemId child) { return m_hierarchy->item(child).role; });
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

ItemId OutlineTree::layerOf(OpId weight) const
{
    // A weight is read in its layer's own scope, though the op that takes the value may lie deeper.
    const Graph& graph = m_hierarchy->graph();
    const std::string& reader = graph.op(graph.uses(weight)[0].op).name;
    const ItemId card = m_hierarchy->cardOf(weight);
    for (ItemId id = card; id > rootItem; id = m_hierarchy->item(id).parent) {
        // A row such as `norm/batchnorm` also stands for the dissolved scope `norm`.
        const std::string key = m_hierarchy->key(id);
        const std::size_t slash = key.find('/', m_hierarchy->item(id).name.size() - m_hierarchy->shortName(id).size());
        if (slash != std::string::npos && reader.starts_with(key.substr(0, slash + 1)))
            return id;
    }
    return card;
}

void OutlineTree::addWeights()
{
    for (const auto& [op, weight] : m_hierarchy->captions().weights)
        if (m_hierarchy->folding().rows.contains(op))
            m_nodeOfFolded[op] = add(m_nodeOfItem[layerOf(op)], {.kind = Kind::Folded, .op = op});
}

void OutlineTree::addFoldedOps()
{
    const Folding& folding = m_hierarchy->folding();
    // Parameters first, so that what reads or initialises one can stand under it.
    for (const bool parameters : {true, false}) {
        for (const OpId op : m_hierarchy->opsOf(rootItem)) {
            const OpId parameter = folding.parameter[op];
            if (folding.host[op] == op || (parameter == op) != parameters || m_nodeOfFolded[op] != 0 ||
                m_hierarchy->graph().op(op).kind == OpKind::Result)
                continue;
            const int parent = parameter != noOp && m_nodeOfFolded[parameter] != 0
                                   ? m_nodeOfFolded[parameter]
                                   : m_nodeOfItem[m_hierarchy->cardOf(op)];
            m_nodeOfFolded[op] = add(parent, {.kind = Kind::Folded, .op = op});
        }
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
                                .detail = endDetail(side == &ends.inputs, model.top.dtype(end.tensor))});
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
    const Node& row = node(id);
    if (row.kind == Kind::Folded) {
        if (const Weight* weight = m_hierarchy->captions().weight(row.op))
            return weight->name;
        // Without the scopes that the rows above have given.
        std::string_view name = opAt(id)->name;
        ItemId scope = m_hierarchy->item(m_hierarchy->cardOf(row.op)).parent;
        while (scope > rootItem && !name.starts_with(m_hierarchy->key(scope)))
            scope = m_hierarchy->item(scope).parent;
        name.remove_prefix(scope > rootItem ? m_hierarchy->key(scope).size() : 0);
        return std::string(name);
    }
    if (row.item == noItem)
        return row.label;
    return listedName(*m_hierarchy, row.item);
}

std::string OutlineTree::detail(int id) const
{
    const Node& row = node(id);
    const Op* op = opAt(id);
    if (!op)
        return row.item == noItem ? row.detail : withCommas(m_hierarchy->opCount(row.item));
    const Captions& captions = m_hierarchy->captions();
    if (const Weight* weight = captions.weight(opOf(id)))
        return weightLabel(weight->dtype, weight->shape);
    if (const SignatureKey* end = captions.keyOfEnd(m_hierarchy->graph(), opOf(id)))
        return endDetail(end->isInput, op->attr(op->kind == OpKind::Node ? "dtype" : "T").type());
    return row.item == noItem ? op->type : titleOf(*m_hierarchy, row.item);
}

OpId OutlineTree::opOf(int id) const
{
    const Node& row = node(id);
    return row.kind == Kind::Folded ? row.op : row.item == noItem ? noOp : m_hierarchy->item(row.item).op;
}

const Op* OutlineTree::opAt(int id) const
{
    return opOf(id) == noOp ? nullptr : &m_hierarchy->graph().op(opOf(id));
}

std::string OutlineTree::key(int id) const
{
    if (node(id).kind == Kind::Folded)
        return opAt(id)->name;
    return node(id).item == noItem ? node(id).label : m_hierarchy->key(node(id).item);
}

bool OutlineTree::isCaptioned(int id) const
{
    const OpId op = opOf(id);
    return op != noOp &&
           (m_hierarchy->captions().weight(op) || m_hierarchy->captions().keyOfEnd(m_hierarchy->graph(), op));
}

Selection OutlineTree::selectionOf(int id) const
{
    if (opOf(id) != noOp)
        return {{opOf(id)}};
    return node(id).item == noItem ? Selection() : selectionOfGroup(*m_hierarchy, node(id).item);
}

int OutlineTree::nodeOf(const Selection& selection) const
{
    if (!m_hierarchy || selection.ops.empty())
        return 0;
    if (const OpId op = selection.singleOp(); op != noOp && op < std::ssize(m_nodeOfFolded) && m_nodeOfFolded[op] != 0)
        return m_nodeOfFolded[op];
    const ItemId item = selection.group.empty() ? m_hierarchy->cardOf(selection.singleOp())
                                                : itemAround(*m_hierarchy, selection.ops[0], selection.group);
    return item == noItem ? 0 : m_nodeOfItem[item];
}
} // namespace graft
