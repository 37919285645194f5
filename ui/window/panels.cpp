#include "ui/window/panels.h"

#include "ui/actions/popups.h"
#include "ui/canvas/canvas.h"
#include "ui/history/changes_panel.h"
#include "ui/history/history_panel.h"
#include "ui/inspector/inspector.h"
#include "ui/outline/outline_panel.h"
#include "ui/problems/problems_panel.h"
#include "ui/run/run_panel.h"
#include "ui/signatures/signatures_panel.h"
#include "ui/walk/walk_panel.h"
#include "ui/widgets/look.h"

#include <QDockWidget>
#include <QEvent>
#include <QMainWindow>
#include <QTabBar>
#include <QVBoxLayout>

namespace graft {
namespace {
void bringForward(QDockWidget* dock)
{
    dock->show();
    dock->raise();
}

void focusFirstField(QWidget* panel)
{
    for (QWidget* widget : QList<QWidget*>{panel} + panel->findChildren<QWidget*>()) {
        if (widget->isVisible() && widget->isEnabled() && !widget->accessibleName().isEmpty() &&
            (widget->focusPolicy() & Qt::TabFocus) != 0) {
            widget->setFocus(Qt::ShortcutFocusReason);
            return;
        }
    }
}
} // namespace

Panels::Panels(QMainWindow& window, ActionContext& context) : m_window(window), m_actionContext(context)
{
    Workspace& workspace = context.workspace;
    window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    window.installEventFilter(this);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    context.actions.add(
        {"panel.canvas", "&Graph", "Ctrl+1", "Go to the graph", [&context] { context.canvas.setFocus(); }});
    auto* outline = new OutlinePanel(workspace);
    auto* inspector = new Inspector(workspace);
    connect(outline, &OutlinePanel::menuRequested, this,
            [&context](QPoint position) { showContextMenu(context, position); });
    connect(inspector, &Inspector::valueRequested, this, [&context] { context.actions.action("op.value")->trigger(); });
    m_outline = addDock("panel.outline", "Outline", "Ctrl+2", Qt::LeftDockWidgetArea, outline);
    constexpr Qt::DockWidgetArea right = Qt::RightDockWidgetArea;
    m_inspector = addDock("panel.inspector", "Inspector", "Ctrl+3", right, inspector);
    m_walk = addDock("panel.walk", "Walk", "Ctrl+4", right, scrollable(new WalkPanel(workspace, context.actions)));
    m_signatures =
        addDock("panel.signatures", "Signatures", "Ctrl+8", right, scrollable(new SignaturesPanel(workspace)));
    m_run = addDock("panel.run", "Run", "Ctrl+9", right,
                    new RunPanel(workspace, context.actions, context.canvas.overlay()));
    constexpr Qt::DockWidgetArea bottom = Qt::BottomDockWidgetArea;
    m_history = addDock("panel.history", "History", "Ctrl+5", bottom, new HistoryPanel(workspace, context.actions));
    m_problems = addDock("panel.problems", "Problems", "Ctrl+6", bottom, new ProblemsPanel(workspace));
    m_changes =
        addDock("panel.changes", "Changes", "Ctrl+7", bottom, scrollable(new ChangesPanel(workspace, context.actions)));
    for (const auto& [first, second] : {std::pair(m_inspector, m_walk),
                                        {m_walk, m_signatures},
                                        {m_signatures, m_run},
                                        {m_history, m_problems},
                                        {m_problems, m_changes}})
        window.tabifyDockWidget(first, second);
    context.actions.add(
        {"panel.bottom", "Show or Hide &Bottom Panels", "Ctrl+J", "Show or hide History, Problems and Changes", [this] {
             const bool areHidden = isBottomHidden();
             for (QDockWidget* dock : {m_history, m_problems, m_changes})
                 dock->setVisible(areHidden);
         }});
    context.actions.add({"panel.side", "Show or Hide O&utline", "Ctrl+B", "Show or hide the outline and the search",
                         [this] { m_outline->setVisible(m_outline->isHidden()); }});
    context.actions.add({"edit.find",
                         "&Find",
                         "Ctrl+F; /",
                         "Search names, op types, attrs and devices",
                         [this, outline] {
                             bringForward(m_outline);
                             outline->focusSearch();
                         },
                         {},
                         {},
                         "find"});
    followWorkspace();
}

bool Panels::eventFilter(QObject* /*watched*/, QEvent* event)
{
    // The window makes the docks' tab bars by itself, whenever it needs one.
    if (event->type() == QEvent::LayoutRequest)
        for (QTabBar* tabs : m_window.findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
            tabs->setAccessibleName("Panels");
    return false;
}

QDockWidget* Panels::addDock(const char* id, const QString& title, const char* shortcut, Qt::DockWidgetArea area,
                             QWidget* content)
{
    auto* dock = new QDockWidget(title);
    dock->setObjectName(title);
    dock->setWidget(content);
    dock->setAccessibleName(title + " panel");
    // Their tabs name them, and the height is better spent on what they show.
    auto* noTitle = new QWidget;
    (new QVBoxLayout(noTitle))->setContentsMargins({});
    dock->setTitleBarWidget(noTitle);
    m_window.addDockWidget(area, dock);
    dock->hide();
    m_actionContext.actions.add({id, '&' + title, shortcut, "Go to the " + title + " panel", [this, dock] {
                                     if (m_window.dockWidgetArea(dock) == Qt::BottomDockWidgetArea)
                                         showList(dock);
                                     else
                                         bringForward(dock);
                                     focusFirstField(dock->widget());
                                 }});
    return dock;
}

void Panels::showAll(const QByteArray& state)
{
    if (m_window.restoreState(state)) {
        // A state that an earlier release stored does not know these panels.
        for (QDockWidget* dock : {m_signatures, m_run}) {
            if (!dock->isHidden())
                continue;
            dock->show();
            m_window.tabifyDockWidget(m_walk, dock);
            m_inspector->raise();
            // For a maximised window that is not shown yet, Qt keeps the restored state with pointers into the layout,
            // and applies it later. That state must be the present one.
            m_window.restoreState(m_window.saveState());
        }
        return;
    }
    for (QDockWidget* dock : {m_inspector, m_walk, m_signatures, m_run})
        dock->show();
    m_inspector->raise();
    constexpr int outlineWidth = 260;
    constexpr int inspectorWidth = 320;
    // On a narrower window, the outline would leave the canvas less than 60% of it.
    constexpr int roomyWidth = 1800;
    m_window.resizeDocks({m_outline, m_inspector}, {outlineWidth, inspectorWidth}, Qt::Horizontal);
    m_outline->setVisible(m_window.width() >= roomyWidth);
}

bool Panels::isBottomHidden() const
{
    return m_history->isHidden() && m_problems->isHidden() && m_changes->isHidden();
}

void Panels::showList(QDockWidget* dock)
{
    const int least = m_window.height() / (dock == m_history ? 6 : 4);
    int height = least;
    // Only the panel in front has its true height.
    for (const QDockWidget* each : {m_history, m_problems, m_changes})
        if (!each->visibleRegion().isEmpty())
            height = std::max(height, each->height());
    for (QDockWidget* each : {m_history, m_problems, m_changes})
        each->show();
    dock->raise();
    m_window.resizeDocks({dock}, {height}, Qt::Vertical);
}

void Panels::followWorkspace()
{
    // The table of times is in the Run panel.
    connect(m_actionContext.actions.action("colour.time"), &QAction::triggered, this, [this] { bringForward(m_run); });
    const Workspace& workspace = m_actionContext.workspace;
    connect(&workspace.document, &Document::applied, this, [this] {
        if (!std::exchange(m_wasEdited, true) && isBottomHidden())
            showList(m_history);
    });
    connect(&workspace.walk, &WalkState::queryChanged, this, [this, &walk = workspace.walk] {
        const bool hasWalk = walk.query().hasSeeds() || !walk.query().stops.empty();
        if (m_hadWalk == hasWalk)
            return;
        m_hadWalk = hasWalk;
        if (hasWalk || !m_walk->isAncestorOf(m_window.focusWidget()))
            (hasWalk ? m_walk : m_inspector)->raise();
    });

    connect(&workspace.run, &RunState::changed, this, [this, &run = workspace.run] {
        const bool hasNews = run.isRunning() || run.problem();
        if (hasNews && !m_runHadNews)
            bringForward(m_run);
        m_runHadNews = hasNews;
    });
    connect(&workspace.analysis, &Analysis::problemsChanged, this, [this, &analysis = workspace.analysis] {
        m_problems->setWindowTitle(analysis.problems().empty()
                                       ? QString("Problems")
                                       : QString("Problems (%1)").arg(analysis.problems().size()));
        const bool hasMoreErrors = m_errorsSeen < analysis.errorCount();
        const bool hasNewRuntime = m_runtimeSeen != analysis.runtimeName();
        m_errorsSeen = analysis.errorCount();
        m_runtimeSeen = analysis.runtimeName();
        if (hasNewRuntime || hasMoreErrors)
            showList(m_problems);
    });
    connect(&workspace.analysis, &Analysis::changesChanged, this, [this, &analysis = workspace.analysis] {
        const bool hasNewBaseline = analysis.baseline() && m_baselineSeen != analysis.baseline();
        m_baselineSeen = analysis.baseline();
        if (hasNewBaseline)
            showList(m_changes);
    });
}
} // namespace graft
