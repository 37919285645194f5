#pragma once
#include "model/walk/search.h"
#include "ui/document/workspace.h"

#include <QWidget>

class QAction;
class QLabel;
class QLineEdit;
class QStackedWidget;

namespace graft {
class RowsView;

/// The search field, over its hits or, while it is empty, over the outline.
class OutlinePanel : public QWidget {
    Q_OBJECT

public:
    explicit OutlinePanel(Workspace& workspace, QWidget* parent = nullptr);

    void focusSearch();

Q_SIGNALS:
    /// For the selection.
    void menuRequested(QPoint globalPosition);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Findings {
        ModelPtr model;
        std::shared_ptr<const SearchIndex> index;
        std::vector<SearchHit> hits;
    };

    /// After each change, so that no keystroke waits for it.
    void reindex();
    void search();
    void showFindings(Findings findings, const QString& summary);
    void selectAllHits();

    Workspace& m_workspace;
    QLineEdit* m_field;
    QAction* m_regex;
    QLabel* m_summary;
    RowsView* m_hits;
    QStackedWidget* m_pages;
    Findings m_findings;
    Job m_indexJob;
    Job m_searchJob;
};
} // namespace graft
