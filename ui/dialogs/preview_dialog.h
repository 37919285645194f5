#pragma once
#include "ui/dialogs/trial_dialog.h"

namespace graft {
/// A form that composes steps, shows them, and highlights what they would change.
class PreviewDialog : public TrialDialog {
    Q_OBJECT

protected:
    PreviewDialog(Workspace& workspace, QWidget* parent, const QString& title, const QString& page);

    void showEvent(QShowEvent* event) override;

    /// Throws an Error that says what is still missing.
    [[nodiscard]] virtual std::vector<Words> steps() const = 0;
    /// Where they run. By default that is the graph in focus.
    [[nodiscard]] virtual std::string functionOfSteps() const;

    /// Ops to highlight beyond those that the steps change.
    [[nodiscard]] virtual std::optional<WalkQuery> alsoAffected() const { return std::nullopt; }

private:
    void tryFields() override;
    void forgetTrial() override;

    QLabel* m_line;
};

/// `wanted`, or with the first suffix that makes it a name that no op has.
[[nodiscard]] std::string unusedName(const Graph& graph, const std::string& wanted);
} // namespace graft
