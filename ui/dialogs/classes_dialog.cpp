#include "ui/dialogs/classes_dialog.h"

#include "model/base/error.h"
#include "ui/dialogs/end_choice.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/look.h"

#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

namespace graft {
namespace {
class ClassesDialog : public PreviewDialog {
public:
    ClassesDialog(Workspace& workspace, QWidget* parent)
        : PreviewDialog(workspace, parent, "Change Classes", "models.md#change-the-classes")
        , m_output(new EndChoice(workspace, false))
    {
        auto* form = new QFormLayout;
        fields().addLayout(form);
        const auto addField = [&](const QString& label, QLineEdit* field, const char* hint) {
            field->setAccessibleName(QString(label).remove('&'));
            field->setPlaceholderText(hint);
            form->addRow(label, field);
            connect(field, &QLineEdit::textChanged, this, &ClassesDialog::followFields);
        };
        form->addRow("O&utput", m_output);
        addField("Classes to &keep", m_kept, "Their numbers in the new order, such as 0, 3, 5-9");
        form->addRow(plainLabel("Or take the last layer's new weights from NumPy files:"));
        addField("K&ernel", m_kernel, "kernel.npy");
        addField("&Bias", m_bias, "bias.npy");
        for (QLineEdit* field : {m_kernel, m_bias})
            addFileButton(*field, {"NumPy (*.npy)"});
        connect(m_output, &QComboBox::currentIndexChanged, this, &ClassesDialog::trySoon);
        m_kept->setFocus();
    }

private:
    /// Whichever way is begun rules out the other.
    void followFields()
    {
        m_kept->setEnabled(m_kernel->text().isEmpty() && m_bias->text().isEmpty());
        for (QLineEdit* field : {m_kernel, m_bias})
            field->setEnabled(m_kept->text().isEmpty());
        trySoon();
    }

    std::string functionOfSteps() const override { return {}; }

    std::vector<Words> steps() const override
    {
        Words step{"set-classes", m_output->chosen().name};
        if (!m_kept->text().trimmed().isEmpty())
            step.insert(step.end(), {"--keep", m_kept->text().trimmed().toStdString()});
        else if (m_kernel->text().isEmpty())
            throw Refusal("name the classes to keep, or choose the file of the new kernel");
        for (const auto& [flag, field] : {std::pair("--kernel", m_kernel), {"--bias", m_bias}})
            if (!field->text().isEmpty())
                step.insert(step.end(), {flag, '@' + field->text().toStdString()});
        return {step};
    }

    EndChoice* m_output;
    QLineEdit* m_kept = new QLineEdit;
    QLineEdit* m_kernel = new QLineEdit;
    QLineEdit* m_bias = new QLineEdit;
};
} // namespace

void askClasses(Workspace& workspace, QWidget* parent)
{
    (new ClassesDialog(workspace, parent))->show();
}
} // namespace graft
