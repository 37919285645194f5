#include "ui/dialogs/export_dialog.h"

#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/dialogs/optimise_dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/painting/theme.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/name_edit.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QPushButton>
#include <QTimer>

namespace graft {
namespace {
struct Adaptation {
    ModelPtr model;
    QStringList lines;
};

Adaptation adaptCopy(const Model& model, const Gesture& gesture, const Progress& progress)
{
    const std::vector<StepOutcome> outcomes = runSteps(allSteps(), model, gesture.steps, {}, progress);
    Adaptation adapted{std::make_shared<const Model>(withOutcomes(model, outcomes)), {}};
    for (const StepOutcome& outcome : outcomes)
        for (const std::string& achievement : outcome.report.summary)
            adapted.lines += "•  " + labelText(achievement).left(1).toUpper() + labelText(achievement).mid(1);
    if (const QString warnings = warningSummary(outcomes, 3); !warnings.isEmpty())
        adapted.lines += warnings;
    return adapted;
}

class ExportDialog : public QDialog {
public:
    ExportDialog(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write)
        : QDialog(parent)
        , m_workspace(workspace)
        , m_outputs(new NameEdit(workspace.focus, "Outputs"))
        , m_job(workspace.jobs)
    {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Export For");
        setMinimumWidth(560);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        m_export = buttons->addButton("&Export…", QDialogButtonBox::AcceptRole);
        m_export->setDefault(true);
        m_export->setEnabled(false);
        m_report->setObjectName("verdict");
        m_report->setAlignment(Qt::AlignTop);
        m_report->setMinimumHeight(8 * fontMetrics().lineSpacing());
        auto* group = new QGroupBox("What is done to the copy");
        (new QVBoxLayout(group))->addWidget(m_report);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(makeChoices());
        layout->addWidget(group, 1);
        layout->addWidget(m_verify);
        layout->addWidget(buttons);
        m_delay.setParent(this);
        m_delay.setObjectName("delay");
        m_delay.setSingleShot(true);
        connect(&m_delay, &QTimer::timeout, this, &ExportDialog::adapt);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this, write = std::move(write)] {
            accept();
            write({m_adapted, &target(), m_verify->isChecked()});
        });
        connect(&workspace.document, &Document::aboutToOpen, this, &QDialog::reject);
        connect(&workspace.document, &Document::changed, this, &ExportDialog::adaptSoon);
        m_delay.start(0);
    }

private:
    QLayout* makeChoices()
    {
        m_target->setAccessibleName("Target");
        for (const TargetInfo& each : allTargets())
            m_target->addItem(toQt(each.family == TargetFamily::Onnx ? "ONNX, through tf2onnx" : each.name));
        if (const TargetInfo* checked = m_workspace.analysis.target())
            m_target->setCurrentIndex(checked - allTargets().data());
        m_batch->setAccessibleName("Batch size");
        m_batch->setPlaceholderText("As it is. Type a number, or ? for any");
        const Model& model = m_workspace.focus.model();
        m_outputs->setMaxLength(INT_MAX);
        m_outputs->setText(toQt(joinWords(outputsToKeep(model))));
        m_outputs->setPlaceholderText(model.meta ? "Those of the signature" : "Every op that nothing reads");
        m_outputs->allowPicking(true);
        connect(m_target, &QComboBox::currentIndexChanged, this, &ExportDialog::adaptSoon);
        connect(m_batch, &QLineEdit::textChanged, this, &ExportDialog::adaptSoon);
        connect(m_outputs, &QLineEdit::textChanged, this, &ExportDialog::adaptSoon);
        auto* form = new QFormLayout;
        form->addRow("&Target", m_target);
        form->addRow("&Batch size", m_batch);
        form->addRow("&Outputs", m_outputs);
        return form;
    }

    [[nodiscard]] const TargetInfo& target() const { return allTargets()[m_target->currentIndex()]; }

    [[nodiscard]] Gesture gesture() const
    {
        std::vector<Words> steps;
        if (const QString batch = m_batch->text().trimmed(); !batch.isEmpty())
            steps.push_back({"set-batch", batch.toStdString()});
        Words& adapting = steps.emplace_back(Words{"adapt", target().key});
        for (const std::string& name : splitWords(m_outputs->value()))
            adapting.insert(adapting.end(), {"--to", name});
        return Gesture::ofAll(steps);
    }

    void adaptSoon()
    {
        m_job.cancel();
        showReport(nullptr, "Adapting…", false);
        m_delay.start(120);
    }

    void adapt()
    try {
        showReport(nullptr, "Adapting…", false);
        m_job.run(
            {},
            [model = m_workspace.focus.snapshot(), tried = gesture()](const Progress& progress) {
                return adaptCopy(*model, tried, progress);
            },
            [this](const Adaptation& adapted) { showReport(adapted.model, adapted.lines.join('\n'), false); },
            [this](const Diagnostic& failure) { showReport(nullptr, windowTextWithoutStep(failure), true); });
    } catch (const Error& error) {
        showReport(nullptr, windowText(error.diagnostic()), true);
    }

    void showReport(ModelPtr adapted, const QString& text, bool isRefusal)
    {
        QPalette colours = palette();
        if (isRefusal)
            colours.setColor(QPalette::WindowText, Theme::from(colours).error);
        m_report->setPalette(colours);
        m_report->setText(text);
        m_adapted = std::move(adapted);
        m_export->setEnabled(m_adapted != nullptr);
        layout()->activate();
        m_report->setMinimumHeight(std::max(m_report->minimumHeight(), m_report->heightForWidth(m_report->width())));
    }

    Workspace& m_workspace;
    QComboBox* m_target = new QComboBox;
    QLineEdit* m_batch = new QLineEdit;
    NameEdit* m_outputs;
    QLabel* m_report = plainLabel();
    QCheckBox* m_verify = new QCheckBox("&Verify first, in your TensorFlow, that the copy gives the same outputs");
    QPushButton* m_export = nullptr;
    ModelPtr m_adapted;
    QTimer m_delay;
    Job m_job;
};
} // namespace

QDialog* askExportTarget(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write)
{
    auto* dialog = new ExportDialog(workspace, parent, std::move(write));
    dialog->show();
    return dialog;
}
} // namespace graft
