#pragma once
#include <QScrollArea>

class QLabel;

namespace graft {
class ActionSet;
class JobBoard;

/// What a window shows until it has a model: ways to open one, the samples and recent files.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    StartPage(JobBoard& jobs, const ActionSet& actions, QWidget* parent = nullptr);

    void setRecentFiles(const QStringList& paths);

Q_SIGNALS:
    void chosen(const QString& path);

private:
    [[nodiscard]] QLayout* makeSamples(JobBoard& jobs);

    QLabel* m_recentHeading;
    QWidget* m_recent;
};
} // namespace graft
