#include "model/platform/files.h"
#include "tests/app/windows/program_run.h"
#include "tests/support/suite.h"

#include <QScreen>

using namespace graft;
using namespace graft::test;

namespace {
constexpr auto scopedChain = "x = Placeholder; s/a = Neg(x); s/b = Relu(s/a); y = Tanh(s/b)";

QString onlyJournal(const Folder& home)
{
    return QDir(home.filePath("recovery")).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot).value(0).filePath() + '/' +
           journalFileName;
}

/// Two windows with an unsaved step each, which a test may still ask whether they are open.
struct TwoEditedWindows {
    explicit TwoEditedWindows(const Folder& home, const QString& first)
        : run(home, {first, home.writeGraph("second.pb", scopedChain)})
    {
        for (MainWindow* window : run.manager.windows()) {
            window->setAttribute(Qt::WA_DeleteOnClose, false);
            window->workspace().focus.applyStep({"add", "extra", "NoOp"});
            users.emplace_back(*window);
        }
    }

    [[nodiscard]] bool isAsking(int index) const { return users[index].labels().contains("not saved"); }

    [[nodiscard]] bool isOpen(int index) const { return users[index].window().isVisible(); }

    ProgramRun run;
    std::vector<Driver> users;
};

bool hasExtraOp(const QString& path)
{
    return loadModel(path.toStdString()).top.find("extra") != noOp;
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
        removeJournalBases(home);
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

    void quittingGoesOnToTheNextWindow()
    {
        for (const QString answer : {"Save", "Discard"}) {
            const Folder home;
            const QString first = home.writeGraph("first.pb", scopedChain);
            const TwoEditedWindows two(home, first);
            two.users[1].trigger("file.quit");
            two.users[0].pushButton(answer);
            QTRY_VERIFY(two.isAsking(1));
            two.users[1].pushButton("Save");
            QTRY_VERIFY(!two.isOpen(0) && !two.isOpen(1));
            QCOMPARE(hasExtraOp(first), answer == "Save");
            QVERIFY(hasExtraOp(home.filePath("second.pb")));
            QVERIFY(QDir(home.filePath("recovery")).isEmpty());
        }
    }

    void quittingGoesOnAfterASaveAs()
    {
        const Folder home;
        const TwoEditedWindows two(home, ":/samples/" + QDir(":/samples").entryList(QDir::Files).value(0));
        two.users[0].trigger("file.quit");
        two.users[0].pushButton("Save");
        two.users[0].chooseFile(home.filePath("mine.pb"));
        QTRY_VERIFY(two.isAsking(1));
        QVERIFY(hasExtraOp(home.filePath("mine.pb")));
    }

    void cancelOrAFailingSaveEndsQuitting()
    {
        for (const QString answer : {"Cancel", "Save"}) {
            const Folder home;
            QVERIFY(QDir(home.path()).mkdir("lost"));
            const TwoEditedWindows two(home, home.writeGraph("lost/first.pb", scopedChain));
            QVERIFY(QDir(home.filePath("lost")).removeRecursively());
            home.write("lost", "no longer a folder");
            two.users[0].trigger("file.quit");
            two.users[0].pushButton(answer);
            QCOMPARE(two.users[0].window().banner().text().contains("first.pb"), answer == "Save");
            QVERIFY(two.isOpen(0) && two.isOpen(1) && !two.isAsking(1));
            // Closing that window later is no longer part of quitting.
            two.users[0].trigger("file.close");
            two.users[0].pushButton("Discard");
            two.users[1].settle();
            QVERIFY(!two.isOpen(0) && two.isOpen(1) && !two.isAsking(1));
        }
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

    void secondFileThatCannotBeOpenedGetsNoWindow()
    {
        const Folder home;
        WindowManager manager({home.filePath("settings.ini"), home.filePath("recovery")});
        manager.start({home.writeGraph("first.pb", "x = Placeholder")});
        const Driver user(*manager.windows()[0]);
        manager.open(home.write("notes.pb", "no graph"), &user.window());
        QTRY_COMPARE(manager.windows().size(), 1U);
        VERIFY_CONTAINS(user.window().banner().text(), "notes.pb");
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
