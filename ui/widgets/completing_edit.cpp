#include "ui/widgets/completing_edit.h"

#include "ui/widgets/keys.h"

#include <QAbstractItemView>
#include <QCompleter>
#include <QStringListModel>

namespace graft {
CompletingEdit::CompletingEdit(const QString& accessibleName, QWidget* parent)
    : QLineEdit(parent)
    , m_completer(new QCompleter(this))
{
    setAccessibleName(accessibleName);
    // By default, Qt cuts a long text short without a word.
    setMaxLength(INT_MAX);
    auto* words = new QStringListModel(this);
    m_completer->setModel(words);
    m_completer->setCompletionMode(QCompleter::UnfilteredPopupCompletion);
    m_completer->setWidget(this);
    connect(this, &QLineEdit::textEdited, this, [this, words] {
        const QString typed = text().left(cursorPosition());
        const QString word = typed.mid(wordStart(typed));
        words->setStringList(word.isEmpty() ? QStringList() : completions(typed));
        if (words->rowCount() == 0 || words->stringList().contains(word)) {
            m_completer->popup()->hide();
            return;
        }
        m_completer->popup()->setTextElideMode(Qt::ElideMiddle);
        m_completer->popup()->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        m_completer->complete();
    });
    connect(m_completer, qOverload<const QString&>(&QCompleter::activated), this, [this](const QString& word) {
        const QString start = text().left(wordStart(text().left(cursorPosition()))) + word;
        setText(start + text().mid(cursorPosition()));
        setCursorPosition(start.size());
    });
}

void CompletingEdit::keyPressEvent(QKeyEvent* event)
{
    // While words are offered, Enter takes one, and must not also submit the half-typed text.
    if (pressesEnter(*event) && m_completer->popup()->isVisible())
        event->ignore();
    else
        QLineEdit::keyPressEvent(event);
}
} // namespace graft
