#pragma once
#include "ui/document/workspace.h"
#include "ui/signatures/signature_list.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace graft {
/// Each signature with its inputs and outputs, whose keys are edited in place.
class SignaturesPanel : public QWidget {
    Q_OBJECT

public:
    explicit SignaturesPanel(Workspace& workspace, QWidget* parent = nullptr);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// What a row shows. Both are null for no row, and `end` for a heading.
    struct Row {
        const ListedSignature* signature = nullptr;
        const ListedEnd* end = nullptr;
        bool isInput = false;
    };

    void readSignatures();
    void showSignatures(std::vector<ListedSignature> signatures);
    void addEnds(QTreeWidgetItem* parent, const ListedSignature& signature, bool areInputs);
    void enableButtons();
    /// Null if there is none.
    [[nodiscard]] QTreeWidgetItem* selectedItem() const;
    [[nodiscard]] Row rowOf(const QTreeWidgetItem* item) const;
    void goToOp(const QTreeWidgetItem* item);
    void renameKey(QTreeWidgetItem* item);
    void removeSelected();

    Workspace& m_workspace;
    std::vector<ListedSignature> m_signatures;
    std::map<const QTreeWidgetItem*, Row> m_rows;
    QTreeWidget* m_tree;
    QLabel* m_hint;
    QPushButton* m_addOutput;
    QPushButton* m_remove;
    Job m_job;
};
} // namespace graft
