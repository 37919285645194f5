#include "ui/dialogs/prompts.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/widgets/folder_edit.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"

#include <QAbstractFileIconProvider>
#include <QAction>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpression>

namespace graft {
namespace {
/// Qt's dialogs take either files or folders.
class ModelChooser : public QFileDialog {
public:
    ModelChooser(QWidget* parent, const QString& title) : QFileDialog(parent, title)
    {
        setOption(DontUseNativeDialog);
        setFileMode(ExistingFile);
        setLabelText(FileName, "File or folder:");
        connect(this, &QFileDialog::directoryEntered, this, &ModelChooser::takeIfSavedModel);
    }

    void accept() override
    {
        if (!takeIfSavedModel(selectedFiles().value(0)))
            QFileDialog::accept();
    }

    [[nodiscard]] QString chosen() const { return m_folder.isEmpty() ? selectedFiles().value(0) : m_folder; }

private:
    bool takeIfSavedModel(const QString& path)
    {
        if (!QFileInfo::exists(path + "/saved_model.pb") && !QFileInfo::exists(path + "/saved_model.pbtxt"))
            return false;
        m_folder = path;
        done(Accepted);
        return true;
    }

    QString m_folder;
};

class LineIconProvider : public QAbstractFileIconProvider {
public:
    QIcon icon(IconType type) const override { return lineIcon(type == File ? "file" : "open"); }

    QIcon icon(const QFileInfo& info) const override { return icon(info.isDir() ? Folder : File); }
};

void prepareFileDialog(QFileDialog& dialog)
{
    static LineIconProvider icons;
    dialog.setAttribute(Qt::WA_DeleteOnClose);
    dialog.setIconProvider(&icons);
    dialog.setViewMode(QFileDialog::List);
    if (const QString path = dialog.parentWidget()->window()->windowFilePath();
        !path.isEmpty() && !path.startsWith(':'))
        dialog.setDirectory(QFileInfo(path).absolutePath());
}

QFileDialog* fileDialog(QWidget* parent, const QString& title, const QStringList& filters, PathAnswer answer)
{
    auto* dialog = new QFileDialog(parent, title);
    prepareFileDialog(*dialog);
    if (!filters.empty())
        dialog->setNameFilters(filters);
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [dialog, answer = std::move(answer)] { answer(dialog->selectedFiles().value(0).toStdString()); });
    return dialog;
}
} // namespace

void askFileToRead(QWidget* parent, const QString& title, const QStringList& filters, PathAnswer answer)
{
    QFileDialog* dialog = fileDialog(parent, title, filters, std::move(answer));
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->open();
}

void askModelToRead(QWidget* parent, const QString& title, PathAnswer answer)
{
    auto* dialog = new ModelChooser(parent, title);
    prepareFileDialog(*dialog);
    QObject::connect(dialog, &QDialog::accepted, parent,
                     [dialog, answer = std::move(answer)] { answer(dialog->chosen().toStdString()); });
    dialog->open();
}

QLineEdit* samplesField()
{
    auto* field = new FolderEdit("Samples", [](FolderEdit& edit) {
        askFolder(&edit, "Choose a Folder of Samples", [&edit](const std::string& path) { edit.setText(toQt(path)); });
    });
    field->setPlaceholderText("A folder of real inputs");
    field->setToolTip(
        "Each picture, .npy or .npz file in the folder is one input. Without any, Graft makes inputs up.");
    return field;
}

void askFolder(QWidget* parent, const QString& title, PathAnswer answer)
{
    QFileDialog* dialog = fileDialog(parent, title, {}, std::move(answer));
    dialog->setFileMode(QFileDialog::Directory);
    dialog->open();
}

void askFileToWrite(QWidget* parent, const QString& title, const QString& suggestion, const QStringList& filters,
                    PathAnswer answer)
{
    QFileDialog* dialog = fileDialog(parent, title, filters, std::move(answer));
    const auto adoptExtension = [dialog](const QString& filter) {
        dialog->setDefaultSuffix(QRegularExpression(R"(\*\.(\w+))").match(filter).captured(1));
    };
    QObject::connect(dialog, &QFileDialog::filterSelected, dialog, adoptExtension);
    adoptExtension(dialog->selectedNameFilter());
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(suggestion);
    dialog->open();
}

void addFileButton(QLineEdit& field, const QStringList& filters)
{
    QAction* browse = addFieldButton(field, "open", "Choose a file");
    QObject::connect(browse, &QAction::triggered, &field, [&field, filters] {
        askFileToRead(field.window(), "Choose a File", filters,
                      [&field](const std::string& path) { field.setText(toQt(path)); });
    });
}

void askChoice(QWidget* parent, const QString& title, const QString& text, const std::vector<Choice>& choices,
               DefaultChoice preferred)
{
    auto* box = new QMessageBox(QMessageBox::NoIcon, title, {}, QMessageBox::Cancel, parent);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->setTextFormat(Qt::PlainText);
    box->setText(text);
    for (const Choice& choice : choices) {
        QPushButton* button = box->addButton(choice.label, &choice == choices.data() ? QMessageBox::AcceptRole
                                                                                     : QMessageBox::DestructiveRole);
        // Queued, so that the box is gone before another comes.
        QObject::connect(button, &QPushButton::clicked, parent, [parent, action = choice.action] {
            QMetaObject::invokeMethod(parent, action, Qt::QueuedConnection);
        });
        if (&choice == choices.data())
            box->setDefaultButton(button);
    }
    if (preferred == DefaultChoice::Cancel)
        box->setDefaultButton(QMessageBox::Cancel);
    box->open();
}

void askNames(Focus& focus, QWidget* parent, const QString& title, const QString& explanation,
              const std::vector<std::pair<QString, std::string>>& fields, std::function<void(const Words&)> answer)
{
    auto* dialog = new FormDialog(parent, title, "walks.md", "OK", explanation);
    std::vector<NameEdit*> edits;
    for (const auto& [label, text] : fields) {
        NameEdit* edit = edits.emplace_back(new NameEdit(focus, label));
        edit->allowPicking(false);
        edit->setText(toQt(text));
        dialog->form().addRow(label, edit);
    }
    dialog->answer = [edits, answer = std::move(answer)] {
        Words texts;
        std::ranges::transform(edits, std::back_inserter(texts), &NameEdit::value);
        answer(texts);
    };
    const auto empty = std::ranges::find(edits, "", &NameEdit::value);
    (empty == edits.end() ? edits[0] : *empty)->setFocus();
    dialog->show();
}
} // namespace graft
