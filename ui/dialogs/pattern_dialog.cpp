#include "ui/dialogs/pattern_dialog.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/pattern/example.h"
#include "model/pattern/forms.h"
#include "model/steps/expressions/rewrite.h"
#include "model/values/tensor_text.h"
#include "ui/dialogs/placing.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"
#include "ui/widgets/look.h"
#include "ui/widgets/pattern_edit.h"

#include <QFormLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QShowEvent>
#include <QVBoxLayout>

namespace graft {
namespace {
/// Any further matches are replaced too, but cannot be unticked.
constexpr int mostListed = 5000;

/// The ops that compute the tensor and are new, as an expression on the names of the others.
std::string newOpsText(const Graph& before, const Graph& after, Tensor tensor, int depth)
{
    constexpr int deepest = 6;
    const Op& op = after.op(tensor.op);
    if (depth > 0 && before.contains(tensor.op))
        return tensor.port == 0 ? opName(after, tensor.op) : tensorName(after, tensor);
    if (isConst(op))
        return tensorLiteral(op.attr("value").tensor(), deepest).value_or("Const");
    const auto inputText = [&](Tensor input) { return newOpsText(before, after, input, depth + 1); };
    return cat(op.type, '(', depth < deepest ? join(op.dataInputs(), ", ", inputText) : "…", ')');
}

/// What the steps make of the first match, and of the whole model.
QString previewOf(const Model& model, std::span<const StepOutcome> outcomes, const std::string& function,
                  const Match& first)
{
    const Model edited = withOutcomes(model, outcomes);
    const Graph& before = model.graph(function);
    const Graph& after = edited.graph(function);
    const StepReport& report = outcomes[0].report;
    const std::string name = tensorName(before, first.result);
    const auto moved = std::ranges::find(report.moved, name, &std::pair<std::string, std::string>::first);
    const Tensor result = moved == report.moved.end() ? first.result : resolveTensor(after, moved->second);
    const auto gain = reachedOpCount(edited) - reachedOpCount(model);
    QString text = after.contains(result.op) ? labelText(cat("The first becomes ", opName(after, result.op), " = ",
                                                             newOpsText(before, after, result, 0), '.'))
                                             : QString("The first is part of another match, and goes.");
    if (gain != 0)
        text += toQt(cat("\nIn all, the model ", gain > 0 ? "gains " : "loses ", counted(std::abs(gain), "op"), '.'));
    if (const QString warnings = warningSummary(outcomes, 1); !warnings.isEmpty())
        text += "\nWarning: " + warnings;
    return text;
}
} // namespace

PatternDialog::PatternDialog(Workspace& workspace, QWidget* parent)
    : TrialDialog(workspace, parent, "Find and Replace", "patterns.md", "Replace &All")
    , m_pattern(new PatternEdit("Pattern"))
    , m_expression(new PatternEdit("Replacement"))
    , m_count(plainLabel())
    , m_list(new QListWidget)
    , m_exampleJob(workspace.jobs)
{
    resize(560, 460);
    m_pattern->setPlaceholderText("gelu(x), or Mul(x, Sigmoid(x))");
    m_expression->setPlaceholderText("Relu(x)");
    m_count->setObjectName("count");
    m_list->setAccessibleName("Matches");
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setUniformItemSizes(true);
    auto* form = new QFormLayout;
    form->addRow("&Find", m_pattern);
    form->addRow("&Replace with", m_expression);
    fields().addLayout(form);
    fields().addWidget(m_count);
    fields().addWidget(m_list, 1);

    connect(m_pattern, &QLineEdit::textChanged, this, &PatternDialog::trySoon);
    connect(m_expression, &QLineEdit::textChanged, this, &PatternDialog::trySoon);
    connect(m_list, &QListWidget::itemChanged, this, &PatternDialog::trySoon);
    connect(m_list, &QListWidget::currentRowChanged, this, [this, &workspace](int row) {
        if (row >= 0 && m_model == workspace.focus.snapshot())
            workspace.focus.goTo(m_rows[row].function, m_rows[row].match.result.op);
    });
    connect(this, &QDialog::finished, this, [&workspace] { workspace.walk.spotlight({}, {}); });
    describeSelection();
}

void PatternDialog::showEvent(QShowEvent* event)
{
    if (!event->spontaneous())
        placeBesideSelection(*this, workspace().focus);
    TrialDialog::showEvent(event);
}

void PatternDialog::describeSelection()
{
    const Focus& focus = workspace().focus;
    if (focus.selection().ops.empty())
        return;
    m_expression->setFocus();
    m_exampleJob.run(
        {},
        [model = focus.shown(), function = focus.function(), ops = focus.selection().ops](const Progress&) {
            return patternLike(*model, function, OpSet(ops));
        },
        [this](const std::string& pattern) {
            m_pattern->setText(toQt(pattern));
            m_pattern->setCursorPosition(0);
        },
        [this](const Diagnostic& failure) { showVerdict(windowText(failure), true); });
}

void PatternDialog::forgetTrial()
{
    // A replacement that is refused leaves the matches as they are.
    if (m_pattern->text().toStdString() != m_searched) {
        m_model = nullptr;
        showMatches({}, {});
    }
}

void PatternDialog::tryFields()
{
    const std::string text = m_pattern->text().toStdString();
    const ModelPtr model = workspace().focus.snapshot();
    if (text == m_searched && model == m_model) {
        highlight();
        preview();
        return;
    }
    using Found = std::pair<std::vector<MatchesInGraph>, std::string>;
    const auto work = [model, text](const Progress& progress) {
        // A lone name would match every op, and is most likely a type that is half typed.
        if (text.find('(') == std::string::npos)
            return Found();
        const Pattern pattern = readPattern(text);
        return Found(findMatches(*model, pattern, {}, progress), doubtAbout(*model, pattern));
    };
    const auto show = [this, model, text](Found found) {
        m_model = model;
        m_searched = text;
        showMatches(std::move(found.first), asSentence(toQt(found.second)));
        preview();
    };
    inBackground(work, show);
}

void PatternDialog::showMatches(std::vector<MatchesInGraph> found, const QString& remark)
{
    const QSignalBlocker quiet(m_list);
    m_list->clear();
    m_rows.clear();
    for (MatchesInGraph& each : found) {
        for (Match& match : each.matches) {
            if (m_list->count() < mostListed) {
                const bool isHere = workspace().focus.shownOp(each.function, match.result.op) != noOp;
                const std::string place = isHere                  ? ""
                                          : each.function.empty() ? " at the top level"
                                                                  : cat(" in ", plainFunctionName(each.function));
                auto* item =
                    new QListWidgetItem(labelText(opName(m_model->graph(each.function), match.result.op) + place));
                item->setCheckState(Qt::Checked);
                m_list->addItem(item);
            }
            m_rows.push_back({each.function, std::move(match)});
        }
    }
    const auto count = std::ssize(m_rows);
    m_count->setText(
        !m_model || m_searched.find('(') == std::string::npos ? QString()
        : count == 0
            ? "No match. " + remark
            : toQt(cat(matchCount(count),
                       count > mostListed ? cat(", of which the first ", withCommas(mostListed), " are listed") : "")));
    highlight();
}

bool PatternDialog::isTicked(int row) const
{
    return row >= m_list->count() || m_list->item(row)->checkState() == Qt::Checked;
}

void PatternDialog::highlight()
{
    std::vector<OpId> ops;
    std::vector<OpId> lastOps;
    for (int row = 0; row < std::ssize(m_rows); ++row) {
        const auto& [function, match] = m_rows[row];
        if (const OpId last = workspace().focus.shownOp(function, match.result.op); last != noOp && isTicked(row)) {
            for (const OpId op : match.ops)
                ops.push_back(workspace().focus.shownOp(function, op));
            lastOps.push_back(last);
        }
    }
    std::erase(ops, noOp);
    workspace().walk.spotlight("The matches of the pattern.", OpSet(ops).ids(), std::move(lastOps));
}

Gesture PatternDialog::gesture() const
{
    Words step{"rewrite", m_pattern->value(), m_expression->value()};
    for (int row = 0; row < m_list->count(); ++row)
        if (!isTicked(row))
            step.insert(step.end(),
                        {"--except", matchName(*m_model, m_rows[row].function, m_rows[row].match.result.op)});
    return Gesture::of(std::move(step));
}

void PatternDialog::preview()
{
    int first = 0;
    while (first < std::ssize(m_rows) && !isTicked(first))
        ++first;
    if (first == std::ssize(m_rows) || m_expression->value().empty()) {
        showVerdict(first == std::ssize(m_rows) ? "" : "To replace them, type an expression on the pattern's names.");
        conclude(false);
        return;
    }
    const auto describe = [row = m_rows[first]](const Model& model, std::span<const StepOutcome> outcomes,
                                                const Progress&) {
        return previewOf(model, outcomes, row.function, row.match);
    };
    tryGesture(gesture(), describe, [this](const QString& text) {
        showVerdict(text);
        conclude(true);
    });
}
} // namespace graft
