#pragma once
#include "model/pattern/find.h"
#include "ui/dialogs/trial_dialog.h"

class QLabel;
class QListWidget;

namespace graft {
class PatternEdit;

/// Lists and highlights the matches of a pattern, and replaces those that are ticked.
class PatternDialog : public TrialDialog {
    Q_OBJECT

public:
    /// The pattern starts as one like the selection, if there is any.
    PatternDialog(Workspace& workspace, QWidget* parent);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        std::string function;
        Match match;
    };

    void describeSelection();
    void tryFields() override;
    void forgetTrial() override;
    void showMatches(std::vector<MatchesInGraph> found, const QString& remark);
    void highlight();
    void preview();

    [[nodiscard]] bool isTicked(int row) const;
    [[nodiscard]] Gesture gesture() const;

    PatternEdit* m_pattern;
    PatternEdit* m_expression;
    QLabel* m_count;
    QListWidget* m_list;

    /// The rows are matches of this pattern in this model.
    std::string m_searched;
    ModelPtr m_model;
    std::vector<Row> m_rows;

    Job m_exampleJob;
};
} // namespace graft
