#pragma once
#include "ui/dialogs/dialog.h"
#include "ui/document/workspace.h"

#include <QTimer>

class QLabel;

namespace graft {
/// A dialog that tries its steps in the background as its fields change, and gives its verdict before anything is
/// applied. Accepting waits for that verdict, and runs nothing again. It leaves the window usable, and closes any other
/// of its kind there.
class TrialDialog : public Dialog {
    Q_OBJECT

public:
    void accept() override;
    void done(int result) override;

protected:
    TrialDialog(Workspace& workspace, QWidget* parent, const QString& title, const QString& page, const QString& verb);

    /// Must lead to `conclude`, mostly by way of `tryGesture`. May throw an Error that says what is still missing.
    virtual void tryFields() = 0;
    /// Called for a gesture that works, as the dialog closes. By default it applies that.
    virtual void finish(const Gesture& gesture);

    /// Called when the fields have changed or failed, so that what was shown of them no longer holds.
    virtual void forgetTrial() {}

    /// To be called whenever a field changes.
    void trySoon();

    /// Runs the steps and `describe(model, outcomes, progress)` in the background, and then `show` with its result. A
    /// refusal is concluded here.
    template <typename Describe, typename Show>
    void tryGesture(const Gesture& gesture, const Describe& describe, const Show& show)
    {
        const auto work = [model = m_workspace.focus.snapshot(), gesture,
                           describe = std::decay_t<Describe>(describe)](const Progress& progress) {
            const std::shared_ptr<const TriedSteps> tried = trySteps(model, gesture, progress);
            return std::pair(tried, describe(*model, tried->outcomes, progress));
        };
        inBackground(work, [this, gesture, show](auto result) {
            m_gesture = gesture;
            m_gesture.tried = std::move(result.first);
            show(std::move(result.second));
        });
    }

    /// For other work on which the verdict waits.
    template <typename Work, typename Done>
    void inBackground(Work work, Done done)
    {
        m_job.run({}, std::move(work), std::move(done), std::bind_front(&TrialDialog::refuse, this));
    }

    void showVerdict(const QString& text, bool isError = false);
    /// Whether the dialog may be accepted as it stands.
    void conclude(bool works);

    /// Closes as accepted, whatever the verdict.
    void acceptAnyway();

    [[nodiscard]] Workspace& workspace() const { return m_workspace; }

    /// Above the verdict.
    [[nodiscard]] QVBoxLayout& fields() const { return *m_fields; }

private:
    enum class State : std::uint8_t { Trying, Works, Fails };

    static std::shared_ptr<const TriedSteps> trySteps(const ModelPtr& model, const Gesture& gesture,
                                                      const Progress& progress);
    void tryNow();
    void refuse(const Diagnostic& failure);

    Workspace& m_workspace;
    QVBoxLayout* m_fields;
    QLabel* m_verdict;
    Gesture m_gesture;
    State m_state = State::Trying;
    bool m_isAccepting = false;
    /// Before anything is typed, nobody has made a mistake.
    bool m_isAsOpened = true;
    QTimer m_delay;
    Job m_job;
};
} // namespace graft
