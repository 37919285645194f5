#include "ui/dialogs/export_dialog.h"

#include "model/base/text.h"
#include "model/onnx/lower_model.h"
#include "model/steps/step_table.h"
#include "ui/dialogs/optimise_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/dialogs/shipment_view.h"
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
#include <QSpinBox>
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
    adapted.lines.removeDuplicates();
    if (const QString warnings = warningSummary(outcomes, 3); !warnings.isEmpty())
        adapted.lines += warnings;
    return adapted;
}

struct Precision {
    /// As `compress` takes it, or `float32` or `int8`.
    const char* key;
    const char* name;
};

constexpr std::array precisions{Precision{"float32", "As it is"},
                                Precision{"float16", "float16 weights: half the size"},
                                Precision{"uint8", "8-bit weights: a quarter of the size"},
                                Precision{"int8", "int8 arithmetic, calibrated on the samples"}};

class ExportDialog : public QDialog {
public:
    ExportDialog(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write)
        : QDialog(parent)
        , m_workspace(workspace)
        , m_write(std::move(write))
        , m_outputs(new NameEdit(workspace.focus, "Outputs"))
        , m_job(workspace.jobs)
        , m_trial(workspace.jobs)
    {
        setAttribute(Qt::WA_DeleteOnClose);
        setWindowTitle("Export For");
        setMinimumWidth(580);
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        m_export = buttons->addButton("&Export…", QDialogButtonBox::AcceptRole);
        m_anyway = buttons->addButton("Export &Anyway…", QDialogButtonBox::ActionRole);
        m_anyway->setAutoDefault(false);
        m_report->setObjectName("verdict");
        m_report->setAlignment(Qt::AlignTop);
        m_report->setMinimumHeight(5 * fontMetrics().lineSpacing());
        auto* group = new QGroupBox("What is done to the copy");
        (new QVBoxLayout(group))->addWidget(m_report);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(makeChoices());
        layout->addWidget(group, 1);
        layout->addWidget(m_file);
        layout->addWidget(buttons);
        m_export->setDefault(true);
        m_delay.setParent(this);
        m_delay.setObjectName("delay");
        m_delay.setSingleShot(true);
        connect(&m_delay, &QTimer::timeout, this, &ExportDialog::adapt);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, &ExportDialog::exportOnceTried);
        connect(m_anyway, &QPushButton::clicked, this, &ExportDialog::exportNow);
        connect(m_file->pythonButton, &QPushButton::clicked, this,
                [this] { askPython(m_workspace.run, this, [this] { tryCopy(); }); });
        connect(m_file->trustButton, &QPushButton::clicked, this, [this] {
            m_workspace.run.trust(m_untrusted);
            tryCopy();
        });
        connect(&workspace.document, &Document::aboutToOpen, this, &QDialog::reject);
        connect(&workspace.document, &Document::changed, this, &ExportDialog::adaptSoon);
        showReport(nullptr, "Adapting…", false);
        m_delay.start(0);
    }

