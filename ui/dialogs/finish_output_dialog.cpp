#include "ui/dialogs/finish_output_dialog.h"

#include "model/base/text.h"
#include "model/edit/step_input.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "ui/dialogs/end_choice.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/dialogs/prompts.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>
#include <QVBoxLayout>

namespace graft {
namespace {
class FinishOutputDialog : public PreviewDialog {
public:
    FinishOutputDialog(Workspace& workspace, QWidget* parent)
        : PreviewDialog(workspace, parent, "Finish Output", "models.md#finish-an-output")
        , m_output(new EndChoice(workspace, false))
    {
        auto* form = new QFormLayout;
        fields().addLayout(form);
        addFileButton(*m_labels, {"Text (*.txt)"});
        m_count->setSpecialValueText("None");
        m_count->setMaximum(100'000);
        m_count->setAccessibleName("Top classes");
        m_labels->setPlaceholderText("A text file with a line for each class");
        m_labels->setAccessibleName("Labels");
        form->addRow("O&utput", m_output);
        form->addRow("", m_hasSoftmax);
        form->addRow("&Top classes", m_count);
        form->addRow("&Labels", m_labels);
        connect(m_output, &QComboBox::currentIndexChanged, this, &FinishOutputDialog::trySoon);
        connect(m_hasSoftmax, &QCheckBox::toggled, this, &FinishOutputDialog::trySoon);
        connect(m_count, &QSpinBox::valueChanged, this, &FinishOutputDialog::trySoon);
        connect(m_labels, &QLineEdit::textChanged, this, &FinishOutputDialog::trySoon);
        m_hasSoftmax->setFocus();
    }

private:
    std::string functionOfSteps() const override { return {}; }

    std::vector<Words> steps() const override
    {
        const EndChoice::Item& output = m_output->chosen();
        const std::int64_t classes = output.shape && !output.shape->empty() ? output.shape->back() : unknownDim;
        const std::string labels = m_labels->text().toStdString();
        const int count = labels.empty() ? m_count->value() : std::max(m_count->value(), 1);
        if (classes != unknownDim && count > classes)
            throw Refusal(cat("the output has only ", classes, " classes"));
        if (m_hasSoftmax->isChecked() && output.opType == "Softmax")
            throw Refusal("this output is a softmax already");
        // Each step reads the op that the one before has added, so nothing is computed twice.
        const Model& model = workspace().focus.model();
        const bool hasKeys = !servingSignatureKey(model).empty();
        const std::string scope = freeScope(workspace().focus.flat()->top, "finish");
        std::vector<Words> steps;
        const auto add = [&](const std::string& tensor, const char* key, const std::string& formula) {
            steps.push_back({"add-output", tensor, key});
            if (!formula.empty())
                steps.back().insert(steps.back().end(), {"--as", formula, "--scope", scope});
        };
        std::string scores = output.name;
        if (m_hasSoftmax->isChecked()) {
            add(scores, "probabilities", "Softmax(x)");
            scores = hasKeys ? scope + "/Softmax" : "probabilities";
        }
        if (count > 0) {
            add(scores, "top_scores", cat("TopKV2(x, ", count, ')'));
            add(scope + "/TopKV2:1", "top_classes", {});
        }
        if (!labels.empty()) {
            requireOneForEach(labels, classes);
            const QString quoted = QString(m_labels->text()).replace('\\', "\\\\").replace('"', "\\\"");
            add(scope + "/TopKV2:1", "top_labels", cat("GatherV2(load(\"", quoted.toStdString(), "\"), x, 0)"));
        }
        if (steps.empty())
            throw Refusal("choose what is to be added behind the output");
        return steps;
    }

    /// One label too many or too few would name every class wrongly, or fail only when the model runs.
    static void requireOneForEach(const std::string& path, std::int64_t classes)
    {
        if (!path.ends_with(".txt"))
            throw Refusal("the name of the file must end with .txt");
        Step step;
        const int count = StepInput(Arguments({}, {}), step).lines(path).string_val_size();
        if (classes != unknownDim && count != classes)
            throw Refusal(
                cat("the file has ", counted(count, "label"), ", and the output ", withCommas(classes), " classes"));
    }

    EndChoice* m_output;
    QCheckBox* m_hasSoftmax = new QCheckBox("Turn its scores into probabilities by &softmax");
    QSpinBox* m_count = new QSpinBox;
    QLineEdit* m_labels = new QLineEdit;
};
} // namespace

void askOutputFinish(Workspace& workspace, QWidget* parent)
{
    (new FinishOutputDialog(workspace, parent))->show();
}
} // namespace graft
