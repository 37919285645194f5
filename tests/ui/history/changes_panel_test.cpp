#include "tests/support/graphs.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QCheckBox>

using namespace graft;
using namespace graft::test;

class ChangesPanelTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void filtersByKindAndHidesRecordedShapes()
    {
        const Session session("x = Placeholder; shaped = Neg[_output_shapes={list {shape {}}}](x); fresh = Relu(x);"
                              "later = Abs(x)");
        const Driver& user = session.user;
        user.workspace().analysis.compareWith(
            std::make_shared<const Model>(modelFrom("x = Placeholder; shaped = Neg(x); gone = Elu(x); early = Abs(x)")),
            "other");
        user.settle();
        const auto toggle = [&](const char* kind) { static_cast<QCheckBox&>(user.widget(kind)).click(); };
        QCOMPARE(user.rowsOf("Changes").simplified(), "gone removed fresh added later renamed was early");
        VERIFY_CONTAINS(user.labels(), "4 differences, 1 hidden");
        for (const char* kind : {"Added", "Removed", "Renamed"})
            toggle(kind);
        QCOMPARE(user.rowsOf("Changes"), "");
        toggle("Recorded shapes");
        QVERIFY(user.rowsOf("Changes").startsWith("shaped\tchanged\t_output_shapes"));
        user.trigger("panel.changes");
        user.pushButton("Stop Comparing");
        QCOMPARE(user.rowsOf("Changes"), "");
    }
};

GRAFT_SUITE(ChangesPanelTest)
#include "changes_panel_test.moc"
