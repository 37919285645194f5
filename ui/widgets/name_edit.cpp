#include "ui/widgets/name_edit.h"

#include "model/base/text.h"
#include "model/walk/search.h"
#include "ui/widgets/icons.h"
#include "ui/widgets/keys.h"

#include <QAbstractItemView>
#include <QAction>
#include <QCompleter>
#include <QStringListModel>

namespace graft {
NameEdit::NameEdit(Focus& focus, const QString& accessibleName, QWidget* parent)
    : QLineEdit(parent)
    , m_focus(focus)
    , m_completer(new QCompleter(this))
{
    setAccessibleName(accessibleName);
    // By default, Qt cuts a long list of names short without a word.
    setMaxLength(INT_MAX);
    auto* names = new QStringListModel(this);
    m_completer->setModel(names);
    m_completer->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
    m_completer->setWidget(this);
    connect(this, &QLineEdit::textEdited, this, [this, names](const QString& text) {
        const QString typed = text.mid(lastNameStart(text));
        names->setStringList(typed.isEmpty() ? QStringList() : completionsFor(m_focus.graph(), text));
        if (names->rowCount() == 0 || names->stringList().contains(typed)) {
            m_completer->popup()->hide();
            return;
        }
        m_completer->popup()->setTextElideMode(Qt::ElideMiddle);
        m_completer->popup()->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_completer->complete();
    });
    connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this,
            [this](const QString& name) { setText(text().left(lastNameStart(text())) + name); });
}

void NameEdit::keyPressEvent(QKeyEvent* event)
{
    // While names are offered, Enter takes one, and must not also submit the half-typed text.
    if (pressesEnter(*event) && m_completer->popup()->isVisible())
        event->ignore();
    else
        QLineEdit::keyPressEvent(event);
}

void NameEdit::allowPicking(bool asTensor)
{
    QAction* pick = addAction(lineIcon("pick"), TrailingPosition);
    pick->setToolTip("Pick it: click here, and then in the graph");
    pick->setCheckable(true);
    connect(pick, &QAction::toggled, this, [this, usual = placeholderText()](bool isPicking) {
        setPlaceholderText(isPicking ? "Now click it in the graph" : usual);
        if (!isPicking)
            return;
        clear();
        m_focus.select({});
    });
    connect(&m_focus, &Focus::selectionChanged, this, [this, pick, asTensor] {
        if (!pick->isChecked())
            return;
        const Graph& graph = m_focus.graph();
        const std::vector<Tensor> tensors = m_focus.selection().tensors(graph);
        if (tensors.empty() && m_focus.selection().singleOp() == noOp)
            return;
        const OpId op = m_focus.selection().singleOp() == noOp ? tensors[0].op : m_focus.selection().singleOp();
        setText(toQt(asTensor && !tensors.empty() ? tensorName(graph, tensors[0]) : opName(graph, op)));
        pick->setChecked(false);
    });
}

int lastNameStart(const QString& text)
{
    return std::max(text.lastIndexOf(' '), text.lastIndexOf('=')) + 1;
}

QStringList completionsFor(const Graph& graph, const QString& text)
{
    constexpr std::size_t mostNames = 60;
    QStringList names;
    for (const OpId op : opsNamedLike(graph, text.mid(lastNameStart(text)).toStdString(), mostNames))
        names.append(toQt(opName(graph, op)));
    return names;
}
} // namespace graft
