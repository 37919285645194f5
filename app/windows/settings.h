#pragma once
#include "ui/window/main_window.h"

#include <QSettings>

namespace graft {
/// What comes back at the next start: recent files, the Python, the window's layout and choices for export, and each
/// recent file's view and walk.
class Settings {
public:
    explicit Settings(const QString& file);

    /// The latest first.
    [[nodiscard]] QStringList recentFiles() const { return m_store.value("recent").toStringList(); }

    void addRecentFile(const QString& path);

    [[nodiscard]] Appearance appearance() const;
    void setAppearance(Appearance appearance);

    [[nodiscard]] PythonOptions python() const;
    void setPython(const PythonOptions& options);

    void storeLayout(MainWindow& window);
    void restoreLayout(MainWindow& window) const;
    void storeView(MainWindow& window);
    /// What no longer fits the file is left out.
    void restoreView(MainWindow& window) const;

private:
    QSettings m_store;
};
} // namespace graft
