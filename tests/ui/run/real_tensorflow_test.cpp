#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/values/feature_maps.h"

#include <QLabel>
#include <QLineEdit>
#include <QToolButton>

using namespace graft;
using namespace graft::test;

/// tests/tensorflow/test_running.py runs this with a Python that has TensorFlow.
class RealTensorflowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void initTestCase()
    {
        if (qEnvironmentVariableIsEmpty("GRAFT_PYTHON"))
            QSKIP("GRAFT_PYTHON names no Python");
    }

    void runLookFindTheNaNAndVerify()
    {
        const Session session("x = Placeholder[shape=[1,2,2,3]]; k = Const; shifted = Sub(x, k); root = Sqrt(shifted); "
                              "y = Neg(root); other = Abs(x)");
        const Driver& user = session.user;
        const auto status = [&] {
            const auto* verdict = session.window.findChild<QToolButton*>("briefVerdict");
            return verdict->text() + verdict->toolTip();
        };
        const auto apply = [&](const Words& step) {
            user.workspace().focus.applyStep(step);
            user.settle();
        };
        user.press("Ctrl+9");
        const QString picture = session.folder.write("picture.ppm", "P3 2 2 255 0 1 4 9 16 25 36 49 64 81 100 144\n");
        static_cast<QLineEdit&>(user.widget("Value of x:0")).setText('@' + picture);
        user.press("Ctrl+R");
        VERIFY_CONTAINS(user.labels(), "-12 to 0, mean -5.58");

        user.doubleClickEdge("root", "y");
        VERIFY_CONTAINS(user.labels(), "Max: 12");
        QCOMPARE(static_cast<FeatureSheet&>(user.widget("Feature maps")).maps().at(2).tip, "Channel 1: 1 to 10");
        user.pushButton("Close");

        user.trigger("run.always");
        apply({"cut", "shifted"});
        VERIFY_CONTAINS(status(), "Outputs unchanged (0)");
        user.press("Ctrl+Z");
        user.trigger("run.always");
        apply({"set-value", "k", "5"});
        VERIFY_CONTAINS(status(), "Not verified");
        user.trigger("run.verify");
        VERIFY_CONTAINS(status(), "Outputs differ, starting at k");
        QCOMPARE(user.selected(), "k");

        user.trigger("run.firstNaN");
        QCOMPARE(user.selected(), "root");
        QCOMPARE(user.highlighted(), "root y");
        VERIFY_CONTAINS(user.window().banner().text(), "x is -5 to 139");
    }

    void exportForTriesTheLiteFileAndADroppedOneIsCompared()
    {
        const Session session("x = Placeholder[shape=[1,4]]; a = Tanh(x); y = Relu(a)");
        const Driver& user = session.user;
        user.trigger("file.exportFor");
        VERIFY_CONTAINS(user.labels(), "A call in TensorFlow Lite");
        VERIFY_CONTAINS(user.labels(), "Outputs unchanged");
        user.press("Return");
        user.chooseFile(session.folder.filePath("model.tflite"));
        user.workspace().focus.applyStep({"set-type", "y", "Abs"});
        user.settle();
        user.window().compareWithConverted(session.folder.filePath("model.tflite"));
        user.settle();
        VERIFY_CONTAINS(user.window().banner().text(), "model.tflite ran in TensorFlow Lite. Outputs differ");
    }
};

GRAFT_SUITE(RealTensorflowTest)
#include "real_tensorflow_test.moc"
