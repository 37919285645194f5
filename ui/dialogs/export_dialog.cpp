#include "ui/dialogs/export_dialog.h"

#include "model/base/text.h"
#include "model/onnx/lower_model.h"
#include "ui/dialogs/optimise_dialog.h"
#include "ui/dialogs/prompts.h"
#include "ui/dialogs/python_dialog.h"
#include "ui/dialogs/shipment_view.h"
#include "ui/dialogs/trial_dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace graft {
namespace {
struct Adaptation {
    ModelPtr model;
    QStringList lines;
};

Adaptation adaptedCopy(const Model& model, std::span<const StepOutcome> outcomes, const Progress& /*progress*/)
{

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

class ExportDialog : public TrialDialog {
public:
    ExportDialog(Workspace& workspace, QWidget* parent, std::function<void(const AdaptedCopy&)> write)
        : TrialDialog(workspace, parent, "Export For", "shipping.md#export-for-a-target", "&Export…")
        , m_write(std::move(write))
        , m_outputs(new NameEdit(workspace.focus, "Outputs"))
        , m_anyway(addButton("Export &Anyway…"))
        , m_trial(workspace.jobs)
    {
        setMinimumWidth(600);
        fields().addLayout(makeChoices());
        fields().addWidget(headingLabel("The file"));
        fields().addWidget(m_file);
        fields().addWidget(headingLabel("What is done to the copy"));
        forgetTrial();
        connect(m_anyway, &QPushButton::clicked, this, &ExportDialog::acceptAnyway);
        connect(m_file->pythonButton, &QPushButton::clicked, this,
                [this, &workspace] { askPython(workspace.run, this, [this] { trySoon(); }); });
        connect(m_file->trustButton, &QPushButton::clicked, this, [this, &workspace] {
            workspace.run.trust(m_untrusted);
            trySoon();
        });
    }

private:
    QLayout* makeChoices()
    {
        const QVariantMap& last = workspace().exportChoices;
        m_target->setAccessibleName("Target");
        for (const Target& each : allTargets())
            m_target->addItem(toQt(each.name), toQt(each.key));
        const Target* checked = workspace().analysis.target();
        m_target->setCurrentIndex(std::max(0, m_target->findData(checked ? toQt(checked->key) : last["target"])));
        m_precision->setAccessibleName("Precision");
        listPrecisions(last["precision"]);
        m_batch->setAccessibleName("Batch size");
        m_batch->setPlaceholderText("As it is. Type a number, or ? for any");
        m_batch->setText(last["batch"].toString());
        const Model& model = workspace().focus.model();
        m_outputs->setMaxLength(INT_MAX);
        m_outputs->setText(toQt(joinWords(outputsToKeep(model))));
        m_outputs->setPlaceholderText(model.meta ? "Those of the signature" : "Those of the model");
        m_outputs->allowPicking(true);
        m_samples->setText(toQt(workspace().run.samples));
        connect(m_target, &QComboBox::currentIndexChanged, this, [this] {
            listPrecisions(m_precision->currentData());
            trySoon();
        });
        connect(m_precision, &QComboBox::currentIndexChanged, this, &ExportDialog::trySoon);
        for (QLineEdit* field : std::initializer_list<QLineEdit*>{m_batch, m_outputs, m_samples})
            connect(field, &QLineEdit::textChanged, this, &ExportDialog::trySoon);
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
        m_opset->setValue(workspace().exportChoices.value("opset", onnx::defaultOpset).toInt());
        m_channelsFirst->setChecked(workspace().exportChoices.value("channelsFirst").toBool());
        auto* row = new QHBoxLayout(m_onnxChoices);
        row->setContentsMargins({});
        row->addWidget(m_opset);
        row->addWidget(m_channelsFirst, 1);
        connect(m_opset, &QSpinBox::valueChanged, this, &ExportDialog::trySoon);
        connect(m_channelsFirst, &QCheckBox::toggled, this, &ExportDialog::trySoon);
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

    void tryFields() override
    {
        forgetTrial();
        showVerdict("Adapting…");
        tryGesture(gesture(), adaptedCopy, [this](const Adaptation& adapted) {
            m_copy = {adapted.model, &target()};
            showVerdict(adapted.lines.join('\n'));
            tryCopy();
        });
    }

    void forgetTrial() override
    {
        m_copy = {};
        m_anyway->hide();
        m_file->showPending({});
    }

    void tryCopy()
    {
        if (!m_copy.model)
            return;
        RunState& run = workspace().run;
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
                           original = workspace().focus.snapshot(), runners = run.runners(),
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
        bool mayExport = false;
        if (const RunProblem* problem = std::get_if<RunProblem>(&result)) {
            m_file->showProblem(*problem);
            m_untrusted = problem->untrusted;
            m_copy.verdict = "It could not be tried. " + problem->message;
        } else {
            const auto& shipment = std::get<Shipment>(result);
            const std::optional<Comparison>& found = shipment.comparison;
            const bool isLossy = m_precision->currentIndex() > 0;
            mayExport = !found || found->isEqual() || (isLossy && found->isConclusive());
            m_file->showShipment(shipment, !mayExport);
            m_copy.converted = std::make_shared<const std::string>(shipment.converted);
            m_copy.verdict = shipmentText(shipment, !mayExport);
        }
        m_anyway->setVisible(!mayExport && (m_copy.converted || target().convertedSuffix.empty()));
        growToFit();
        conclude(mayExport);
    }

    void finish(const Gesture& /*tried*/) override
    {
        workspace().exportChoices = {{"target", m_target->currentData()},
                                     {"precision", m_precision->currentData()},
                                     {"batch", m_batch->text()},
                                     {"opset", m_opset->value()},
                                     {"channelsFirst", m_channelsFirst->isChecked()}};
        m_write(m_copy);
    }

    std::function<void(const AdaptedCopy&)> m_write;
    QComboBox* m_target = new QComboBox;
    QComboBox* m_precision = new QComboBox;
    QWidget* m_onnxChoices = new QWidget;
    QSpinBox* m_opset = new QSpinBox;
    QCheckBox* m_channelsFirst = new QCheckBox("Pictures go in and out with their &channels first");
    QLineEdit* m_batch = new QLineEdit;
    NameEdit* m_outputs;
    QLineEdit* m_samples = samplesField();

    ShipmentView* m_file = new ShipmentView;

    QPushButton* m_anyway;
    AdaptedCopy m_copy;
    Sources m_untrusted;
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
