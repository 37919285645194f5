#include "ui/widgets/action_set.h"

#include "model/base/text.h"
#include "ui/widgets/icons.h"

#include <QWidget>

namespace graft {
QAction* ActionSet::add(ActionSpec spec)
{
    auto* action = new QAction(spec.text, this);
    action->setObjectName(spec.id);
    if (*spec.shortcuts != '\0')
        action->setShortcuts(QKeySequence::listFromString(spec.shortcuts));
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    action->setToolTip(keys.isEmpty() ? spec.tip : spec.tip + " (" + keys + ')');
    action->setStatusTip(spec.tip);
    action->setCheckable(spec.isOn != nullptr);
    if (spec.icon)
        action->setIcon(lineIcon(spec.icon));
    action->setIconVisibleInMenu(false);
    connect(action, &QAction::triggered, this, [this, run = spec.run] {
        run();
        refresh();
    });
    m_window.addAction(action);
    m_entries.push_back({action, std::move(spec)});
    return action;
}

QAction* ActionSet::addAlways(ActionSpec spec)
{
    QAction* action = add(std::move(spec));
    m_entries.back().needsModel = false;
    return action;
}

QAction* ActionSet::action(std::string_view id) const
{
    const auto found = std::ranges::find(m_entries, id, [](const Entry& entry) { return entry.spec.id; });
    if (found == m_entries.end())
        throw std::logic_error(cat("there is no action ", id));
    return found->action;
}

std::vector<QAction*> ActionSet::all() const
{
    std::vector<QAction*> actions;
    std::ranges::transform(m_entries, std::back_inserter(actions), &Entry::action);
    return actions;
}

void ActionSet::fill(QWidget& menu, std::string_view ids, bool onlyUsable) const
{
    for (const std::string& id : split(ids, ' ')) {
        if (id == "|") {
            // A tool bar would make a blank button of an action that becomes a separator only later.
            auto* separator = new QAction(&menu);
            separator->setSeparator(true);
            menu.addAction(separator);
        } else if (!onlyUsable || action(id)->isEnabled()) {
            menu.addAction(action(id));
        }
    }
}

void ActionSet::refresh()
{
    const bool hasModel = m_hasModel();
    for (const Entry& entry : m_entries) {
        entry.action->setEnabled((hasModel || !entry.needsModel) && (!entry.spec.applies || entry.spec.applies()));
        if (entry.spec.isOn)
            entry.action->setChecked(entry.spec.isOn());
    }
}
} // namespace graft
