#include "ui/dialogs/command_bar.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/banner.h"
#include "ui/widgets/name_edit.h"
#include "ui/widgets/rows_view.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QVBoxLayout>

namespace graft {
namespace {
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
    , m_help(plainLabel())
    , m_list(new RowsView("Offers", {0, 0}))
{
    setAttribute(Qt::WA_DeleteOnClose);
    m_field->setAccessibleName("Command");
    m_field->setMaxLength(INT_MAX);
    m_field->setPlaceholderText("An action, an op's name, or a step such as: cut dropout/mul");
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
    resize(std::min(760, parent->width() - 40), 380);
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
    for (const bool byTitle : {true, false})
        for (QAction* action : m_actions.all())
            if (const QString title = action->text().remove('&');
                action->isEnabled() && holdsAll(title) == byTitle && holdsAll(title + ' ' + action->statusTip()))
                m_offers.push_back({title, action->toolTip(), [action] { action->trigger(); }});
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
            m_offers.insert(name == text ? m_offers.begin() : m_offers.end(),
                            {"Step: " + name, toQt(kind.syntax.summary), {}, name + ' '});
    const bool isTypingName = lastNameStart(text) < text.size() && (step || lastNameStart(text) == 0);
    for (const QString& name : isTypingName ? completionsFor(graph, text) : QStringList()) {
        const OpId op = resolveOp(graph, name.toStdString());
        m_offers.push_back({name, toQt(graph.op(op).type), {}, text.left(lastNameStart(text)) + name});
        if (!step)
            m_offers.back().run = [&focus = m_workspace.focus, op] { focus.goTo({{op}}); };
    }
    m_help->setVisible(step != nullptr);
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
