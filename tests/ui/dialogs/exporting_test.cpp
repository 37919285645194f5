#include "model/base/text.h"
#include "model/formats/load.h"
#include "tests/support/containers.h"
#include "tests/support/exported_models.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>

using namespace graft;
using namespace graft::test;

namespace {
void choose(const Driver& user, const char* box, const char* text)
{
    auto& choices = static_cast<QComboBox&>(user.widget(box));
    choices.setCurrentText(text);
    Q_EMIT choices.activated(choices.currentIndex());
    user.settle();
}
} // namespace

class ExportingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void initTestCase()
    {
        qputenv("GRAFT_PYTHON", "false");
        qunsetenv("NODE_PATH");
    }

    void aChosenTargetIsCheckedAfterEachEditAndMarksItsOps()
    {
        Session session("x = Placeholder; y = Erfc(x)");
        const Driver& user = session.user;
        user.trigger("panel.problems");
        choose(user, "Check for", "For TensorFlow.js");
        VERIFY_CONTAINS(user.rowsOf("Problems"), "y is an Erfc, which TensorFlow.js lacks");
        QVERIFY(session.window.canvas().overlay().marks().has(user.box("y"), Badge::Error));
        user.workspace().focus.applyStep({"set-type", "y", "Erf"});
        user.settle();
        QVERIFY(user.workspace().analysis.problems().empty());
    }

    void anOpListIsCheckedAgainstUntilItIsForgotten()
    {
        const Session session("x = Placeholder; y = Erfc(x)");
        const Driver& user = session.user;
        user.trigger("model.against");
        user.chooseFile(session.folder.write("old.pbtxt", "op { name: 'Placeholder' }"));
        VERIFY_CONTAINS(user.rowsOf("Problems"), "y is of the type Erfc, which the op list lacks");
        user.pushButton("Forget Op List");
        QCOMPARE(user.rowsOf("Problems"), "");
    }

    void whatBlocksAdaptingComesFirstAndAdaptingIsNotOffered()
    {
        const Session session("x = Placeholder; e = Erfc(x); y = Lgamma(e)");
        session.user.trigger("panel.problems");
        choose(session.user, "Check for", "For TensorFlow.js");
        const Problems& problems = session.user.workspace().analysis.problems();
        QCOMPARE(problems.size(), 2U);
        QVERIFY(problems[0].message.starts_with("y is a"));
        QVERIFY(!problems[1].fix);
    }

    void exportForAsksBeforeItReplacesAnotherModelsValues()
    {
        const Session session("x = Placeholder[shape=[2]]; y = Neg(x)");
        const Driver& user = session.user;
        const QString other = session.folder.filePath("other");
        writeLayeredModel(other.toStdString());
        const auto before = filesBelow(other.toStdString());
        user.trigger("file.exportFor");
        choose(user, "Target", "TensorFlow 2.8");
        user.pushButton("Export…");
        static_cast<QFileDialog&>(user.foremost()).setOption(QFileDialog::DontConfirmOverwrite);
        user.chooseFile(other + "/saved_model.pb");
        VERIFY_CONTAINS(user.labels(), "holds another model's variables");
        user.pushButton("Cancel");
        QVERIFY(filesBelow(other.toStdString()) == before);
    }

    void exportForWritesAnAdaptedCopyAndLeavesTheModel()
    {
        const Session session("x = Placeholder[shape=[2,3]]; y = Erfc(x)");
        const Driver& user = session.user;
        user.trigger("file.exportFor");
        VERIFY_CONTAINS(user.labels(), "•  y is an Erfc, which TensorFlow Lite lacks");
        choose(user, "Target", "TensorFlow.js");
        static_cast<QLineEdit&>(user.widget("Batch size")).setText("1");
        user.settle();
        VERIFY_CONTAINS(user.labels(), "Rewrote Erfc by the rule erfc (1)");
        user.pushButton("Export…");
        user.chooseFile(session.folder.filePath("web.json"));
        const Model written = loadModel(session.folder.filePath("web.json").toStdString());
        QCOMPARE(opNamed(written.top, "y").type, "SelectV2");
        QCOMPARE(attrText(opNamed(written.top, "x").attr("shape")), "[1,3]");
        QCOMPARE(user.history(), "");
        VERIFY_CONTAINS(user.window().banner().text(), "The file was not tried in TensorFlow.js");
    }

    void exportForShowsTheSizeOfEachPrecisionAndRemembersItsChoices()
    {
        const Session session("x = Placeholder[shape=[1,2000]]; k = Const; y = Mul(x, k)");
        const Driver& user = session.user;
        Words numbers;
        while (numbers.size() < 2000)
            numbers.push_back(cat(numbers.size()));
        user.workspace().focus.applyStep({"set-value", "k", cat('[', join(numbers, ","), ']')});
        user.settle();
        const auto kilobytes = [&] {
            return static_cast<QLabel&>(user.widget("Size")).text().remove(" kB").toDouble();
        };
        user.trigger("file.exportFor");
        choose(user, "Target", "OpenCV");
        QVERIFY(kilobytes() > 8);
        QCOMPARE(static_cast<QComboBox&>(user.widget("Precision")).count(), 2);
        choose(user, "Precision", "8-bit weights: a quarter of the size");
        QVERIFY(kilobytes() > 2 && kilobytes() < 3);
        user.press("Return");
        user.chooseFile(session.folder.filePath("small.pb"));
        QCOMPARE(opNamed(loadModel(session.folder.filePath("small.pb").toStdString()).top, "k").type, "Dequantize");
        user.trigger("file.exportFor");
        QVERIFY(kilobytes() > 2 && kilobytes() < 3);
    }

    void reduceHighlightsThePartForWhichACommandFails()
    {
        const Session session("x = Placeholder[shape=[2]]; a = Neg(x); b = Erfc(a); c = Abs(b); y = Neg(c)");
        session.user.trigger("run.reduce");
        static_cast<QLineEdit&>(session.user.widget("Command")).setText("sh -c '! grep -q Erfc \"$0\"' {}");
        session.user.pushButton("Reduce");
        QCOMPARE(session.user.highlighted(), "b");
        VERIFY_CONTAINS(session.user.window().banner().text(), "still fails for b (Erfc)");

        session.user.pushButton("Save the Part…");
        session.user.chooseFile(session.folder.filePath("part.pb"));
        const Model part = loadModel(session.folder.filePath("part.pb").toStdString());
        QCOMPARE(opNamed(part.top, "b").type, "Erfc");
        QCOMPARE(part.top.find("c"), noOp);
    }
};

GRAFT_SUITE(ExportingTest)
#include "exporting_test.moc"
