#include "ui/dialogs/command_bar.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/look.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/rows_view.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QVBoxLayout>

#include <ranges>

namespace graft {
namespace {
/// What people may type for an action, beyond its title and its tip.
QString otherWordsFor(const QAction& action)
{
    static const std::map<QString, QString> words{
        {"file.exportFor",
         "tflite litert tfjs onnx opencv convert quantize quantise int8 fp16 float16 mobile web deploy ship"},
        {"file.picture", "screenshot image print diagram"},
        {"model.prepare", "preprocess preprocessing resize normalize normalise rescale mean std bgr uint8 jpeg"},
        {"model.finish", "postprocess postprocessing softmax topk top-k argmax"},
        {"model.optimise", "optimize simplify fold fuse compress quantize quantise shrink smaller"},
        {"model.inference", "training eval is_training dropout"},
        {"model.channels", "nchw nhwc transpose layout"},
        {"model.classes", "head finetune logits"},
        {"model.state", "rnn lstm stateful streaming"},
        {"model.batch", "dynamic"},
        {"model.prune", "prune dead unused strip"},
        {"model.append", "merge combine chain"},
        {"op.keepUpTo", "truncate backbone features subgraph"},
        {"op.shape", "resize reshape input size"},
        {"op.value", "weights kernel"},
        {"op.bypass", "skip drop"},
        {"changes.file", "diff"},
        {"run.run", "predict infer execute"},
        {"run.verify", "test validate check"},
        {"run.firstNaN", "debug overflow"},
        {"colour.time", "profile latency slow speed"},
        {"look.dark", "theme mode"},
        {"look.light", "theme mode"},
        {"help.manual", "help docs documentation tutorial"},
    };
    const auto found = words.find(action.objectName());
    return (found == words.end() ? QString() : found->second) + (action.statusTip().contains("olour") ? " color" : "");
}

/// The step whose name, followed by a space, begins the text; or null.
const StepKind* typedStep(const QString& text)
{
    const auto kind = std::ranges::find_if(
        allSteps().kinds(), [&](const StepKind& kind) { return text.startsWith(toQt(kind.syntax.name) + ' '); });
    return kind == allSteps().kinds().end() ? nullptr : &*kind;
}
} // namespace

CommandBar::CommandBar(Workspace& workspace, const ActionSet& actions, QWidget* parent)
    : QDialog(parent, Qt::Popup)
    , m_workspace(workspace)
    , m_actions(actions)
    , m_field(new QLineEdit)
    , m_help(hintLabel())
    , m_list(new RowsView("Offers", {0, 0}))
{
    setAttribute(Qt::WA_DeleteOnClose);
    m_field->setAccessibleName("Command");
    m_field->setMaxLength(INT_MAX);
    m_field->setPlaceholderText("What do you want to do? Type an action, an op's name or a step");
    m_field->installEventFilter(this);
    m_list->setFocusPolicy(Qt::NoFocus);
    m_list->setTextElideMode(Qt::ElideRight);
    auto* panel = new QFrame;
    panel->setFrameShape(QFrame::StyledPanel);
    auto* layout = new QVBoxLayout(panel);
    layout->addWidget(m_field);
    layout->addWidget(m_help);
    layout->addWidget(m_list);
    setLayout(new QVBoxLayout);
    this->layout()->setContentsMargins({});
    this->layout()->addWidget(panel);
    resize(std::min(760, parent->width() - 40), std::min(380, parent->height() - 80));
    move(parent->mapToGlobal(QPoint((parent->width() - width()) / 2, 70)));
    connect(m_field, &QLineEdit::textChanged, this, &CommandBar::offer);
    connect(m_list, &RowsView::clicked, this, [this](const QModelIndex& index) { take(index.row()); });
    offer();
    m_field->setFocus();
}

void CommandBar::offerActions(const QString& wanted)
{
    const QStringList words = wanted.split(' ', Qt::SkipEmptyParts);
    const auto holdsAll = [&](const QString& text) {
        return std::ranges::all_of(words,
                                   [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    };
    std::vector<std::pair<int, QAction*>> ranked;
    for (QAction* action : m_actions.all()) {
        const QString title = action->text().remove('&');
        const QString named = title + ' ' + otherWordsFor(*action);
        const int closeness = title.startsWith(wanted, Qt::CaseInsensitive) ? 0
                              : holdsAll(title)                             ? 1
                              : holdsAll(named)                             ? 2
                                                                            : 3;
        // Of two that fit as well, the one that works on the selection is likelier meant.
        const bool takesSelection = !m_workspace.focus.selection().isEmpty() && action->objectName().startsWith("op.");
        if (action->isEnabled() && holdsAll(named + ' ' + action->statusTip()))
            ranked.emplace_back(2 * closeness + (takesSelection && !words.empty() ? 0 : 1), action);
    }
    std::ranges::stable_sort(ranked, {}, &std::pair<int, QAction*>::first);
    for (QAction* action : std::views::values(ranked))
        m_offers.push_back({action->text().remove('&'), action->toolTip(), [action] { action->trigger(); }});
}

void CommandBar::offer()
{
    const QString text = m_field->text();
    const bool hasModel = m_workspace.document.isOpen();
    const StepKind* step = hasModel ? typedStep(text) : nullptr;
    const Graph& graph = m_workspace.focus.graph();
    m_offers.clear();
    offerActions(text);
    // "add default" is on its way to an action's title, and not to an op named "default".
    const bool namesAnOp = graph.find(text.mid(lastNameStart(text)).toStdString()) != noOp || text.endsWith(' ');
    if (step)
        std::erase_if(m_offers, [&](const Offer& offer) {
            return namesAnOp || !offer.text.startsWith(text, Qt::CaseInsensitive);
        });
    const bool preselects = !step || !m_offers.empty();
    for (const StepKind& kind : allSteps().kinds())
        if (const QString name = toQt(kind.syntax.name); hasModel && !step && name.contains(text.trimmed()))
            m_offers.push_back({"Step: " + name, toQt(kind.syntax.summary), {}, name + ' '});
    const bool isTypingName = lastNameStart(text) < text.size() && (step || lastNameStart(text) == 0);
    for (const QString& name : isTypingName ? completionsFor(graph, text) : QStringList()) {
        const OpId op = resolveOp(graph, name.toStdString());
        m_offers.push_back({name, toQt(graph.op(op).type), {}, text.left(lastNameStart(text)) + name});
        if (!step)
            m_offers.back().run = [&focus = m_workspace.focus, op] { focus.goTo({{op}}); };
    }
    m_help->setVisible(step || m_offers.empty());
    m_help->setText("No action, step or op matches. F1 opens the manual, which can be searched.");
    if (step)
        m_help->setText(toQt(cat(usageLine(step->syntax), '\n', step->syntax.summary, " Tab completes a name.")));
    m_list->setRows(std::ssize(m_offers),
                    [this](int row) { return RowCells{{m_offers[row].text, m_offers[row].hint}}; });
    if (preselects)
        m_list->selectRow(0);
}

bool CommandBar::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    const int row = m_list->currentRow();
    switch (const int key = static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down: m_list->selectRow(std::max(0, row + (key == Qt::Key_Up ? -1 : 1))); return true;
    case Qt::Key_Tab:
        if (const auto offer = std::find_if(m_offers.begin() + std::max(0, row), m_offers.end(),
                                            [](const Offer& each) { return !each.completed.isEmpty(); });
            offer != m_offers.end())
            m_field->setText(QString(offer->completed));
        return true;
    case Qt::Key_Return:
    case Qt::Key_Enter:
        if (row >= 0)
            take(row);
        else if (m_workspace.document.isOpen())
            runTypedStep();
        return true;
    default: return false;
    }
}

void CommandBar::take(int row)
{
    const Offer offer = m_offers[row];
    if (!offer.run) {
        m_field->setText(offer.completed);
        return;
    }
    accept();
    offer.run();
}

void CommandBar::runTypedStep()
{
    try {
        const Words words = splitWords(m_field->text().toStdString());
        if (words.empty())
            return;
        std::ignore = parseArguments(allSteps().kind(words[0]).syntax, {words.begin() + 1, words.end()});
        m_workspace.focus.applyStep(words);
        accept();
    } catch (const Error& error) {
        m_help->setText(windowText(error.diagnostic()));
        m_help->show();
    }
}
} // namespace graft
