#pragma once
#include "ui/document/job.h"

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;
class QPushButton;

namespace graft {
/// The progress of whatever takes long, with a button to cancel it. Hidden otherwise.
class JobStatus : public QWidget {
    Q_OBJECT

public:
    explicit JobStatus(JobBoard& jobs, QWidget* parent = nullptr);

private:
    void refresh();

    JobBoard& m_jobs;
    QTimer m_timer;
    QLabel* m_title;
    QProgressBar* m_bar;
    QPushButton* m_cancel;
};
} // namespace graft
