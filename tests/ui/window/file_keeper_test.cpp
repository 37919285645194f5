#include "model/base/text.h"
#include "model/platform/archive.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "tests/support/containers.h"
#include "tests/support/model_bytes.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QAction>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QThread>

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

/// While it lives, a check of the model stays pending.
class HeldCheck {
public:
    explicit HeldCheck(Workspace& workspace) : m_job(workspace.jobs)
    {
        // A check gives way to a job that the user waits for.
        const auto wait = [](const Progress& progress) {
            for (;; QThread::msleep(1))
                progress.throwIfCancelled();
            return 0;
        };
        m_job.run({}, wait, [](int /*never*/) {});
    }

    ~HeldCheck() { m_job.cancel(); }

private:
    Job m_job;
};

/// Unlike the driver's calls, it does not wait for the window.
void exportAtOnce(const Driver& user, const char* action, const QString& path)
{
    user.window().actionSet().action(action)->trigger();
    static_cast<QLineEdit&>(user.widget("fileNameEdit")).setText(path);
    static_cast<QDialog&>(user.foremost()).accept();
}

QString namesInFile(const QString& path)
{
    return QFile::exists(path) ? namesOf(loadModel(path.toStdString()).top) : QString();
}

/// A SavedModel with a graph for each tag, whose one op has that name.
void writeTaggedGraphs(const Folder& folder, const std::vector<std::string>& tags)
{
    tf::SavedModel saved;
    for (const std::string& tag : tags)
        std::ignore = saved.add_meta_graphs()->ParseFromString(
            metaGraphBytes(tag + " = Placeholder", cat("meta_info_def { tags: '", tag, "' }")));
    QDir(folder.path()).mkdir("tagged");
    folder.write("tagged/saved_model.pb", QByteArray::fromStdString(saved.SerializeAsString()));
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

    void servingFolderGoesByTheVersionThatIsShown()
    {
        Session session(shortChain);
        const Driver& user = session.user;
        const auto publish = [&](const QString& version) {
            QDir(session.folder.path()).mkpath("served/" + version);
            session.folder.write(
                "served/" + version + "/saved_model.pb",
                QByteArray::fromStdString(savedModelBytes(cat("v", version.toStdString(), " = Const"))));
        };
        publish("1");
        publish("2");
        user.workspace().document.open(session.folder.filePath("served").toStdString());
        user.settle();
        VERIFY_CONTAINS(user.labels(), "served holds 2 models. Shown: 2");
        for (const QMenu* menu : session.window.findChildren<QMenu*>())
            if (menu->title() == "Choose &Graph")
                menu->actions()[1]->trigger();
        user.settle();
        publish("3");
        user.press("F5");
        QCOMPARE(namesOf(user.graph()), "v1");
        VERIFY_CONTAINS(user.labels(), "served holds 3 models. Shown: 1");
        user.workspace().focus.applyStep({"rename", "v1", "edited"});
        user.press("Ctrl+S");
        user.pushButton("Save Anyway");
        QCOMPARE(namesInFile(session.folder.filePath("served/1")), "edited");
        QCOMPARE(namesInFile(session.folder.filePath("served")), "v3");
        publish("1");
        QTRY_VERIFY(user.labels().contains("1 has changed on disk"));
    }

    void savingAnArchiveAsksForAnotherName()
    {
        const Session session(shortChain);
        const std::string bytes =
            packArchive({{"m.meta", std::make_shared<const HeldFile>(metaGraphBytes(shortChain, ""))}});
        const std::string archive = session.folder.write("m.tar", QByteArray::fromStdString(bytes)).toStdString();
        session.user.workspace().document.open(archive);
        session.user.settle();
        session.user.press("Ctrl+S");
        session.user.chooseFile(session.folder.filePath("out.meta"));
        QCOMPARE(namesInFile(session.folder.filePath("out.meta")), "x a y");
        QCOMPARE(readFile(archive), bytes);
        QVERIFY(!session.user.workspace().document.holder().isArchive);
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

    void saveAndExportBothHappenWhileACheckIsPending()
    {
        Session session(shortChain);
        const QString copy = session.folder.filePath("copy.pb");
        Workspace& workspace = session.window.workspace();
        int heard = 0;
        {
            const HeldCheck held(workspace);
            workspace.focus.applyStep({"rename", "y", "out"});
            QTRY_COMPARE(workspace.document.history().count(), 1);
            session.window.actionSet().action("file.save")->trigger();
            exportAtOnce(session.user, "file.export", copy);
            workspace.analysis.whenChecked([&heard] { ++heard; });
            QCOMPARE(heard, 0);
        }
        QTRY_COMPARE(namesInFile(copy), "x a out");
        QCOMPARE(namesInFile(session.path), "x a out");
        QCOMPARE(heard, 1);
    }

    void saveAfterAPendingSaveAsGoesToTheNewFile()
    {
        Session session(shortChain);
        const QString copy = session.folder.filePath("copy.pb");
        int saves = 0;
        connect(&session.window.workspace().document, &Document::saved, [&saves] { ++saves; });
        session.window.workspace().focus.applyStep({"rename", "y", "out"});
        exportAtOnce(session.user, "file.saveAs", copy);
        session.window.actionSet().action("file.save")->trigger();
        QTRY_COMPARE(saves, 2);
        QCOMPARE(session.window.windowFilePath(), copy);
        QCOMPARE(namesInFile(session.path), "x a y");
    }

    void saveOutlastsARefusedStepBeforeIt()
    {
        Session session(shortChain);
        session.window.workspace().focus.applyStep({"rename", "y", "out"});
        session.window.workspace().focus.applyStep({"rename", "missing", "other"});
        session.window.actionSet().action("file.save")->trigger();
        QTRY_COMPARE(namesInFile(session.path), "x a out");
    }

    void closingWaitsForAnExport()
    {
        Session session(shortChain);
        const QString copy = session.folder.filePath("copy.pb");
        exportAtOnce(session.user, "file.export", copy);
        QVERIFY(!session.window.close());
        QTRY_VERIFY(!session.window.isVisible());
        QCOMPARE(namesInFile(copy), "x a y");
    }

    void reloadAsksAboutAStepStillRunning()
    {
        Session session(shortChain);
        session.window.workspace().focus.applyStep({"rename", "y", "out"});
        session.window.actionSet().action("file.reload")->trigger();
        QTRY_VERIFY(session.user.labels().contains("not saved"));
        session.user.pushButton("Cancel");
        QCOMPARE(session.user.history(), "rename y out");
    }

    void exportOverTheOwnFileIsASave()
    {
        const Session session(shortChain);
        cutA(session.user);
        session.user.trigger("file.export");
        static_cast<QFileDialog&>(session.user.foremost()).setOption(QFileDialog::DontConfirmOverwrite);
        session.user.chooseFile(session.path);
        QVERIFY(!session.window.isWindowModified());
        session.user.press("Ctrl+Z");
        QVERIFY(session.window.isWindowModified());
    }

    void closingAsksIfTheSavedFileIsGoneOrOverwritten()
    {
        for (const bool isGone : {true, false}) {
            const Session session(shortChain);
            cutA(session.user);
            session.user.press("Ctrl+S");
            const QString saved = namesInFile(session.path);
            if (isGone)
                QFile::remove(session.path);
            else
                session.folder.writeGraph("model.pb", "other = Placeholder");
            session.user.press("Ctrl+W");
            VERIFY_CONTAINS(session.user.labels(), "only copy");
            session.user.pushButton("Save");
            if (!isGone)
                session.user.pushButton("Save Anyway");
            QTRY_VERIFY(!session.window.isVisible());
            QCOMPARE(namesInFile(session.path), saved);
        }
    }

    void reloadKeepsTheChosenGraph()
    {
        Session session(shortChain);
        writeTaggedGraphs(session.folder, {"serve", "train"});
        session.window.workspace().document.open(session.folder.filePath("tagged").toStdString(), {.choice = 1});
        session.user.settle();
        session.user.press("F5");
        QCOMPARE(namesOf(session.user.graph()), "train");
        writeTaggedGraphs(session.folder, {"train", "eval", "serve"});
        QTRY_VERIFY(session.window.fileBanner().text().contains("changed on disk"));
        session.user.pushButton("Reload");
        QCOMPARE(namesOf(session.user.graph()), "train");
        writeTaggedGraphs(session.folder, {"serve"});
        session.user.press("F5");
        QCOMPARE(namesOf(session.user.graph()), "serve");
    }

    void savingAsksAboutASavedModelWithoutASignature()
    {
        Session session(shortChain);
        writeTaggedGraphs(session.folder, {"serve"});
        session.window.workspace().document.open(session.folder.filePath("tagged").toStdString());
        session.user.settle();
        session.user.press("Ctrl+S");
        VERIFY_CONTAINS(session.user.labels(), "no signature");
    }
};

GRAFT_SUITE(FileKeeperTest)
#include "file_keeper_test.moc"
