#include "ui/dialogs/python_dialog.h"

#include "model/base/text.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"

#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace graft {
void askPython(RunState& run, QWidget* parent, std::function<void()> then)
{
    const PythonOptions options = run.runners()->options();
    auto* dialog =
        new FormDialog(parent, "Choose Python", "running.md#what-it-needs", "OK",
                       QString("Graft runs models in your own Python, which needs TensorFlow 2. If OpenCV is in "
                               "another, name both, with a colon between. To install TensorFlow:\n") +
                           tensorFlowRuntime().installCommand);
    const auto addField = [&](const char* label, const std::string& text, const QString& hint,
                              const std::function<std::string(const QLineEdit&, const std::string&)>& withFile) {
        auto* field = new QLineEdit(toQt(text));
        field->setAccessibleName(label);
        field->setPlaceholderText(hint);
        auto* row = new QHBoxLayout;
        row->addWidget(field);
        if (withFile) {
            auto* browse = new QPushButton("Browse…");
            browse->setAutoDefault(false);
            row->addWidget(browse);
            QObject::connect(browse, &QPushButton::clicked, dialog, [=] {
                askFileToRead(dialog, label, {},
                              [=](const std::string& path) { field->setText(toQt(withFile(*field, path))); });
            });
        }
        dialog->form().addRow(label, row);
        return field;
    };
    QLineEdit* program = addField("Python", options.program, toQt(Runners().program()),
                                  [](const QLineEdit&, const std::string& path) { return path; });
    QLineEdit* modules = addField("Modules", joinWords(options.modules), "for custom ops, such as tensorflow_text", {});
    QLineEdit* libraries =
        addField("Libraries", joinWords(options.libraries), "for custom ops: .so files",
                 [](const QLineEdit& field, const std::string& path) {
                     return std::string(trimmed(cat(field.text().toStdString(), ' ', joinWords({path}))));
                 });
    dialog->answer = [=, &run] {
        run.setPython({program->text().trimmed().toStdString(), splitWords(modules->text().toStdString()),
                       splitWords(libraries->text().toStdString())});
    };
    if (then)
        QObject::connect(dialog, &QDialog::accepted, parent, std::move(then));
    program->setFocus();
    dialog->open();
}
} // namespace graft
