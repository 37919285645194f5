#pragma once
#include <QAction>

class QMenu;

namespace graft {
struct ActionSpec {
    /// `edit.undo`. It is also the QAction's object name.
    const char* id;
    QString text;
    /// Several are separated by `; `.
    const char* shortcuts;
    QString tip;
    std::function<void()> run;
    /// Whether it can be used now. Null means whenever a model is open.
    std::function<bool()> applies = {};
    /// Makes it a switch.
    std::function<bool()> isOn = {};
    const char* icon = nullptr;
};

/// A window's actions, by id.
class ActionSet : public QObject {
    Q_OBJECT

public:
    /// Shortcuts work anywhere in `window`.
    ActionSet(QWidget& window, std::function<bool()> hasModel) : m_window(window), m_hasModel(std::move(hasModel)) {}

    QAction* add(ActionSpec spec);
    /// For one that needs no model.
    QAction* addAlways(ActionSpec spec);
    /// The id must have been added.
    [[nodiscard]] QAction* action(std::string_view id) const;
    [[nodiscard]] std::vector<QAction*> all() const;

    /// Adds the actions of these ids, separated by spaces, with a line for each `|`.
    void fill(QWidget& menu, std::string_view ids, bool onlyUsable = false) const;
    /// Brings every action's state up to date.
    void refresh();

private:
    struct Entry {
        QAction* action;
        ActionSpec spec;
        bool needsModel = true;
    };

    QWidget& m_window;
    std::function<bool()> m_hasModel;
    std::vector<Entry> m_entries;
};
} // namespace graft
