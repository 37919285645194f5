#pragma once
#include "ui/document/workspace.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace graft {
/// A dialog that composes steps, and tries them as they are typed: it highlights what they would change, or says why
/// they would be refused. It leaves the window usable, so that names can be picked there.
class PreviewDialog : public QDialog {
    Q_OBJECT

public:
    /// Applies the steps, as soon as they are known to work.
    void accept() override;
    void done(int result) override;

protected:
    PreviewDialog(Workspace& workspace, QWidget* parent, const QString& title);

    void showEvent(QShowEvent* event) override;

    /// Throws an Error that says what is still missing.
    [[nodiscard]] virtual std::vector<Words> steps() const = 0;

    /// Where they run. By default that is the graph in focus.
    [[nodiscard]] virtual std::string functionOfSteps() const;

    /// Ops to highlight beyond those that the steps change.
    [[nodiscard]] virtual std::optional<WalkQuery> alsoAffected() const { return std::nullopt; }

    /// To be called whenever a field changes.
    void previewSoon();

    [[nodiscard]] Workspace& workspace() const { return m_workspace; }

    /// Above the preview and the buttons.
    [[nodiscard]] QVBoxLayout& body() const { return *m_body; }

private:
    void preview();
    void showVerdict(const QString& text, bool works);

    Workspace& m_workspace;
    QVBoxLayout* m_body;
    QLabel* m_line;
    QLabel* m_verdict;
    QPushButton* m_ok;
    QTimer m_delay;
    bool m_works = false;
    bool m_isAccepting = false;
    bool m_isAsOpened = false;
    Job m_job;
};

/// `wanted`, or with the first suffix that makes it a name that no op has.
[[nodiscard]] std::string unusedName(const Graph& graph, const std::string& wanted);
} // namespace graft
