#include "app/windows/window_manager.h"
#include "model/platform/files.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QScreen>

using namespace graft;
using namespace graft::test;

namespace {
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

constexpr auto scopedChain = "x = Placeholder; s/a = Neg(x); s/b = Relu(s/a); y = Tanh(s/b)";

QString onlyJournal(const Folder& home)
{
    return QDir(home.filePath("recovery")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot).value(0).filePath() + '/' +
           journalFileName;
}
} // namespace

class WindowManagerTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void workComesBackWithItsHistoryAndWhatItRead()
    {
        const Folder home;
        const QString path = home.writeGraph("модель 1.pb", scopedChain);
        const QString other = home.writeGraph("other.pb", "k = Const");
        {
            const ProgramRun run(home, {path});
            run.apply("rename y dropped");
            run.user->press("Ctrl+Z");
            run.apply(qPrintable("import " + other + " --scope o"));
            run.apply("rename y out");
            run.user->press("Ctrl+Z");
        }
        QFile::remove(other);
        QFile journal(onlyJournal(home));
        QVERIFY(journal.open(QIODevice::Append) && journal.write("{\"index\":1,\"ste") > 0 && journal.flush());
        for (int crashes = 0; crashes < 2; ++crashes) {
            const ProgramRun run(home, {});
            VERIFY_CONTAINS(run.offer(), "модель 1.pb (2 steps)");
            run.user->pushButton("Restore");
            QCOMPARE(namesOf(run.user->graph()), crashes == 0 ? "x s/a s/b y o/k" : "x s/a s/b out o/k");
            QVERIFY(run.user->window().isWindowModified());
            run.user->press("Ctrl+Shift+Z");
        }
    }

    void historyFromBeforeASaveComesBackToo()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", scopedChain);
        {
            const ProgramRun run(home, {path});
            run.apply("rename y saved");
            run.user->press("Ctrl+S");
            run.apply("rename x unsaved");
        }
        const ProgramRun run(home, {path});
        run.user->pushButton("Restore");
        const Driver user(*run.manager.windows().back());
        QCOMPARE(namesOf(user.graph()), "unsaved s/a s/b saved");
        user.press("Ctrl+Z");
        QVERIFY(!user.window().isWindowModified());
        user.press("Ctrl+Z");
        QCOMPARE(namesOf(user.graph()), "x s/a s/b y");
    }

    void changedSourceIsNotReplayedBlindly()
    {
        const Folder home;
        ProgramRun(home, {home.writeGraph("model.pb", scopedChain)}).apply("rename y out");
        home.writeGraph("model.pb", "x = Placeholder");
        {
            const ProgramRun run(home, {});
            VERIFY_CONTAINS(run.offer(), "has changed since");
            QVERIFY(!run.user->workspace().document.isOpen());
            run.user->pushButton("Replay Anyway");
            VERIFY_CONTAINS(run.offer(), "could not be restored");
        }
        const ProgramRun run(home, {});
        run.user->pushButton("Export Recipe");
        run.user->chooseFile(home.filePath("steps.txt"));
        QVERIFY(readFile(home.filePath("steps.txt").toStdString()).ends_with("rename y out\n"));
    }

    void nothingIsOfferedOfLiveSavedOrDiscardedWork()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", scopedChain);
        {
            const ProgramRun first(home, {path});
            first.apply("rename y out");
            QCOMPARE(ProgramRun(home, {}).offer(), "");
            first.user->settle();
            first.user->press("Ctrl+S");
        }
        {
            const ProgramRun second(home, {path});
            QCOMPARE(second.offer(), "");
            second.apply("rename x in");
            second.user->window().setAttribute(Qt::WA_DeleteOnClose, false);
            second.user->press("Ctrl+W");
            second.user->pushButton("Discard");
        }
        QVERIFY(QDir(home.filePath("recovery")).isEmpty());
    }

    void journalOfVersionOneIsReadAndANewerOneIsKept()
    {
        const Folder home;
        const QByteArray path = home.writeGraph("model.pb", scopedChain).toUtf8();
        QVERIFY(QDir(home.path()).mkpath("recovery/a"));
        const QByteArray lines =
            "{\"journal\":1,\"choice\":0,\"source\":{\"path\":\"" + path +
            "\",\"format\":\"graphdef\",\"text\":false,\"gzipped\":false,\"size\":1,\"modified\":1}}\n"
            "{\"index\":0,\"force\":false,\"steps\":[{\"words\":[\"rename\",\"y\",\"out\"],\"folder\":\"/"
            "\",\"files\":{}}]}\n";
        home.write("recovery/a/journal.jsonl", QByteArray(lines).replace("\"journal\":1", "\"journal\":2"));
        VERIFY_CONTAINS(ProgramRun(home, {}).offer(), "newer Graft");
        QVERIFY(QFile::exists(onlyJournal(home)));
        home.write("recovery/a/journal.jsonl", lines);
        const ProgramRun run(home, {});
        run.user->pushButton("Replay Anyway");
        QCOMPARE(run.user->history(), "rename y out");
    }

    void viewWalkAndRecentFilesComeBack()
    {
        const Folder home;
        const QString path = home.writeGraph("model.pb", scopedChain);
        Viewport left;
        {
            const ProgramRun run(home, {path});
            run.user->click("x");
            run.user->press("F");
            run.user->click("s/b");
            run.user->press("S E - -");
            left = run.user->window().canvas().camera().viewport();
            QVERIFY(run.user->window().close());
        }
        const ProgramRun run(home, {});
        run.user->pushButton("model.pb");
        QCOMPARE(run.user->highlighted(), "x s/a s/b");
        QVERIFY(!run.user->scene().boxes[run.user->box("s/")].open);
        QCOMPARE(run.user->window().canvas().camera().viewport().zoom, left.zoom);
    }

    void eachFileHasOneWindow()
    {
        const Folder home;
        const QString first = home.writeGraph("a.pb", scopedChain);
        ProgramRun run(home, {first});
        const Driver second(run.manager.open(home.writeGraph("b.pb", "k = Const"), &run.user->window()));
        QCOMPARE(&run.manager.open(first, &second.window()), &run.user->window());
        QCOMPARE(run.manager.windows().size(), 2);
    }

    void firstWindowFitsTheScreen()
    {
        const Folder home;
        WindowManager manager({home.filePath("settings.ini"), home.filePath("recovery")});
        manager.start({});
        const MainWindow& window = *manager.windows()[0];
        QVERIFY(window.screen()->availableSize().width() < MainWindow().width());
        QCOMPARE(window.size().boundedTo(window.screen()->availableSize()), window.size());
    }

    void fileThatCannotBeOpenedLeadsToTheStartPage()
    {
        const Folder home;
        const ProgramRun run(home, {home.write("notes.pb", "no graph")});
        VERIFY_CONTAINS(run.user->window().banner().text(), "notes.pb");
        run.user->pushButton("Loop");
        QVERIFY(run.user->graph().idLimit() > 0);
    }
};

GRAFT_SUITE(WindowManagerTest)
#include "window_manager_test.moc"