private:
    QLayout* makeChoices()
    {
        const QVariantMap& last = m_workspace.exportChoices;
        m_target->setAccessibleName("Target");
        for (const Target& each : allTargets())
            m_target->addItem(toQt(each.name), toQt(each.key));
        const Target* checked = m_workspace.analysis.target();
        m_target->setCurrentIndex(std::max(0, m_target->findData(checked ? toQt(checked->key) : last["target"])));
        m_precision->setAccessibleName("Precision");
        listPrecisions(last["precision"]);
        m_batch->setAccessibleName("Batch size");
        m_batch->setPlaceholderText("As it is. Type a number, or ? for any");
        m_batch->setText(last["batch"].toString());
        const Model& model = m_workspace.focus.model();
        m_outputs->setMaxLength(INT_MAX);
        m_outputs->setText(toQt(joinWords(outputsToKeep(model))));
        m_outputs->setPlaceholderText(model.meta ? "Those of the signature" : "Those of the model");
        m_outputs->allowPicking(true);
        m_samples->setText(toQt(m_workspace.run.samples));
        connect(m_target, &QComboBox::currentIndexChanged, this, [this] {
            listPrecisions(m_precision->currentData());
            adaptSoon();
        });
        connect(m_precision, &QComboBox::currentIndexChanged, this, &ExportDialog::adaptSoon);
        for (QLineEdit* field : std::initializer_list<QLineEdit*>{m_batch, m_outputs, m_samples})
            connect(field, &QLineEdit::textChanged, this, &ExportDialog::adaptSoon);
        auto* form = new QFormLayout;
        form->addRow("&Target", m_target);
        form->addRow("&Precision", m_precision);
        form->addRow("Opset", makeOnnxChoices(form));
        form->addRow("&Batch size", m_batch);
        form->addRow("&Outputs", m_outputs);
        form->addRow("&Samples", m_samples);
        form->setRowVisible(m_onnxChoices, target().isLowered);
        return form;
    }

    QWidget* makeOnnxChoices(QFormLayout* form)
    {
        m_opset->setAccessibleName("Opset");
        m_opset->setRange(onnx::firstOpset, onnx::defaultOpset);
        m_opset->setValue(m_workspace.exportChoices.value("opset", onnx::defaultOpset).toInt());
        m_channelsFirst->setChecked(m_workspace.exportChoices.value("channelsFirst").toBool());
        auto* row = new QHBoxLayout(m_onnxChoices);
        row->setContentsMargins({});
        row->addWidget(m_opset);
        row->addWidget(m_channelsFirst, 1);
        connect(m_opset, &QSpinBox::valueChanged, this, &ExportDialog::adaptSoon);
        connect(m_channelsFirst, &QCheckBox::toggled, this, &ExportDialog::adaptSoon);
        connect(m_target, &QComboBox::currentIndexChanged, this,
                [this, form] { form->setRowVisible(m_onnxChoices, target().isLowered); });
        return m_onnxChoices;
    }

    void listPrecisions(const QVariant& chosen)
    {
        const QSignalBlocker blocker(m_precision);
        m_precision->clear();
        for (const auto& [key, name] : precisions)
            if (key == precisions.front().key || std::ranges::count(target().compressions, key) > 0 ||
                (key == precisions.back().key && !target().convertedSuffix.empty()))
                m_precision->addItem(name, key);
        m_precision->setCurrentIndex(std::max(0, m_precision->findData(chosen)));
    }

    [[nodiscard]] const Target& target() const { return allTargets()[m_target->currentIndex()]; }

    [[nodiscard]] std::string precision() const { return m_precision->currentData().toString().toStdString(); }

    [[nodiscard]] Gesture gesture() const
    {
        std::vector<Words> steps;
        if (const QString batch = m_batch->text().trimmed(); !batch.isEmpty())
            steps.push_back({"set-batch", batch.toStdString()});
        if (target().isLowered && m_channelsFirst->isChecked())
            steps.push_back({"channels-first"});
        Words adapting{"adapt", target().key};
        for (const std::string& name : splitWords(m_outputs->value()))
            adapting.insert(adapting.end(), {"--to", name});
        steps.push_back(adapting);
        // Weights are compressed once all that can be is folded into them, and the target may want them in its own way.
        if (std::ranges::count(target().compressions, precision()) > 0)
            steps.insert(steps.end(), {{"compress", precision()}, adapting});
        return Gesture::ofAll(steps);
    }

    void adaptSoon()
    {
        m_job.cancel();
        m_wantsExport = false;
        showReport(nullptr, "Adapting…", false);
        m_delay.start(120);
    }

    void adapt()
    try {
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
        m_copy = {std::move(adapted), &target()};
        m_mayExport = false;
        m_export->setEnabled(!isRefusal);
        m_anyway->hide();
        m_file->showPending({});
        layout()->activate();
        m_report->setMinimumHeight(std::max(m_report->minimumHeight(), m_report->heightForWidth(m_report->width())));
        tryCopy();
    }

    void tryCopy()
    {
        if (!m_copy.model)
            return;
        RunState& run = m_workspace.run;
        run.samples = m_samples->text().trimmed().toStdString();
        const bool int8 = precision() == "int8";
        if (int8 && run.samples.empty()) {
            showTrial(RunProblem(Refusal("int8 is calibrated on real inputs, so choose a folder of samples")));
            return;
        }
        m_file->showPending(toQt(cat("Trying it in ", target().name, "…")));
        // To cancel would end the child, which takes far longer to start than a trial does to finish.
        if (m_trial.isBusy())
            return;
        CompareOptions options{run.feedsOf(*m_copy.model), {}, defaultTolerance, false, {"the open model", "the copy"}};
        options.findsFirstDifference = m_precision->currentIndex() == 0;
        const auto work = [copy = m_copy, choices = ShipmentChoices{int8, m_opset->value()}, options,
                           original = m_workspace.focus.snapshot(), runners = run.runners(),
                           limits = run.limits()](const Progress& progress) {
            return attempt([&] {
                RunTask task(*runners, limits, progress);
                return tryShipment(task, *original, *copy.model, *copy.target, choices, options);
            });
        };
        m_trial.run({}, work, [this, tried = m_copy.model](const std::variant<Shipment, RunProblem>& result) {
            if (tried == m_copy.model)
                showTrial(result);
            else
                tryCopy();
        });
    }

    void showTrial(const std::variant<Shipment, RunProblem>& result)
    {
        if (const RunProblem* problem = std::get_if<RunProblem>(&result)) {
            m_file->showProblem(*problem);
            m_untrusted = problem->untrusted;
            m_copy.verdict = "It could not be tried. " + problem->message;
        } else {
            const Shipment& shipment = std::get<Shipment>(result);
            const std::optional<Comparison>& found = shipment.comparison;
            const bool isLossy = m_precision->currentIndex() > 0;
            m_mayExport = !found || found->isEqual() || (isLossy && found->isConclusive());
            m_file->showShipment(shipment, !m_mayExport);
            m_copy.converted = std::make_shared<const std::string>(shipment.converted);
            m_copy.verdict = shipmentText(shipment, !m_mayExport);
        }
        m_export->setEnabled(m_mayExport);
        m_anyway->setVisible(!m_mayExport && (m_copy.converted || target().convertedSuffix.empty()));
        if (std::exchange(m_wantsExport, false) && m_mayExport)
            exportNow();
    }

    void exportOnceTried()
    {
        m_wantsExport = true;
        if (m_mayExport)
            exportNow();
    }

    void exportNow()
    {
        m_workspace.exportChoices = {{"target", m_target->currentData()},
                                     {"precision", m_precision->currentData()},
                                     {"batch", m_batch->text()},
                                     {"opset", m_opset->value()},
                                     {"channelsFirst", m_channelsFirst->isChecked()}};
        accept();
        m_write(m_copy);
    }

    Workspace& m_workspace;
    std::function<void(const AdaptedCopy&)> m_write;
    QComboBox* m_target = new QComboBox;
    QComboBox* m_precision = new QComboBox;
    QWidget* m_onnxChoices = new QWidget;
    QSpinBox* m_opset = new QSpinBox;
    QCheckBox* m_channelsFirst = new QCheckBox("Pictures go in and out with their &channels first");
    QLineEdit* m_batch = new QLineEdit;
    NameEdit* m_outputs;
    QLineEdit* m_samples = samplesField();
    QLabel* m_report = plainLabel();
    ShipmentView* m_file = new ShipmentView;
    QPushButton* m_export = nullptr;
    QPushButton* m_anyway = nullptr;
    AdaptedCopy m_copy;
    Sources m_untrusted;
    /// Whether the trial has found nothing wrong, and whether Export was pressed before it ended.
    bool m_mayExport = false;
    bool m_wantsExport = false;
    QTimer m_delay;
    Job m_job;
    Job m_trial;
};
} // namespace

QDialog* askExportTarget(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write)
{
    auto* dialog = new ExportDialog(workspace, parent, std::move(write));
    dialog->show();
    return dialog;
}
} // namespace graft
