#pragma once
#include "app/windows/journal.h"
#include "app/windows/settings.h"

#include <QPalette>

namespace graft {
/// Where the user's things are kept.
struct UserPaths {
    QString settingsFile;
    QString recoveryFolder;

    [[nodiscard]] static UserPaths ofUser();
};

/// All open windows, with what they share: settings, recent files, appearance and recovery.
class WindowManager : public QObject {
    Q_OBJECT

public:
    explicit WindowManager(UserPaths userPaths = UserPaths::ofUser());
    ~WindowManager() override;

    /// A window for each path, or the start page for none. The first also offers work left by a crash.
    void start(const QStringList& paths);
    /// In the window that has it already, else in `asking` if that is empty, else in a new one.
    MainWindow& open(const QString& path, MainWindow* asking = nullptr);

    [[nodiscard]] const std::vector<MainWindow*>& windows() const { return m_windows; }

private:
    /// With an `origin`, the workspace is opening a file.
    MainWindow& addWindow(std::unique_ptr<Workspace> workspace, MainWindow* origin = nullptr);
    /// A window whose file cannot be opened goes again, and `origin` tells why.
    static void showUnlessItFails(MainWindow& window, MainWindow& origin);
    /// Closes one window after the other, until one stays open.
    void quit();
    void noteFile(const std::string& path);
    void applyAppearance();
    /// One journal at a time, in the window's banner.
    void offerRecovery(MainWindow& window, QStringList folders);
    void offerRecord(MainWindow& window, const JournalRecord& record, std::unique_ptr<QLockFile> lock,
                     const QStringList& rest);

    UserPaths m_paths;
    Settings m_settings;
    /// All windows share them, so that each runtime starts once.
    std::shared_ptr<Runners> m_runners;
    bool m_isSystemDark;
    std::vector<MainWindow*> m_windows;
};

/// Runs the windows until the last is closed, and returns the exit status. Throws UsageError without a display.
[[nodiscard]] int runWindows(const Words& files);
} // namespace graft
