#include "ui/dialogs/optimise_dialog.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/steps/simplify/simplifier.h"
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
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace graft {
namespace {
constexpr std::array sizeNames{"Ops", "Bytes of constants and variables", "Multiply-adds"};
/// In the order of `sizeNames`.
using Sizes = std::array<std::string, sizeNames.size()>;

Sizes sizesOf(const Model& model, const Progress& progress)
{
    const Cost cost = graphCost(model, {}, costsOf(model, {}, shapesOf(model, {}, progress)));
    return {withCommas(reachedOpCount(model)), figureText(cost.bytes), figureText(cost.multiplyAdds)};
}

struct Trial {
    Sizes before;
    Sizes after;
    /// The ops that each pass removes, and those that go before, by freezing.
    std::vector<std::int64_t> tally = {};
    std::int64_t frozenAway = 0;
    QString warnings = {};
};

Trial describeTrial(const Model& model, std::span<const StepOutcome> outcomes, const Progress& progress)
{

    Trial trial{sizesOf(model, progress), sizesOf(withOutcomes(model, outcomes), progress)};
    trial.tally = std::ranges::find(outcomes, "simplify", [](const StepOutcome& each) {
                      return each.step.words[0];
                  })->report.tally;
    if (outcomes[0].step.words[0] == "freeze")
        trial.frozenAway = reachedOpCount(model) - reachedOpCount(withOutcomes(model, outcomes.first(1)));
    trial.warnings = warningSummary(outcomes, 2);
    return trial;
}

QLabel* figureLabel(const QString& name)
{
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    return label;
}

class OptimiseDialog : public TrialDialog {
public:
    OptimiseDialog(Workspace& workspace, QWidget* parent)
        : TrialDialog(workspace, parent, "Optimise for Inference", "shipping.md#make-it-smaller", "&Optimise")
    {
        fields().addLayout(makeChoices());
        fields().addWidget(headingLabel("Passes, and the ops that each removes"));
        fields().addLayout(makePasses());
        fields().addLayout(makeSizes());
        fields().addWidget(m_verifies);
    }

private:
    QLayout* makeChoices()
    {
        const Model& model = workspace().focus.model();
        m_outputs = new NameEdit(workspace().focus, "Outputs");
        m_outputs->setMaxLength(INT_MAX);
        m_outputs->setText(toQt(joinWords(outputsToKeep(model))));
        m_outputs->setPlaceholderText(servingSignatureKey(model).empty() ? "Every op that nothing reads"
                                                                         : "Those of the signature");
        m_outputs->allowPicking(true);
        const bool hasVariables =
            std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
        m_freeze->setChecked(hasVariables);
        m_freeze->setEnabled(hasVariables);
        m_storage->setAccessibleName("Weights");
        m_storage->addItem("As they are");
        m_storage->addItem("As float16, at half the size", "float16");
        m_storage->addItem("As uint8, at a quarter of the size", "uint8");
        connect(m_outputs, &QLineEdit::textChanged, this, &OptimiseDialog::trySoon);
        connect(m_freeze, &QCheckBox::toggled, this, &OptimiseDialog::trySoon);
        connect(m_storage, &QComboBox::currentIndexChanged, this, &OptimiseDialog::trySoon);
        auto* form = new QFormLayout;
        form->addRow("Outputs", m_outputs);
        form->addRow("Weights", m_storage);
        return form;
    }

    QLayout* makePasses()
    {
        auto* grid = new QGridLayout;
        grid->setVerticalSpacing(spacing::small);
        grid->addWidget(m_freeze, 0, 0);
        grid->addWidget(m_frozenCount, 0, 1);
        for (int row = 1; const PassInfo& pass : allPasses) {
            auto* box = new QCheckBox(toQt(pass.summary));
            box->setObjectName(toQt(pass.name));
            box->setToolTip(toQt(cat("The pass ", pass.name)));
            box->setChecked(true);
            connect(box, &QCheckBox::toggled, this, &OptimiseDialog::trySoon);
            m_passes.emplace_back(box, figureLabel(toQt(cat(pass.name, " count"))));
            grid->addWidget(box, row, 0);
            grid->addWidget(m_passes.back().second, row++, 1);
        }
        return grid;
    }

    QLayout* makeSizes()
    {
        auto* grid = new QGridLayout;
        grid->setVerticalSpacing(spacing::small);
        grid->addWidget(headingLabel("The model"), 0, 0);
        grid->setColumnStretch(0, 1);
        for (const int column : {1, 2})
            grid->setColumnMinimumWidth(column, fontMetrics().horizontalAdvance("at least 000,000,000"));
        grid->addWidget(headingLabel("Before"), 0, 1, Qt::AlignRight);
        grid->addWidget(headingLabel("After"), 0, 2, Qt::AlignRight);
        for (int row = 1; const char* name : sizeNames) {
            m_sizes.emplace_back(figureLabel(name + QString(" before")), figureLabel(name + QString(" after")));
            grid->addWidget(new QLabel(name), row, 0);
            grid->addWidget(m_sizes.back().first, row, 1);
            grid->addWidget(m_sizes.back().second, row++, 2);
        }
        return grid;
    }

    [[nodiscard]] Gesture gesture() const
    {
        Words outputs;
        for (const std::string& name : splitWords(m_outputs->value()))
            outputs.insert(outputs.end(), {"--to", name});
        std::vector<Words> steps;
        const auto addStep = [&](const char* name) {
            steps.push_back({name});
            steps.back().insert(steps.back().end(), outputs.begin(), outputs.end());
        };
        if (m_freeze->isChecked())
            addStep("freeze");
        addStep("simplify");
        for (const auto& [box, count] : m_passes)
            if (!box->isChecked())
                steps.back().insert(steps.back().end(), {"--skip", box->objectName().toStdString()});
        if (m_storage->currentData().isValid())
            steps.push_back({"compress", m_storage->currentData().toString().toStdString()});
        return Gesture::ofAll(steps);
    }

    void tryFields() override
    {
        showTrial({});
        showVerdict("Trying…");
        tryGesture(gesture(), describeTrial, [this](const Trial& trial) {
            showTrial(trial);
            showVerdict(trial.warnings);
            conclude(true);
        });
    }

    void forgetTrial() override { showTrial({}); }

    void showTrial(const Trial& trial)
    {
        const auto showCount = [&](const QCheckBox* box, QLabel* label, std::int64_t removed) {
            const bool isKnown = !trial.tally.empty() && box->isChecked();
            label->setText(toQt(isKnown ? cat(removed < 0 ? "adds " : "", withCommas(std::abs(removed))) : ""));
        };
        showCount(m_freeze, m_frozenCount, trial.frozenAway);
        for (std::size_t pass = 0; pass < m_passes.size(); ++pass)
            showCount(m_passes[pass].first, m_passes[pass].second, trial.tally.empty() ? 0 : trial.tally[pass]);
        for (std::size_t row = 0; row < m_sizes.size(); ++row) {
            if (!trial.before[row].empty())
                m_sizes[row].first->setText(toQt(trial.before[row]));
            m_sizes[row].second->setText(toQt(trial.after[row]));
        }
    }

    void finish(const Gesture& tried) override
    {
        Document& document = workspace().document;
        const ModelPtr before = document.snapshot();
        document.apply(tried);
        if (m_verifies->isChecked())
            document.afterwards([&run = workspace().run, before] { run.verifyAgainst(before, "the model before"); });
    }

    NameEdit* m_outputs = nullptr;
    QCheckBox* m_freeze = new QCheckBox("Freezes variables into constants");
    QLabel* m_frozenCount = figureLabel("freeze count");
    QComboBox* m_storage = new QComboBox;
    std::vector<std::pair<QCheckBox*, QLabel*>> m_passes;
    /// Before and after.
    std::vector<std::pair<QLabel*, QLabel*>> m_sizes;
    QCheckBox* m_verifies = new QCheckBox("Then &verify the outputs, in your TensorFlow");
};
} // namespace

QDialog* askOptimisation(Workspace& workspace, QWidget* parent)
{
    auto* dialog = new OptimiseDialog(workspace, parent);
    dialog->show();
    return dialog;
}

Words outputsToKeep(const Model& model)
{
    Words names;
    if (servingSignatureKey(model).empty())
        for (const End& output : endsOf(model).outputs)
            names.push_back(output.tensor.port == 0 ? opName(model.top, output.tensor.op)
                                                    : tensorName(model.top, output.tensor));
    return names;
}
} // namespace graft
