#include "model/platform/files.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <sys/resource.h>

#include <csignal>

using namespace graft;
using namespace graft::test;

namespace {
constexpr auto shortChain = "x = Placeholder; a = Neg(x); y = Relu(a)";

void cutA(const Driver& user)
{
    user.click("a");
    user.press("C");
}
} // namespace

class FileKeeperTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void closingAsksAboutUnsavedChanges()
    {
        const Session session(shortChain);
        cutA(session.user);
        session.user.press("Ctrl+W");
        session.user.pushButton("Cancel");
        QVERIFY(session.window.isVisible());
        session.user.press("Ctrl+W");
        session.user.pushButton("Save");
        QTRY_VERIFY(!session.window.isVisible());
        QCOMPARE(loadModel(session.path.toStdString()).top.nodes().size(), 4);
    }

    void failedSaveLeavesTheFileAndTheEdits()
    {
        Session session(shortChain);
        const std::string before = readFile(session.path.toStdString());
        cutA(session.user);
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit fullDisk{20, usual.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &fullDisk);
        session.user.press("Ctrl+W");
        session.user.pushButton("Save");
        setrlimit(RLIMIT_FSIZE, &usual);
        VERIFY_CONTAINS(session.window.banner().text(), "model.pb");
        QCOMPARE(readFile(session.path.toStdString()), before);
        QVERIFY(session.window.isVisible() && session.window.isWindowModified());
        QCOMPARE(session.user.history(), "cut a:0");
    }

    void changedFileCanBeReloaded()
    {
        Session session(shortChain);
        session.folder.writeGraph("model.pb", "other = Placeholder");
        QTRY_VERIFY(session.window.fileBanner().text().contains("changed on disk"));
        session.user.pushButton("Reload");
        QCOMPARE(namesOf(session.user.graph()), "other");
    }

    void truncatedFileDoesNoHarm()
    {
        Session session(shortChain);
        const std::string before = readFile(session.path.toStdString());
        QVERIFY(QFile::resize(session.path, 7));
        QTRY_VERIFY(!session.window.fileBanner().text().isEmpty());
        session.user.pushButton("Reload");
        VERIFY_CONTAINS(session.window.banner().text(), "model.pb");
        session.user.press("Ctrl+S");
        VERIFY_CONTAINS(session.user.labels(), "changed on disk");
        session.user.pushButton("Save Anyway");
        QCOMPARE(readFile(session.path.toStdString()), before);
    }

    void savingWarnsOfErrorsAndOfComments()
    {
        Session session(shortChain);
        const QString text =
            session.folder.write("graph.pbtxt", "# mine\r\nnode { name: 'y' op: 'NoOp' input: '^gone' }\r\n");
        session.window.workspace().document.open(text.toStdString());
        session.user.settle();
        session.user.press("Ctrl+S");
        VERIFY_CONTAINS(session.user.labels(), "1 error");
        VERIFY_CONTAINS(session.user.labels(), "comments");
        session.user.pushButton("Cancel");
        QVERIFY(readFile(text.toStdString()).starts_with("# mine"));
    }

    void exportKeepsTheDocumentsFileAndSaveAsTakesTheNewOne()
    {
        const Session session(shortChain);
        cutA(session.user);
        session.user.trigger("file.export");
        session.user.chooseFile(session.folder.filePath("copy.pbtxt"));
        QCOMPARE(loadModel(session.folder.filePath("copy.pbtxt").toStdString()).origin.format.encoding, Encoding::Text);
        QVERIFY(session.window.isWindowModified());
        session.user.press("Ctrl+Shift+S");
        session.user.chooseFile(session.folder.filePath("new"));
        QCOMPARE(session.window.windowFilePath(), session.folder.filePath("new.pb"));
        QVERIFY(!session.window.isWindowModified());
    }
};

GRAFT_SUITE(FileKeeperTest)
#include "file_keeper_test.moc"
