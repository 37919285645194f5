#include "ui/dialogs/step_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/pattern_edit.h"

#include <QAction>
#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QRegularExpression>

namespace graft {
namespace {
QString fieldLabel(const Parameter& parameter)
{
    static const std::map<std::string, QString> plainer{{"EXPR", "Expression"}, {"X", "Outputs"}, {"N", "Size"},
                                                        {"A", "First"},         {"B", "Second"},  {"K=V", "Attrs"}};
    if (plainer.contains(parameter.name))
        return plainer.at(parameter.name);
    QString label = toQt(parameter.name).toLower().remove("--").replace('-', ' ');
    label[0] = label[0].toUpper();
    return label;
}

class StepDialog : public PreviewDialog {
public:
    StepDialog(Workspace& workspace, QWidget* parent, const QString& title, const Syntax& syntax,
               const std::map<std::string, std::string>& given)
        : PreviewDialog(workspace, parent, title, "steps.md#" + toQt(syntax.name))
        , m_syntax(syntax)
    {
        auto* form = new QFormLayout;
        form->addRow(hintLabel(toQt(syntax.summary)));
        QLineEdit* first = nullptr;
        for (const Parameter& parameter : syntax.parameters) {
            if (parameter.name == "--function")
                continue;
            if (parameter.arity == Arity::Flag) {
                auto* box = new QCheckBox(toQt(parameter.help));
                box->setChecked(given.contains(parameter.name));
                form->addRow(box);
                connect(box, &QCheckBox::toggled, this, &StepDialog::trySoon);
                m_fields.emplace_back(&parameter, box);
                continue;
            }
            QLineEdit* edit = makeField(parameter);
            edit->setText(given.contains(parameter.name) ? toQt(given.at(parameter.name)) : QString());
            form->addRow(fieldLabel(parameter), edit);
            m_fields.emplace_back(&parameter, edit);
            // The first empty field, or else the last that was given.
            if (!first || (!first->text().isEmpty() && !parameter.name.starts_with('-')))
                first = edit;
        }
        fields().addLayout(form);
        if (first) {
            first->setFocus();
            first->selectAll();
        }
    }

private:
    QLineEdit* makeField(const Parameter& parameter)
    {
        const bool namesTensor = parameter.takes == Takes::Tensor;
        const bool namesOp = parameter.takes == Takes::Op;
        const bool completes =
            namesTensor || namesOp || parameter.takes == Takes::TensorPair || parameter.takes == Takes::KeyedTensor;
        auto* names = completes ? new NameEdit(workspace().focus, {}) : nullptr;
        QLineEdit* edit = names                                  ? names
                          : parameter.takes == Takes::Expression ? new PatternEdit(QString())
                          : parameter.takes == Takes::OpType     ? new OpTypeEdit(QString())
                                                                 : new QLineEdit;
        edit->setAccessibleName(fieldLabel(parameter));
        edit->setMaxLength(INT_MAX);
        edit->setPlaceholderText(toQt(parameter.value.find('=') == std::string::npos
                                          ? parameter.help
                                          : cat(parameter.value, " …  ", parameter.help)));
        edit->setPlaceholderText(edit->placeholderText().remove(QRegularExpression("[.]$")));
        edit->setToolTip(toQt(parameter.help));
        if (namesTensor || namesOp)
            names->allowPicking(namesTensor);
        if (parameter.takes == Takes::File || parameter.takes == Takes::Checkpoint)
            addFileButton(*edit, {});
        connect(edit, &QLineEdit::textChanged, this, &StepDialog::trySoon);
        return edit;
    }

    std::vector<Words> steps() const override
    {
        Words words{m_syntax.name};
        for (const auto& [parameter, field] : m_fields) {
            if (parameter->arity == Arity::Flag) {
                if (static_cast<QCheckBox*>(field)->isChecked())
                    words.push_back(parameter->name);
                continue;
            }
            const std::string text = static_cast<QLineEdit*>(field)->text().trimmed().toStdString();
            const bool mayBeEmpty = parameter->arity == Arity::Optional || parameter->arity == Arity::Any;
            if (text.empty() && !mayBeEmpty && parameter->takes != Takes::TextOrNothing)
                throw UsageError("Fill in " + fieldLabel(*parameter).toStdString());
            const bool repeats = parameter->arity == Arity::Any || parameter->arity == Arity::OneOrMore;
            for (const std::string& value : repeats || (text.empty() && mayBeEmpty) ? splitWords(text) : Words{text}) {
                if (parameter->name.starts_with('-'))
                    words.push_back(parameter->name);
                words.push_back(value);
            }
        }
        return {words};
    }

    const Syntax& m_syntax;
    std::vector<std::pair<const Parameter*, QWidget*>> m_fields;
};
} // namespace

QDialog* askStep(Workspace& workspace, QWidget* parent, const QString& title, std::string_view step,
                 const std::map<std::string, std::string>& given)
{
    const Syntax& syntax = allSteps().kind(step).syntax;
    for (const auto& [name, text] : given)
        if (std::ranges::count(syntax.parameters, name, &Parameter::name) == 0)
            throw std::logic_error(cat(step, " has no parameter named ", name));
    auto* dialog = new StepDialog(workspace, parent, title, syntax, given);
    dialog->show();
    return dialog;
}
} // namespace graft
