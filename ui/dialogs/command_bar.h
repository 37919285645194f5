#pragma once
#include "ui/document/workspace.h"

#include <QDialog>

class QLabel;
class QLineEdit;

namespace graft {
class ActionSet;
class RowsView;

/// One field that finds any action or op, and takes any step.
class CommandBar : public QDialog {
    Q_OBJECT

public:
    CommandBar(Workspace& workspace, const ActionSet& actions, QWidget* parent);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Offer {
        QString text;
        QString hint;
        /// Null for a completion, which only changes the text.
        std::function<void()> run = {};
        QString completed = {};
    };

    void offer();
    void offerActions(const QString& wanted);
    void take(int row);
    void runTypedStep();

    Workspace& m_workspace;
    const ActionSet& m_actions;
    QLineEdit* m_field;
    QLabel* m_help;
    RowsView* m_list;
    std::vector<Offer> m_offers;
};
} // namespace graft
