#pragma once
#include "ui/dialogs/dialog.h"

#include <functional>

class QFormLayout;
class QLabel;

namespace graft {
/// A few fields under an explanation, for a question that edits nothing.
class FormDialog : public Dialog {
public:
    FormDialog(QWidget* parent, const QString& title, const QString& page, const QString& verb,
               const QString& explanation);

    [[nodiscard]] QFormLayout& form() const { return *m_form; }

    void accept() override;

    /// Called on accepting. If it throws an Error, the dialog stays and shows that.
    std::function<void()> answer;

private:
    QFormLayout* m_form;
    QLabel* m_error;
};
} // namespace graft
