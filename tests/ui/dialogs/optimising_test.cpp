#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QCheckBox>
#include <QLabel>

using namespace graft;
using namespace graft::test;

class OptimisingTest : public QObject {
    Q_OBJECT

    static QString figure(const Driver& user, const char* name)
    {
        return static_cast<QLabel&>(user.widget(name)).text();
    }

private Q_SLOTS:

    void theDialogTellsWhatEachPassRemovesAndAppliesOneGesture()
    {
        const Session session("x = Placeholder; c = Const; e = Exp(c); i = Identity(x); y = Sub(i, e)");
        const Driver& user = session.user;
        user.trigger("model.optimise");
        QCOMPARE(figure(user, "Ops before") + ' ' + figure(user, "Ops after"), "5 3");
        QCOMPARE(figure(user, "constants count") + ' ' + figure(user, "identities count"), "1 1");
        static_cast<QCheckBox&>(user.widget("identities")).click();
        user.settle();
        QCOMPARE(figure(user, "Ops after"), "4");
        user.pushButton("Optimise");
        QCOMPARE(user.history(), "simplify --to y --skip identities");
        VERIFY_CONTAINS(user.window().banner().text(), "5 ops before, 4 after");
        user.press("Ctrl+Z");
        QCOMPARE(namesOf(user.graph()), "x c e i y");
    }

    void unneededOpsFadeAndGoAtOnce()
    {
        const Session session("x = Placeholder; a = Neg(x); y = Abs(a); v = Const; spare = NoOp(^v)");
        const Driver& user = session.user;
        user.trigger("model.unneeded");
        QCOMPARE(user.highlighted(), "x a y");
        user.pushButton("Remove Them");
        QCOMPARE(namesOf(user.graph()), "x a y");
    }

    void theInspectorShowsWhatFolds()
    {
        const Session session("x = Placeholder[shape=[3,2]]; s = Shape[out_type=int32](x); y = Square[T=int32](s)");
        const Driver& user = session.user;
        user.click("y");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "[9,4]");
        user.press("V");
        VERIFY_CONTAINS(user.labels(), "the same for every input");
    }
};
GRAFT_SUITE(OptimisingTest)
#include "optimising_test.moc"
