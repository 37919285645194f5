#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/widgets/pattern_edit.h"

#include <QListWidget>

using namespace graft;
using namespace graft::test;

class ReplacingTest : public QObject {
    Q_OBJECT

    static constexpr const char* threeSwishes =
        "x = Placeholder[shape=[2]]; a/s = Sigmoid(x); a/m = Mul(x, a/s); b/s = Sigmoid(a/m); b/m = Mul(b/s, a/m);"
        "c/s = Sigmoid(b/m); c/m = Mul(b/m, c/s); y = Neg(c/m)";

private Q_SLOTS:

    void findAllLikeThisThroughReplaceAllAndUndo()
    {
        const Session session(threeSwishes);
        const Driver& user = session.user;
        const QString before = wiringOf(user.graph());
        user.trigger("view.collapseAll");
        user.click("b/");
        user.press("L");
        QCOMPARE(static_cast<QLineEdit&>(user.widget("Pattern")).text(), "swish(x)");
        QCOMPARE(user.rowsOf("Matches"), "a/m\nb/m\nc/m");
        QCOMPARE(user.highlighted(), "a/s a/m b/s b/m c/s c/m");
        QCOMPARE(session.window.findChild<Canvas*>()->overlay().marks().matchesIn(user.box("c/")), 1);
        user.type("Maximum(x, 0.5)");
        VERIFY_CONTAINS(user.labels(), "a/m = Maximum(x, 0.5)");
        static_cast<QListWidget&>(user.widget("Matches")).item(0)->setCheckState(Qt::Unchecked);
        user.settle();
        VERIFY_CONTAINS(user.labels(), "b/m = Maximum(a/m, 0.5)");
        user.pushButton("Replace All");
        QCOMPARE(namesOf(user.graph()), "x a/s a/m b/m c/m y b/m_Const c/m_Const");
        QCOMPARE(user.workspace().document.history().count(), 1);
        QCOMPARE(user.highlighted(), "");
        user.press("Ctrl+Z");
        QCOMPARE(wiringOf(user.graph()), before);
    }

    void anErrorPointsAtItsColumn()
    {
        const Session session(threeSwishes);
        const Driver& user = session.user;
        user.press("Ctrl+H");
        user.type("Mul(x,, y)");
        VERIFY_CONTAINS(user.labels(), "column 7 of the pattern");
        QCOMPARE(static_cast<PatternEdit&>(user.widget("Pattern")).markedColumn(), 7);
    }

    void theSearchFieldTakesAPattern()
    {
        const Session session(threeSwishes);
        session.user.press("Ctrl+F");
        session.user.type("Neg(swish(x))");
        QCOMPARE(session.user.rowsOf("Search hits"), "y\tNeg");
    }

    void aScopeIsBypassedAsABlockAndTakesExpressionsAroundIt()
    {
        const Session session(threeSwishes);
        const Driver& user = session.user;
        user.trigger("view.collapseAll");
        user.click("a/");
        user.trigger("op.bypass");
        user.click("c/");
        user.trigger("op.before");
        user.type("Abs(x)");
        user.press("Return");
        user.click("y");
        user.trigger("op.type");
        user.type("Floor");
        user.press("Return");
        QCOMPARE(user.history(), "bypass --block a/; insert b/m:0 'Abs(x)' --only c/; set-type y Floor");
    }
};
GRAFT_SUITE(ReplacingTest)
#include "replacing_test.moc"
