#pragma once
#include "app/windows/window_manager.h"
#include "tests/support/window/driver.h"

namespace graft::test {
/// One run of the program. Destroying it without closing its windows leaves on disk what a kill would.
struct ProgramRun {
    ProgramRun(const Folder& home, const QStringList& files)
        : manager({home.filePath("settings.ini"), home.filePath("recovery")})
    {
        manager.start(files);
        user.emplace(*manager.windows()[0]);
    }

    void apply(const char* step) const
    {
        user->workspace().focus.applyStep(splitWords(step));
        user->settle();
    }

    [[nodiscard]] QString offer() const { return user->window().recoveryBanner().text(); }

    WindowManager manager;
    std::optional<Driver> user;
};

/// Leaves each journal as a kill right after its first step would, before its base is made.
inline void removeJournalBases(const Folder& home)
{
    for (const QFileInfo& journal : QDir(home.filePath("recovery")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot))
        for (const char* name : {"base", "base.json"})
            QDir(journal.filePath()).remove(name);
}
} // namespace graft::test
