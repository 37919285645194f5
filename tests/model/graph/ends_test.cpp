#include "model/base/text.h"
#include "model/graph/ends.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class EndsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void likelyOutputs_data()
    {
        QTest::addColumn<QString>("statements");
        QTest::addColumn<QString>("outputs");
        QTest::newRow("an unread size is none") << "n/size = Shape(m); n/first = Neg(n/size); y = Relu(m)" << "y";
        QTest::newRow("unless someone named it") << "y = Relu(m); s = Shape(m); count = Identity(s)" << "count y";
        QTest::newRow("nor is the shortest length that an RNN is fed")
            << "y = Relu(m); n = Placeholder[dtype=int32]; rnn/Min = Min[T=int32](n, w)" << "y";
        QTest::newRow("but the least of a layer's numbers is one")
            << "y = Relu(m); n = Cast[DstT=int32](m); head/Min = Min[T=int32](n, w)" << "y head/Min";
        QTest::newRow("a chosen name comes first")
            << "n/a = Neg(m); n/b = Neg(n/a); Relu_1 = Relu(n/b); scores = Tanh(m)" << "scores Relu_1";
        QTest::newRow("a moving average is none, and hides none")
            << "y = Relu(m); v = VariableV2; avg/step = Sub(v, y); avg = AssignSub(v, avg/step)" << "y";
        QTest::newRow("a gradient counts if it is named")
            << "y = Relu(m); gradients/g = Neg(y); gradients/unread = Neg(gradients/g); Neg = Neg(gradients/g); force "
               "= Neg(gradients/g)"
            << "force y";
        QTest::newRow("a training graph offers its prediction")
            << "labels = Placeholder; scores = Softmax(m); Log = Log(scores); loss = Mul(labels, Log); gradients/g = "
               "Neg(loss)"
            << "scores loss";
    }

    void likelyOutputs()
    {
        QFETCH(const QString, statements);
        const Model model = modelFrom("x = Placeholder; w = Const; m = MatMul(x, w); " + statements.toStdString());
        QTEST(toQt(join(endsOf(model).outputs, " ", [&](const End& end) { return model.top.op(end.tensor.op).name; })),
              "outputs");
    }

    void outputsHoldThroughEdits_data()
    {
        QTest::addColumn<QString>("steps");
        QTest::addColumn<QString>("outputs");
        QTest::newRow("what a cut leaves behind is none") << "cut front" << "y";
        QTest::newRow("an output follows its new name") << "rename y z" << "z";
        QTest::newRow("and stays when an op reads it") << "add z Neg --input y" << "y z";
        QTest::newRow("an added op that is cut off again is none") << "insert front Abs(x); cut m" << "y";
        QTest::newRow("outputs can be chosen") << "set-outputs front m" << "front m";
    }

    void outputsHoldThroughEdits()
    {
        QFETCH(const QString, steps);
        const Model model =
            edited(modelFrom("x = Placeholder; front = Neg(x); m = Tanh(front); y = Relu(m)"), steps.toStdString());
        QTEST(toQt(join(endsOf(model).outputs, " ", [&](const End& end) { return model.top.op(end.tensor.op).name; })),
              "outputs");
    }

    void aDanglingNameIsNoEndOfASignature()
    {
        const Model model =
            metaModelFrom("y = Neg[T=float32](lost)",
                          "signature_def { key: 's' value { outputs { key: 'z' value { name: 'lost:0' } } } }");
        QVERIFY(endsOf(model).outputs.empty());
    }

    void simplifyDropsWhatAnEditCutOff()
    {
        const Model model =
            edited(modelFrom("x = Placeholder; front = Neg(x); y = Relu(front)"), "cut front; simplify");
        QCOMPARE(model.top.find("front"), noOp);
        QVERIFY(model.top.find("y") != noOp);
    }
};

GRAFT_SUITE(EndsTest)
#include "ends_test.moc"
