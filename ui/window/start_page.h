#pragma once
#include <QWidget>

class QVBoxLayout;

namespace graft {
class ActionSet;

/// What a window shows until it has a model: ways to open one, recent files and the samples.
class StartPage : public QWidget {
    Q_OBJECT

public:
    explicit StartPage(const ActionSet& actions, QWidget* parent = nullptr);
    void setRecentFiles(const QStringList& paths);

Q_SIGNALS:
    void chosen(const QString& path);

private:
    [[nodiscard]] QWidget* entry(const QString& title, const QString& description, const QString& path);

    QWidget* m_recent;
};
} // namespace graft
