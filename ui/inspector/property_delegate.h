#pragma once
#include "ui/inspector/property_list.h"

#include <QStyledItemDelegate>

namespace graft {
/// Paints and edits the inspector's values. An edit becomes a step, and never changes the item model.
class PropertyDelegate : public QStyledItemDelegate {
    Q_OBJECT

public:
    /// `rowAt` gives null for a heading.
    PropertyDelegate(Focus& focus, std::function<const PropertyRow*(const QModelIndex&)> rowAt, QObject* parent);

    /// Where the pencil of an editable value lies in its cell.
    [[nodiscard]] static QRect pencilRect(const QRect& cell);

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    QWidget* createEditor(QWidget* parent, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void setEditorData(QWidget* editor, const QModelIndex& index) const override;
    void setModelData(QWidget* editor, QAbstractItemModel* model, const QModelIndex& index) const override;

private:
    Focus& m_focus;
    std::function<const PropertyRow*(const QModelIndex&)> m_rowAt;
};
} // namespace graft
