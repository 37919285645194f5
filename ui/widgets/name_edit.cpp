#include "ui/widgets/name_edit.h"

#include "model/base/text.h"
#include "model/walk/search.h"
#include "ui/widgets/look.h"

#include <QAction>

namespace graft {
NameEdit::NameEdit(Focus& focus, const QString& accessibleName, QWidget* parent)
    : CompletingEdit(accessibleName, parent)
    , m_focus(focus)
{
}

int NameEdit::wordStart(const QString& typed) const
{
    return lastNameStart(typed);
}

QStringList NameEdit::completions(const QString& typed) const
{
    return completionsFor(m_focus.graph(), typed);
}

void NameEdit::allowPicking(bool asTensor)
{
    QAction* pick = addFieldButton(*this, "pick", "Pick it: click here, and then in the graph");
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
