#include "ui/window/main_window.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "ui/actions/conversions.h"
#include "ui/actions/edit_actions.h"
#include "ui/actions/model_actions.h"
#include "ui/actions/op_actions.h"
#include "ui/actions/outcomes.h"
#include "ui/actions/pattern_actions.h"
#include "ui/actions/popups.h"
#include "ui/actions/run_actions.h"
#include "ui/actions/view_actions.h"
#include "ui/actions/walk_actions.h"
#include "ui/canvas/breadcrumbs.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/canvas_input.h"
#include "ui/dialogs/help.h"
#include "ui/dialogs/manual.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/problems/problems_panel.h"
#include "ui/widgets/job_status.h"
#include "ui/window/file_keeper.h"
#include "ui/window/panels.h"
#include "ui/window/start_page.h"
#include "ui/window/status_summary.h"

#include <QCloseEvent>
#include <QDialog>
#include <QDockWidget>
#include <QMenu>
#include <QMimeData>
#include <QStackedWidget>
#include <QStatusBar>
#include <QToolBar>
#include <QVBoxLayout>

namespace graft {
MainWindow::MainWindow(std::unique_ptr<Workspace> workspace)
    : m_workspace(std::move(workspace))
    , m_actions(*this, [this] { return m_workspace->document.isOpen(); })
    , m_canvas(new Canvas(*m_workspace))
    , m_banner(new Banner)
    , m_fileBanner(new Banner)
    , m_recoveryBanner(new Banner)
    , m_actionContext{*this, *m_workspace, *m_canvas, *m_banner, m_actions}
    , m_files(std::make_unique<FileKeeper>(m_actionContext, *m_fileBanner))
{
    setWindowTitle("Graft");
    setWindowIcon(QIcon(":/icons/graft.svg"));
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    resize(1280, 800);
    addWindowActions();
    for (const auto add : {addEditActions, addOpActions, addPatternActions, addWalkActions, addViewActions,
                           addModelActions, addRunActions, reportOutcomes})
        add(m_actionContext);
    m_panels = std::make_unique<Panels>(*this, m_actionContext);
    m_menus = buildMenus(*this, m_actions);
    m_menus.toolBar->hide();
    m_menus.graphs->menuAction()->setVisible(false);
    buildCentre();
    followWorkspace();
    if (!m_workspace->document.isBusy())
        showStartPage();
    m_actions.refresh();
}

MainWindow::~MainWindow()
{
    // Views and dialogs refer to the workspace, which as a member would otherwise go before them.
    m_banners.reset();
    m_panels.reset();
    m_files.reset();
    while (const QDialog* dialog = findChild<QDialog*>())
        delete dialog;
    for (const QDockWidget* dock : findChildren<QDockWidget*>())
        delete dock->widget();
    delete findChild<JobStatus*>();
    delete takeCentralWidget();
}

void MainWindow::addWindowActions()
{
    const auto request = [this](const std::string& path) { Q_EMIT openRequested(toQt(path)); };
    m_actions.addAlways({"file.open",
                         "&Open…",
                         "Ctrl+O",
                         "Open a model file or an archive",
                         [this, request] { askFileToRead(this, "Open", {}, request); },
                         {},
                         {},
                         "open"});
    m_actions.addAlways({"file.folder", "Open &Folder…", "Ctrl+Shift+O",
                         "Open a SavedModel, or a serving, checkpoint or log folder",
                         [this, request] { askFolder(this, "Open Folder", request); }});
    m_actions.add({"file.reload", "Re&load", "F5", "Read the file again", [this] { m_files->reload(); }});
    m_actions.add(
        {"file.save", "&Save", "Ctrl+S", "Save the model to its file", [this] { m_files->save(); }, {}, {}, "save"});
    m_actions.add({"file.saveAs", "Save &As…", "Ctrl+Shift+S", "Save the model under another name or format",
                   [this] { m_files->saveElsewhere(true); }});
    m_actions.add({"file.export", "&Export…", "", "Write a copy, in any format, and go on with this file",
                   [this] { m_files->saveElsewhere(false); }});
    m_actions.add({"file.exportFor", "Export &For…", "Ctrl+Alt+E",
                   "Write a copy that runs in TensorFlow Lite, TensorFlow.js, ONNX, OpenCV or an older TensorFlow",
                   [this] { exportForTarget(m_actionContext); }});
    m_actions.addAlways({"file.close", "&Close Window", "Ctrl+W", "Close this window", [this] { close(); }});
    m_actions.addAlways({"file.quit", "&Quit", "Ctrl+Q", "Close all windows", [this] { Q_EMIT quitRequested(); }});
    m_actions.addAlways({"help.manual", "&Manual", "F1", "Read and search the manual", [this] { showManual(this); }});
    m_actions.addAlways({"help.shortcuts", "&Shortcuts", "Ctrl+/", "List the keys and what the mouse does",
                         [this] { showShortcuts(m_actions, this); }});
    m_actions.addAlways({"help.about", "&About Graft", "", "Show the version", [this] { showAbout(this); }});
    for (const auto& [id, text, appearance] : {std::tuple("look.system", "System", Appearance::System),
                                               {"look.light", "Light", Appearance::Light},
                                               {"look.dark", "Dark", Appearance::Dark}})
        m_actions.addAlways({id,
                             QString("&") + text,
                             "",
                             "Use " + QString(text).toLower() + " colours",
                             [this, look = appearance] { Q_EMIT appearanceChosen(look); },
                             {},
                             [this, look = appearance] { return m_appearance == look; }});
}

void MainWindow::buildCentre()
{
    auto* page = new QWidget;
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(new Breadcrumbs(*m_workspace));
    column->addWidget(m_canvas, 1);
    m_pages = new QStackedWidget;
    m_pages->addWidget(page);
    setCentralWidget(m_pages);

    m_banners = std::make_unique<BannerStack>(*m_pages, std::vector{m_recoveryBanner, m_fileBanner, m_banner},
                                              [this] { return m_canvas->selectedPlaces(*m_pages); });
    connect(&m_canvas->camera(), &Camera::moved, m_banners.get(), &BannerStack::arrange);
    connect(&m_workspace->focus, &Focus::selectionChanged, m_banners.get(), &BannerStack::arrange);
    connect(m_pages, &QStackedWidget::currentChanged, m_banners.get(), &BannerStack::arrange);

    m_status = new StatusSummary(*m_workspace, m_actions);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(new JobStatus(m_workspace->jobs));
    statusBar()->addPermanentWidget(m_status);
    m_status->hide();

    const CanvasInput* input = &m_canvas->input();

    connect(input, &CanvasInput::menuRequested, this,
            [this](QPoint position) { showContextMenu(m_actionContext, position); });
    connect(input, &CanvasInput::opActivated, this,
            [this](OpId op, QPoint position) { openOp(m_actionContext, op, position); });
    connect(input, &CanvasInput::edgeActivated, this, [this](Tensor source) { openResult(m_actionContext, source); });
    connect(input, &CanvasInput::edgeDropped, this,
            [this](Tensor source, OpId op, QPoint position) { connectEdge(m_actionContext, source, op, position); });
    connect(input, &CanvasInput::edgeDroppedOnNothing, this,
            [this](Tensor source) { offerReaders(m_actionContext, source); });
}

void MainWindow::followWorkspace()
{
    Document* document = &m_workspace->document;
    const auto refresh = [this] {
        m_actions.refresh();
        showStatus();
    };
    connect(document, &Document::opened, this, &MainWindow::showModel);
    connect(document, &Document::failed, this, &MainWindow::showStartPage);
    connect(document, &Document::abandoned, this, &MainWindow::showStartPage);
    connect(document, &Document::saved, this, [this](const Saving& saving) {
        showStatus();
        statusBar()->showMessage("Saved " + toQt(saving.path), 6000);
    });
    connect(&document->history(), &QUndoStack::cleanChanged, this, refresh);
    connect(&m_workspace->focus, &Focus::selectionChanged, this, refresh);
    connect(&m_workspace->focus, &Focus::revealRequested, this, refresh);
    connect(&m_workspace->walk, &WalkState::resultChanged, this, refresh);
    connect(&m_workspace->picture, &Picture::sceneChanged, this, refresh);
    connect(&m_workspace->analysis, &Analysis::problemsChanged, this, refresh);
    connect(&m_workspace->run, &RunState::changed, this, refresh);
}

void MainWindow::showStartPage()
{
    if (m_startPage || m_workspace->document.isOpen())
        return;
    m_startPage = new StartPage(m_workspace->jobs, m_actions);
    m_startPage->setRecentFiles(m_recentFiles);
    m_pages->setCurrentIndex(m_pages->addWidget(m_startPage));
    connect(m_startPage, &StartPage::chosen, this, &MainWindow::openRequested);
}

void MainWindow::showModel()
{
    if (m_startPage) {
        m_pages->removeWidget(m_startPage);
        m_startPage->deleteLater();
        m_startPage = nullptr;
    }
    if (!m_hasShownModel) {
        m_hasShownModel = true;
        m_panels->showAll(m_panelState);
        m_menus.toolBar->show();
        m_canvas->setFocus();
    }
    offerOthers();
}

void MainWindow::offerOthers()
{
    const Origin& origin = m_workspace->focus.model().origin;
    const Holder& holder = origin.holder;
    const bool hasMembers = holder.members.size() > 1;
    const bool hasGraphs = origin.choices.size() > 1;
    QMenu* menu = m_menus.graphs;
    menu->clear();
    menu->menuAction()->setVisible(hasMembers || hasGraphs);
    const auto offer = [&](const std::string& label, bool isShown, const std::function<void()>& open) {
        QAction* action = menu->addAction(plainCaption(label), this, open);
        action->setCheckable(isShown);
        action->setChecked(isShown);
        action->setEnabled(!isShown);
    };
    std::vector<std::string> sentences;
    if (hasMembers) {
        for (const std::string& member : holder.members)
            offer(member, member == holder.member, [this, member] { m_files->openMember(member); });
        menu->addSeparator();
        sentences.push_back(cat(fileLabel(holder.path).toStdString(), " holds ", holder.members.size(),
                                " models. Shown: ", holder.member, holder.reason.empty() ? "" : ", ", holder.reason,
                                '.'));
    }
    if (hasGraphs) {
        for (int index = 0; index < std::ssize(origin.choices); ++index)
            offer(origin.choices[index], index == origin.metaIndex, [this, index] { m_files->reload(index); });
        sentences.push_back(
            cat("This file holds ", origin.choices.size(), " graphs. Shown: ", origin.choices[origin.metaIndex]));
    }
    if (!sentences.empty())
        m_fileBanner->post(Tone::Info, toQt(join(sentences, " ")),
                           {{"Choose Another", [menu] { menu->popup(QCursor::pos()); }}, {"Close"}});
}

void MainWindow::showStatus()
{
    Document& document = m_workspace->document;
    if (!document.isOpen())
        return;
    // A version's number alone would say little.
    const Holder holder = document.holder();
    const bool isInFolder = !holder.isArchive && !holder.member.empty();
    QString title = (isInFolder ? fileLabel(holder.path) + '/' : QString()) + fileLabel(document.path());
    setWindowTitle(title.replace("[*]", "[*][*]") + "[*] – Graft");
    setWindowFilePath(modelLocation(document.path()));
    setWindowModified(!document.history().isClean());
    m_status->refresh();
    m_status->show();
}

void MainWindow::offerConversion(const QString& path)
{
    offerKerasConversion(m_actionContext, path.toStdString(),
                         [this](const std::string& converted) { Q_EMIT openRequested(toQt(converted)); });
}

void MainWindow::compareWithConverted(const QString& path)
{
    if (!workspace().document.isOpen()) {
        m_actionContext.banner.post(Tone::Info,
                                    fileLabel(path.toStdString()) +
                                        " is a converted file, which Graft runs but does not edit. Open the "
                                        "model that it was made from, and then this file, to compare the two.");
        return;
    }
    compareWithConvertedFile(m_actionContext, path.toStdString());
}

void MainWindow::setRecentFiles(const QStringList& paths)
{
    m_recentFiles = paths;
    if (m_startPage)
        m_startPage->setRecentFiles(paths);
    for (QAction* old : m_menus.recent->actions()) {
        m_menus.recent->removeAction(old);
        old->deleteLater();
    }
    m_menus.recent->setEnabled(!paths.empty());
    for (const QString& path : paths)
        m_menus.recent->addAction(plainCaption(path.toStdString()), this, [this, path] { Q_EMIT openRequested(path); });
}

void MainWindow::showAppearance(Appearance appearance)
{
    m_appearance = appearance;
    m_actions.refresh();
}

void MainWindow::closeThen(std::function<void()> then)
{
    m_files->whenSafeToClose([this, then = std::move(then)] {
        // Queued, because a window cannot be closed from within its own close event.
        const auto closeNow = [this, then] {
            m_mayClose = true;
            if (close() && then)
                then();
        };
        QMetaObject::invokeMethod(this, closeNow, Qt::QueuedConnection);
    });
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (m_mayClose || m_files->isSafeToClose()) {
        Q_EMIT closing();
        return;
    }
    event->ignore();
    closeThen({});
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event)
{
    if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event)
{
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            Q_EMIT openRequested(url.toLocalFile());
}
} // namespace graft
