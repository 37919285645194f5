#include "ui/outline/outline_model.h"

#include "ui/document/descriptions.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/icons.h"

namespace graft {
void OutlineModel::setTree(OutlineTree tree)
{
    beginResetModel();
    m_tree = std::move(tree);
    endResetModel();
}

QModelIndex OutlineModel::indexOf(int node) const
{
    return node == 0 ? QModelIndex() : createIndex(m_tree.node(node).row, 0, node);
}

QModelIndex OutlineModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? indexOf(m_tree.node(parent.internalId()).children[row]) : QModelIndex();
}

QModelIndex OutlineModel::parent(const QModelIndex& child) const
{
    return indexOf(m_tree.node(child.internalId()).parent);
}

int OutlineModel::rowCount(const QModelIndex& parent) const
{
    return std::ssize(m_tree.node(parent.internalId()).children);
}

int OutlineModel::columnCount(const QModelIndex& /*parent*/) const
{
    return 1;
}

QVariant OutlineModel::data(const QModelIndex& index, int role) const
{
    const int id = index.internalId();
    const OutlineTree::Kind kind = m_tree.node(id).kind;
    switch (id == 0 ? -1 : role) {
    case Qt::DisplayRole: return labelText(m_tree.label(id));
    case detailRole: return labelText(m_tree.detail(id));
    case Qt::ToolTipRole:
        return plainTip(labelText(m_tree.isCaptioned(id) ? m_tree.label(id) : m_tree.key(id)) + '\n' +
                        labelText(m_tree.detail(id)));
    case needsDetailRole: return m_tree.isCaptioned(id) || (kind == OutlineTree::Kind::Item && !m_tree.opAt(id));
    case Qt::DecorationRole:
        if (const Op* op = m_tree.opAt(id))
            return opIcon(*op);
        if (kind == OutlineTree::Kind::Item || kind == OutlineTree::Kind::Function)
            return lineIcon(kind == OutlineTree::Kind::Item ? "scope" : "function");
        return {};
    default: return {};
    }
}
} // namespace graft
