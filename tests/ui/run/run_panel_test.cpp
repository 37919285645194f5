#include "model/base/text.h"
#include "tests/support/scripted_python.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QDropEvent>
#include <QFileInfo>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QToolButton>

using namespace graft;
using namespace graft::test;

namespace {
/// A window on a short chain, whose Python is a script.
struct ScriptedSession : Session {
    explicit ScriptedSession(const std::string& onRun = "answer_run", const char* more = "")
        : Session(cat("x = Placeholder[shape=[2]]; a = Neg(x); y = Abs(a)", more))
        , python(onRun)
    {
        user.workspace().run.setPython({python.program()});
    }

    [[nodiscard]] QString status() const
    {
        return window.findChild<QToolButton*>("briefVerdict")->text() +
               window.findChild<QToolButton*>("briefVerdict")->toolTip();
    }

    void edit(const Words& step) const
    {
        user.workspace().focus.applyStep(step);
        user.settle();
    }

    ScriptedPython python;
};
} // namespace

class RunPanelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void pythonStartsOnlyWhenAsked()
    {
        const ScriptedSession session;
        session.user.press("Ctrl+9");
        session.edit({"rename", "a", "b"});
        session.user.trigger("colour.time");
        QCOMPARE(session.python.starts(), 0);
        session.user.press("Ctrl+R");
        VERIFY_CONTAINS(session.user.labels(), "[-1, 3]");
        QCOMPARE(session.python.starts(), 1);
    }

    void noResultOutlastsAnEdit()
    {
        const ScriptedSession session;
        VERIFY_CONTAINS(session.status(), "Not verified");
        session.user.trigger("run.run");
        session.user.trigger("run.verify");
        VERIFY_CONTAINS(session.status(), "Outputs unchanged (0)");
        QVERIFY(session.user.window().canvas().overlay().marks().figures);
        const int runsBefore = session.python.runs();
        session.edit({"bypass", "a"});
        VERIFY_CONTAINS(session.status(), "Not verified");
        QVERIFY(!session.user.window().canvas().overlay().marks().figures);
        QCOMPARE(session.python.runs(), runsBefore);
    }

    void aVerdictOnTheModelBeforeAnEditIsDropped()
    {
        const ScriptedSession session("while [[ ! -e $home/go ]]; do sleep 0.02; done; answer_run");
        Workspace& workspace = session.user.workspace();
        workspace.run.verify();
        workspace.focus.applyStep({"bypass", "a"});
        QTRY_VERIFY(workspace.document.history().canUndo());
        QVERIFY(QFile(QFileInfo(toQt(session.python.program())).path() + "/go").open(QIODevice::WriteOnly));
        session.user.settle();
        VERIFY_CONTAINS(session.status(), "Not verified");
        QCOMPARE(session.python.starts(), 1);
    }

    void theSwitchVerifiesAfterEachEditAndBeforeEachSave()
    {
        const ScriptedSession session;
        session.user.trigger("run.always");
        session.python.setDifference("3e-7");
        session.edit({"rename", "a", "b"});
        VERIFY_CONTAINS(session.status(), "Outputs unchanged (3e-7)");
        session.python.setDifference("0.5");
        session.user.trigger("file.save");
        VERIFY_CONTAINS(session.user.labels(), "It did not pass verification");
        session.user.pushButton("Cancel");
        QVERIFY(!session.user.workspace().document.history().isClean());
        session.python.setDifference("0");
        session.user.trigger("file.save");
        QVERIFY(session.user.workspace().document.history().isClean());
    }

    void cancelEndsAChildThatHangs()
    {
        const ScriptedSession session("hang");
        session.user.workspace().run.run();
        QTRY_COMPARE(session.python.survivors(), 2);
        session.user.trigger("run.cancel");
        QTRY_COMPARE(session.python.survivors(), 0);
        session.python.setOnRun("answer_run");
        session.user.trigger("run.run");
        QVERIFY(session.user.workspace().run.numbers());
    }

    void closingTheWindowEndsTheChild()
    {
        const ScriptedPython python("hang");
        {
            const Session session("x = Placeholder; y = Neg(x)");
            session.user.workspace().run.setPython({python.program()});
            session.user.workspace().run.run();
            QTRY_COMPARE(python.survivors(), 2);
        }
        QTRY_COMPARE(python.survivors(), 0);
    }

    void withoutTensorFlowAnotherPythonCanBeChosen()
    {
        const ScriptedSession session;
        session.user.workspace().run.setPython({"/no/such/python"});
        session.user.press("Ctrl+R");
        VERIFY_CONTAINS(session.user.labels(), "pip install tensorflow");
        session.user.pushButton("Choose Python…");
        static_cast<QLineEdit&>(session.user.widget("Python")).setText(toQt(session.python.program()));
        session.user.pushButton("OK");
        QVERIFY(session.user.workspace().run.numbers());
    }

    void aModelThatWritesRunsOnlyOnceTrusted()
    {
        const ScriptedSession session("answer_run",
                                      "; p = Placeholder[dtype=string]; w = WriteFile(p, p); z = Neg(y, ^w)");
        session.user.trigger("run.run");
        VERIFY_CONTAINS(session.user.labels(), "The WriteFile op w would write a file.");
        QCOMPARE(session.python.starts(), 0);
        session.user.pushButton("Go to Op");
        QCOMPARE(session.user.selected(), "w");
        session.user.pushButton("Trust and Run");
        QVERIFY(session.user.workspace().run.numbers());
    }

    void aCopyThatCannotBeTriedIsWrittenOnlyOnRequest()
    {
        const ScriptedSession session("exit 3");
        const Driver& user = session.user;
        user.workspace().exportChoices = {{"target", "opencv"}};
        user.trigger("file.exportFor");
        user.press("Return");
        QCOMPARE(user.foremost().windowTitle(), "Export For");
        user.pushButton("Export Anyway");
        user.chooseFile(session.folder.filePath("copy.pb"));
        QVERIFY(QFileInfo(session.folder.filePath("copy.pb")).size() > 0);
        VERIFY_CONTAINS(user.window().banner().text(), "It could not be tried");
    }

    void trustDoesNotPassToAFileThatIsJoinedOrCompared()
    {
        constexpr auto writing = "; p = Placeholder[dtype=string]; w = WriteFile(p, p); z = Neg(y, ^w)";
        const ScriptedSession session("answer_run", writing);
        RunState& run = session.user.workspace().run;
        session.user.trigger("run.run");
        session.user.pushButton("Trust and Run");
        const std::string other =
            session.folder.writeGraph("other.pb", cat("x = Placeholder[shape=[2]]; y = Abs(x)", writing)).toStdString();

        run.verifyAgainst(std::make_shared<const Model>(loadModel(other)), "the other");
        session.user.settle();
        VERIFY_CONTAINS(session.user.labels(), "To allow that, trust other.pb.");

        session.edit({"import", other, "--scope", "theirs"});
        session.user.trigger("run.run");
        VERIFY_CONTAINS(session.user.labels(), "To allow that, trust other.pb.");
        session.user.press("Ctrl+Z");
        session.user.trigger("run.run");
        QVERIFY(run.numbers());
    }

    void alwaysVerifySavesTheSnapshotThatItChecked()
    {
        const ScriptedSession session;
        Workspace& workspace = session.user.workspace();
        session.edit({"rename", "a", "checked"});
        workspace.run.setAlwaysVerifies(true);
        session.user.settle();
        session.python.setDifference("0.5");
        session.user.trigger("file.save");
        VERIFY_CONTAINS(session.user.labels(), "did not pass verification");
        workspace.run.setAlwaysVerifies(false);
        session.edit({"rename", "checked", "later"});
        session.user.pushButton("Save Anyway");
        QCOMPARE(namesOf(loadModel(session.path.toStdString()).top), "x checked y");
        QVERIFY(session.window.isWindowModified());
    }

    void samplesTakeThePlaceOfAValueThatWasTypedForARun()
    {
        const ScriptedSession session;
        RunState& run = session.user.workspace().run;
        run.feeds["x:0"] = "[1,2]";
        QCOMPARE(run.feedsOf(session.user.workspace().focus.model()).values.size(), 1U);
        run.samples = "pictures";
        QVERIFY(run.feedsOf(session.user.workspace().focus.model()).values.empty());
    }

    void aDroppedFileFeedsTheInputAndIsNotOpened()
    {
        const ScriptedSession session;
        session.user.press("Ctrl+9");
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(session.folder.write("notes.txt", "no picture"))});
        QWidget& field = session.user.widget("Value of x:0");
        QDragEnterEvent enter(QPoint(5, 5), Qt::CopyAction, &data, Qt::LeftButton, {});
        QDropEvent drop(QPoint(5, 5), Qt::CopyAction, &data, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&field, &enter);
        QCoreApplication::sendEvent(&field, &drop);
        session.user.trigger("run.run");
        VERIFY_CONTAINS(session.user.labels(), "notes.txt: it is neither an .npy file nor a picture");
    }
};

GRAFT_SUITE(RunPanelTest)
#include "run_panel_test.moc"
