#pragma once
#include "ui/actions/action_context.h"
#include "ui/window/menus.h"

#include <QMainWindow>

class QStackedWidget;

namespace graft {
class FileKeeper;
class Panels;
class StartPage;
class StatusSummary;

enum class Appearance : std::uint8_t { System, Light, Dark };

/// One model's window. What outlasts it, or concerns other windows too, it leaves to whoever hears its signals.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The workspace may already be opening a file.
    explicit MainWindow(std::unique_ptr<Workspace> workspace = std::make_unique<Workspace>());
    ~MainWindow() override;

    [[nodiscard]] Workspace& workspace() { return *m_workspace; }

    [[nodiscard]] Canvas& canvas() { return *m_canvas; }

    [[nodiscard]] ActionSet& actionSet() { return m_actions; }

    /// For what a step or an export has to say.
    [[nodiscard]] Banner& banner() { return *m_banner; }

    /// For what concerns the file, and stays until it is answered.
    [[nodiscard]] Banner& fileBanner() { return *m_fileBanner; }

    /// For what comes from outside the window, such as an offer to recover work.
    [[nodiscard]] Banner& recoveryBanner() { return *m_recoveryBanner; }

    /// Closes, after any question about unsaved work. `then` runs only if it does close.
    void closeThen(std::function<void()> then);

    /// For a Keras file, which only TensorFlow can read.
    void offerConversion(const QString& path);
    void compareWithConverted(const QString& path);

    void setRecentFiles(const QStringList& paths);
    void showAppearance(Appearance appearance);

    /// A result of saveState, to be restored when the panels come.
    void setPanelState(QByteArray state) { m_panelState = std::move(state); }

Q_SIGNALS:
    /// By the menu, the start page or a drop.
    void openRequested(const QString& path);
    void quitRequested();
    void appearanceChosen(graft::Appearance appearance);
    /// Nothing is unsaved that the user wants to keep.
    void closing();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addWindowActions();
    void buildCentre();
    void followWorkspace();
    /// Unless there is a model. A window that is opening one never builds it, unless that fails.
    void showStartPage();
    void showModel();
    /// Fills the menu of the other models and graphs, and says that there are some.
    void offerOthers();
    void showStatus();

    std::unique_ptr<Workspace> m_workspace;
    ActionSet m_actions;
    Canvas* m_canvas;
    Banner* m_banner;
    Banner* m_fileBanner;
    Banner* m_recoveryBanner;
    ActionContext m_actionContext;
    std::unique_ptr<FileKeeper> m_files;
    std::unique_ptr<Panels> m_panels;
    std::unique_ptr<BannerStack> m_banners;
    Menus m_menus{};
    StartPage* m_startPage = nullptr;
    QStackedWidget* m_pages = nullptr;
    StatusSummary* m_status = nullptr;
    QStringList m_recentFiles;
    QByteArray m_panelState;
    Appearance m_appearance = Appearance::System;
    bool m_hasShownModel = false;
    bool m_mayClose = false;
};
} // namespace graft
