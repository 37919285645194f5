#include "app/windows/window_manager.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/recipe.h"
#include "model/run/convert.h"
#include "model/steps/step_table.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/painting/theme.h"
#include "ui/widgets/style.h"

#include <QApplication>
#include <QPointer>
#include <QStandardPaths>

namespace graft {
UserPaths UserPaths::ofUser()
{
    return {QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/graft/settings.ini",
            QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/graft/recovery"};
}

WindowManager::WindowManager(UserPaths userPaths)
    : m_paths(std::move(userPaths))
    , m_settings(m_paths.settingsFile)
    , m_runners(std::make_shared<Runners>(m_settings.python()))
    , m_isSystemDark(Theme::from(QApplication::palette()).isDark)
{
    applyAppearance();
}

WindowManager::~WindowManager()
{
    while (!m_windows.empty())
        delete m_windows.back();
}

void WindowManager::start(const QStringList& paths)
{
    for (const QString& path : paths)
        open(path);
    if (paths.empty())
        addWindow(std::make_unique<Workspace>());
    QStringList folders;
    for (const QFileInfo& entry :
         QDir(m_paths.recoveryFolder).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time))
        folders += entry.filePath();
    offerRecovery(*m_windows.front(), folders);
}

MainWindow& WindowManager::open(const QString& path, MainWindow* asking)
{
    const std::string absolute = QDir::cleanPath(QFileInfo(path).absoluteFilePath()).toStdString();
    for (MainWindow* window : m_windows) {
        const Document& document = window->workspace().document;
        if (document.path() == absolute || document.holder().path == absolute) {
            window->raise();
            window->activateWindow();
            return *window;
        }
    }
    if (isKerasFile(absolute) || runtimeOfFile(absolute)) {
        MainWindow& window = asking ? *asking : addWindow(std::make_unique<Workspace>());
        if (runtimeOfFile(absolute))
            window.compareWithConverted(toQt(absolute));
        else
            window.offerConversion(toQt(absolute));
        return window;
    }
    if (asking && !asking->workspace().document.isOpen() && !asking->workspace().document.isBusy()) {
        asking->workspace().document.open(absolute);
        return *asking;
    }
    // The file is read while the window is built.
    auto workspace = std::make_unique<Workspace>();
    workspace->document.open(absolute);
    return addWindow(std::move(workspace), asking || m_windows.empty() ? asking : m_windows.front());
}

void WindowManager::showUnlessItFails(MainWindow& window, MainWindow& origin)
{
    constexpr int patience = 400;
    const Document* document = &window.workspace().document;
    // Its end is the end of these connections.
    auto* waiting = new QTimer(&window);
    waiting->setSingleShot(true);
    waiting->start(patience);
    connect(waiting, &QTimer::timeout, &window, &QWidget::show);
    connect(document, &Document::opened, waiting, [&window, waiting] {
        waiting->deleteLater();
        window.show();
    });
    connect(document, &Document::failed, waiting, [&window, asked = QPointer(&origin)](const Diagnostic& failure) {
        if (!asked)
            return;
        asked->banner().post(Tone::Error, windowText(failure));
        window.deleteLater();
    });
}

MainWindow& WindowManager::addWindow(std::unique_ptr<Workspace> workspace, MainWindow* origin)
{
    MainWindow* window = m_windows.emplace_back(new MainWindow(std::move(workspace)));
    Document* document = &window->workspace().document;
    auto* journal = new Journal(*document, m_paths.recoveryFolder, window);
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->setRecentFiles(m_settings.recentFiles());
    window->showAppearance(m_settings.appearance());
    m_settings.restoreLayout(*window);
    window->workspace().run.setRunners(m_runners);
    connect(&window->workspace().run, &RunState::pythonChanged, this, [this, window] {
        m_runners = window->workspace().run.runners();
        m_settings.setPython(m_runners->options());
        for (MainWindow* other : m_windows)
            other->workspace().run.setRunners(m_runners);
    });
    connect(window, &QObject::destroyed, this, [this, window] { std::erase(m_windows, window); });
    connect(window, &MainWindow::openRequested, this, [this, window](const QString& path) { open(path, window); });
    connect(window, &MainWindow::quitRequested, this, &WindowManager::quit);
    connect(window, &MainWindow::appearanceChosen, this, [this](Appearance appearance) {
        m_settings.setAppearance(appearance);
        applyAppearance();
    });
    connect(window, &MainWindow::closing, this, [this, window, journal] {
        m_settings.storeLayout(*window);
        m_settings.storeView(*window);
        journal->discard();
    });
    connect(document, &Document::aboutToOpen, this, [this, window] { m_settings.storeView(*window); });
    connect(document, &Document::opened, this, [this, window, document] {
        noteFile(document->path());
        m_settings.restoreView(*window);
    });
    connect(document, &Document::saved, this, [this, document] { noteFile(document->path()); });
    connect(journal, &Journal::failed, window,
            [window](const QString& message) { window->recoveryBanner().post(Tone::Warning, message); });
    if (origin) {
        showUnlessItFails(*window, *origin);
        return *window;
    }
    // A small model has been read by now. Taking it in first spares laying out and painting an empty window.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall);
    window->show();
    return *window;
}

void WindowManager::quit()
{
    const auto open = std::ranges::find_if(m_windows, &QWidget::isVisible);
    if (open == m_windows.end())
        return;
    (*open)->raise();
    (*open)->activateWindow();
    (*open)->closeThen([this] { quit(); });
}

void WindowManager::noteFile(const std::string& path)
{
    if (isSample(path))
        return;
    m_settings.addRecentFile(toQt(path));
    for (MainWindow* window : m_windows)
        window->setRecentFiles(m_settings.recentFiles());
}

void WindowManager::applyAppearance()
{
    const Appearance appearance = m_settings.appearance();
    applyStyle(appearance == Appearance::System ? m_isSystemDark : appearance == Appearance::Dark);
    for (MainWindow* window : m_windows)
        window->showAppearance(appearance);
}

void WindowManager::offerRecovery(MainWindow& window, QStringList folders)
{
    while (!folders.empty()) {
        const QString folder = folders.takeFirst();
        std::unique_ptr<QLockFile> lock = lockJournal(folder);
        try {
            if (!lock)
                continue;
            if (const JournalRecord record = readJournal(folder); record.hasUnsavedWork()) {
                offerRecord(window, record, std::move(lock), folders);
                return;
            }
            lock.reset();
            QDir(folder).removeRecursively();
        } catch (const Error& error) {
            const auto next = [this, &window, folders] { offerRecovery(window, folders); };
            const auto discard = [folder, next] {
                QDir(folder).removeRecursively();
                next();
            };
            window.recoveryBanner().post(Tone::Warning,
                                         QString("Unsaved work was found, but cannot be read: ") + error.what(),
                                         {{"Discard", discard}, {"Later", next}});
            return;
        }
    }
}

void WindowManager::offerRecord(MainWindow& window, const JournalRecord& record, std::unique_ptr<QLockFile> lock,
                                const QStringList& rest)
{
    const auto held = std::make_shared<std::unique_ptr<QLockFile>>(std::move(lock));
    const auto next = [this, &window, held, rest] {
        held->reset();
        offerRecovery(window, rest);
    };
    const auto restore = [this, &window, record, held, next] {
        Document& own = window.workspace().document;
        const bool isUntouched = own.history().count() == 0 && own.history().isClean();
        const bool isFree = !own.isBusy() && (!own.isOpen() || (own.path() == record.current.path && isUntouched));
        const MainWindow& target = isFree ? window : addWindow(std::make_unique<Workspace>());
        target.findChild<Journal*>()->resume(record, std::move(*held));
        next();
    };
    const auto exportSteps = [this, &window, record, held, rest] {
        offerRecord(window, record, std::move(*held), rest);
        askFileToWrite(&window, "Export Recipe", "recovered.txt", {"Recipe (*.txt)"},
                       [&window, steps = record.stepsDone()](const std::string& path) {
                           try {
                               writeRecipe(allSteps(), path, steps);
                           } catch (const Error& error) {
                               window.banner().post(Tone::Error, windowText(error.diagnostic()));
                           }
                       });
    };
    const auto discard = [folder = record.folder, held, next] {
        held->reset();
        QDir(folder).removeRecursively();
        next();
    };
    const std::vector<std::string> outdated = outdatedInputs(record);
    const bool isOutdated = !outdated.empty();
    std::string text = cat("Graft ended with unsaved work on ", record.current.path, " (",
                           counted(std::ssize(record.gestures), "step"), ").");
    if (isOutdated)
        text +=
            cat(' ', outdated[0] == record.current.path ? "The model" : outdated[0],
                " has changed since, so the steps may meet another graph or other weights than they were made for.");
    window.recoveryBanner().post(isOutdated ? Tone::Warning : Tone::Info, toQt(text),
                                 {{isOutdated ? "Replay Anyway" : "Restore", restore},
                                  {"Export Recipe…", exportSteps},
                                  {"Discard", discard},
                                  {"Later", next}});
}

int runWindows(const Words& files)
{
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty))
        throw UsageError("there is no display to open a window on");
    std::string program = "graft";
    std::array<char*, 2> arguments{program.data(), nullptr};
    int argumentCount = 1;
    const QApplication application(argumentCount, arguments.data());
    QApplication::setApplicationVersion(GRAFT_VERSION);
    QApplication::setDesktopFileName("graft");
    QStringList paths;
    std::ranges::transform(files, std::back_inserter(paths), toQt);
    WindowManager manager;
    manager.start(paths);
    return QApplication::exec();
}
} // namespace graft
