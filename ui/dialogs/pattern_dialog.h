#pragma once
#include "model/pattern/find.h"
#include "ui/document/workspace.h"

#include <QDialog>

class QLabel;
class QListWidget;
class QPushButton;

namespace graft {
class PatternEdit;

/// Lists and highlights the matches of a pattern, and replaces those that are ticked. It leaves the window usable.
class PatternDialog : public QDialog {
    Q_OBJECT

public:
    /// The pattern starts as one like the selection, if there is any.
    PatternDialog(Workspace& workspace, QWidget* parent);

    /// Replaces, as soon as that is known to work.
    void accept() override;
    void done(int result) override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        std::string function;
        Match match;
    };

    void describeSelection();
    void searchSoon();
    void search();
    void showMatches(std::vector<MatchesInGraph> found, const QString& remark);
    void highlight();
    void preview();
    void showVerdict(const QString& text, bool works, bool isError = false);
    [[nodiscard]] bool isTicked(int row) const;
    [[nodiscard]] Gesture gesture() const;

    Workspace& m_workspace;
    PatternEdit* m_pattern;
    PatternEdit* m_expression;
    QLabel* m_count;
    QListWidget* m_list;
    QLabel* m_verdict;
    QPushButton* m_replace = nullptr;
    /// The rows are matches of this pattern in this model.
    std::string m_searched;
    ModelPtr m_model;
    std::vector<Row> m_rows;
    bool m_works = false;
    bool m_isAccepting = false;
    QTimer m_delay;
    Job m_exampleJob;
    Job m_job;
};
} // namespace graft
