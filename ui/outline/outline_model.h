#pragma once
#include "ui/outline/outline_tree.h"

#include <QAbstractItemModel>

namespace graft {
/// An index's internal id is its node in the tree.
class OutlineModel : public QAbstractItemModel {
    Q_OBJECT

public:
    using QAbstractItemModel::QAbstractItemModel;

    [[nodiscard]] const OutlineTree& tree() const { return m_tree; }

    void setTree(OutlineTree tree);
    [[nodiscard]] QModelIndex indexOf(int node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;

    /// The faint text at the right of a row.
    static constexpr int detailRole = Qt::UserRole;
    /// Whether a long label gives way to the detail, as it does to a weight's shape or a scope's count.
    static constexpr int needsDetailRole = Qt::UserRole + 1;

private:
    OutlineTree m_tree;
};
} // namespace graft
