#include "ui/dialogs/inference_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/roles.h"
#include "model/state/variables.h"
#include "ui/dialogs/optimise_dialog.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>

namespace graft {
namespace {
class InferenceDialog : public PreviewDialog {
public:
    InferenceDialog(Workspace& workspace, QWidget* parent)
        : PreviewDialog(workspace, parent, "Make Inference Graph", "models.md#make-an-inference-graph")
    {
        const Model& model = workspace.focus.model();
        auto* form = new QFormLayout;
        fields().addLayout(form);
        form->addRow(hintLabel(
            "Pins the flags that choose training, and removes dropout, noise and all that only training needs."));
        listOutputs(model);
        form->addRow("O&utputs", m_outputs);
        form->setRowVisible(m_outputs, m_outputs->count() > 0);
        const bool hasVariables =
            std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
        m_freezes->setChecked(hasVariables && hasCheckpoint(model) && m_outputs->count() > 0);
        m_checkpoint->setAccessibleName("Checkpoint");
        m_checkpoint->setPlaceholderText("Any of its files, such as model.ckpt.index");
        addFileButton(*m_checkpoint, {});
        QLabel* request = plainLabel("The weights are not in this file, and no checkpoint lies beside it. Choose one "
                                     "to freeze them into the graph. Without one, they stay variables.");
        form->addRow("", m_freezes);
        form->addRow(request);
        form->addRow("&Checkpoint", m_checkpoint);
        form->setRowVisible(m_freezes, hasVariables && hasCheckpoint(model));
        for (QWidget* field : std::initializer_list<QWidget*>{request, m_checkpoint})
            form->setRowVisible(field, hasVariables && !hasCheckpoint(model));
        connect(m_outputs, &QListWidget::itemChanged, this, &InferenceDialog::trySoon);
        connect(m_freezes, &QCheckBox::toggled, this, &InferenceDialog::trySoon);
        connect(m_checkpoint, &QLineEdit::textChanged, this, &InferenceDialog::trySoon);
        (hasVariables && !hasCheckpoint(model) ? static_cast<QWidget*>(m_checkpoint)
         : m_outputs->count() > 0              ? static_cast<QWidget*>(m_outputs)
                                               : m_freezes)
            ->setFocus();
    }

private:
    /// A training graph's other results are its loss and its metrics, so only the best guess is ticked.
    void listOutputs(const Model& model)
    {
        constexpr int mostListed = 200;
        constexpr int mostRowsShown = 5;
        const bool trains =
            std::ranges::count(rolesOf(model.top), Role::Training) > 0 && !(model.outputs && model.outputs->areChosen);
        for (const std::string& name : outputsToKeep(model)) {
            if (m_outputs->count() == mostListed)
                break;
            auto* item = new QListWidgetItem(labelText(name), m_outputs);
            item->setData(Qt::UserRole, toQt(name));
            item->setCheckState(trains && m_outputs->count() > 1 ? Qt::Unchecked : Qt::Checked);
        }
        m_outputs->setAccessibleName("Outputs");
        m_outputs->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_outputs->setTextElideMode(Qt::ElideMiddle);
        m_outputs->setFixedHeight(std::min(mostRowsShown, m_outputs->count()) * m_outputs->sizeHintForRow(0) +
                                  2 * m_outputs->frameWidth());
    }

    std::string functionOfSteps() const override { return {}; }

    std::vector<Words> steps() const override
    {
        Words extraction{"extract"};
        for (int row = 0; row < m_outputs->count(); ++row)
            if (const QListWidgetItem* item = m_outputs->item(row); item->checkState() == Qt::Checked)
                extraction.insert(extraction.end(), {"--to", item->data(Qt::UserRole).toString().toStdString()});
        if (m_outputs->count() > 0 && extraction.size() == 1)
            throw Refusal("tick an output");
        std::vector<Words> steps{{"for-inference"}};
        if (extraction.size() > 1)
            steps.insert(steps.begin(), extraction);
        // Either of these also drops what the pinned flags have left unread.
        if (const QString checkpoint = m_checkpoint->text().trimmed(); !checkpoint.isEmpty())
            steps.push_back({"freeze", "--checkpoint", checkpoint.toStdString()});
        else if (m_freezes->isChecked())
            steps.push_back({"freeze"});
        else if (extraction.size() > 1)
            steps.push_back(extraction);
        return steps;
    }

    QListWidget* m_outputs = new QListWidget;
    QCheckBox* m_freezes = new QCheckBox("&Freeze the variables into constants");
    QLineEdit* m_checkpoint = new QLineEdit;
};
} // namespace

void askInferenceGraph(Workspace& workspace, QWidget* parent)
{
    (new InferenceDialog(workspace, parent))->show();
}
} // namespace graft
