#pragma once
#include "ui/document/workspace.h"
#include "ui/inspector/property_list.h"

#include <QStandardItemModel>
#include <QTreeView>

namespace graft {
/// The facts of the selection, with every name a link and every value editable in place.
class Inspector : public QTreeView {
    Q_OBJECT

public:
    explicit Inspector(Workspace& workspace, QWidget* parent = nullptr);

Q_SIGNALS:
    /// Of the selected op.
    void valueRequested();

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint hint) override;

private:
    [[nodiscard]] const PropertyRow* rowAt(const QModelIndex& index) const;
    void refresh();
    void showProperties(PropertyList properties, bool isSameSubject);
    /// Follows the row's link, or else edits it.
    void use(const QModelIndex& index, bool prefersEditing);

    Workspace& m_workspace;
    QStandardItemModel m_items;
    PropertyList m_properties;
    Selection m_shown;
    bool m_isOutdated = false;
    Job m_job;
};
} // namespace graft
