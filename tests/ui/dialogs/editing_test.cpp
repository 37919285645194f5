#include "model/base/text.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/painting/curve_painter.h"

#include <QLabel>
#include <QMenu>
#include <QToolButton>
#include <QTreeView>

using namespace graft;
using namespace graft::test;

namespace {
constexpr auto layerStatements =
    "x = Placeholder[shape=[2]]; n = Placeholder[dtype=int32]; w = Const; a = Mul(x, w); y = LeakyRelu(a); z = Neg(x)";

void dragEdge(Session& session, const std::string& from, const std::string& to)
{
    const Driver& user = session.user;
    user.drag(session.window.canvas().camera().viewport().toWidget(exitOf(user.scene(), user.box(from))).toPoint(),
              user.pointOn(to));
}

void focusInspectorRow(const Driver& user, const QString& label)
{
    user.press("Ctrl+3");
    auto& view = static_cast<QTreeView&>(user.widget("Inspector"));
    view.setCurrentIndex(
        view.model()->match(view.model()->index(0, 0), Qt::DisplayRole, label, 1, Qt::MatchRecursive).value(0));
}

void runCommand(const Driver& user, const QString& text)
{
    user.press("Ctrl+K");
    user.type(text);
    user.press("Return");
}
} // namespace

class EditingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void anEditOfVeryManyOpsIsUndoneAndRedone()
    {
        std::string statements = "x = Placeholder; hub = Neg(x)";
        for (int index = 0; index < 20'000; ++index)
            statements += cat("; n", index, " = Neg(hub)");
        const Folder folder;
        JobBoard jobs;
        Document document(jobs);
        document.open(folder.writeGraph("star.pb", statements).toStdString());
        document.apply(Gesture::of({"bypass", "hub"}));
        QTRY_COMPARE_WITH_TIMEOUT(document.history().count(), 1, 200'000);
        const auto readersOfInput = [&] {
            const Graph& graph = document.snapshot()->top;
            return graph.uses(graph.find("x")).size();
        };
        QCOMPARE(readersOfInput(), 20'000U);
        document.history().undo();
        QCOMPARE(readersOfInput(), 1U);
        document.history().redo();
        QCOMPARE(readersOfInput(), 20'000U);
    }

    void draggedEdgeConnectsOrSaysWhyNot()
    {
        Session session(layerStatements);
        dragEdge(session, "n", "z");
        VERIFY_CONTAINS(session.window.banner().text(), "int32");
        dragEdge(session, "y", "z");
        QCOMPARE(session.user.history(), "set-input z 0 y:0");
        dragEdge(session, "n", "a");
        const QList<QAction*> choices = session.user.foremost().actions();
        QCOMPARE(choices[0]->text(), "x needs float32, not int32");
        QVERIFY(!choices[0]->isEnabled());
    }

    void inspectorEditsAttrsAndFollowsLinks()
    {
        const Session session(layerStatements);
        const Driver& user = session.user;
        user.click("y");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "alpha\t0.2");
        focusInspectorRow(user, "alpha");
        user.press("Return");
        user.type("0.5");
        user.press("Return");
        QCOMPARE(user.history(), "set-attr y alpha=0.5");
        focusInspectorRow(user, "features");
        user.press("Return");
        QCOMPARE(user.selected(), "a");
    }

    void commandBarTakesStepsAndActions()
    {
        const Session session(layerStatements);
        const Driver& user = session.user;
        user.press("Ctrl+K");
        user.type("renam");
        user.press("Tab");
        user.type("y long_name");
        user.press("Return Ctrl+K");
        user.type("bypass lon");
        user.press("Tab");
        QCOMPARE(user.widget("Command").property("text"), "bypass long_name");
        user.press("Esc");
        runCommand(user, "add default");
        QCOMPARE(user.history(), "rename y long_name; add-defaults");
    }

    void opIsInsertedOnAnEdgeAsOneUndoStep()
    {
        const Session session(layerStatements);
        session.user.clickEdge("x", "z");
        session.user.press("I");
        session.user.type("Tanh");
        session.user.press("Return");
        QCOMPARE(inputsOf(session.user.graph(), "z"), "Tanh");
        QCOMPARE(inputsOf(session.user.graph(), "a"), "x w");
        QCOMPARE(session.user.workspace().document.history().count(), 1);
    }

    void opIsInsertedAfterAnOutputThatNothingReads()
    {
        const Session session(layerStatements);
        session.user.click("z");
        session.user.press("I");
        session.user.type("Tanh");
        session.user.press("Return");
        QCOMPARE(session.user.history(), "add Tanh Tanh --input z:0; move-output z Tanh");
    }

    void contextMenuOffersWhatApplies()
    {
        Session session(layerStatements);
        const auto offersFor = [&](const std::string& op) {
            QContextMenuEvent event(QContextMenuEvent::Mouse, session.user.pointOn(op), {});
            QCoreApplication::sendEvent(&session.window.canvas(), &event);
            QStringList ids;
            for (QAction* entry : session.user.foremost().actions())
                for (const QAction* action : entry->menu() ? entry->menu()->actions() : QList{entry})
                    ids += action->objectName();
            session.user.press("Esc");
            return ids;
        };
        QVERIFY(offersFor("x").contains("op.shape") && !offersFor("x").contains("op.bypass"));
        QVERIFY(!offersFor("z").contains("op.shape") && offersFor("z").contains("op.bypass"));
    }

    void copiedOpsArePastedInAnotherWindowWithTheirParameters()
    {
        const Session source(layerStatements);
        source.user.click("a");
        source.user.press("Ctrl+C");
        const Session target("x = Placeholder");
        target.user.press("Ctrl+V");
        QCOMPARE(inputsOf(target.user.graph(), "a"), "x w");
    }

    void deletingAnOpThatIsReadAsksHow()
    {
        const Session session(layerStatements);
        session.user.click("a");
        session.user.press("Del");
        session.user.pushButton("Delete their consumers");
        session.user.pushButton("Apply");
        QCOMPARE(namesOf(session.user.graph()), "x n z");
    }

    void problemLeadsToItsOpAndIsFixed()
    {
        Session session("x = Placeholder; y = Neg(x, ^gone)");
        QVERIFY(session.window.canvas().overlay().marks().has(session.user.box("y"), Badge::Error));
        session.user.press("Ctrl+6 Down Return");
        QCOMPARE(session.user.selected(), "y");
        session.user.pushButton("Fix");
        QCOMPARE(session.user.rowsOf("Problems"), "");
    }

    void uncheckedModelIsNotCalledSound()
    {
        const Folder folder;
        MainWindow window;
        const Driver user(window);
        QStringList shown;
        const auto note = [&] { shown += window.findChild<QToolButton*>("problemTally")->text(); };
        connect(&window.workspace().analysis, &Analysis::problemsChanged, &window, note);
        window.workspace().document.open(folder.writeGraph("m.pb", "x = Placeholder; y = Neg(x, ^gone)").toStdString());
        user.settle();
        QCOMPARE(shown.join(", "), "Not checked yet, 1 error");
    }

    void historyTravelsAsARecipe()
    {
        const Session first(layerStatements);
        runCommand(first.user, "cut a --name fed");
        runCommand(first.user, "rename z out");
        first.user.pushButton("Export Recipe");
        first.user.chooseFile(first.folder.filePath("steps.txt"));

        Session lacking("a = Placeholder; y = Neg(a)");
        lacking.user.trigger("recipe.apply");
        lacking.user.chooseFile(first.folder.filePath("steps.txt"));
        VERIFY_CONTAINS(lacking.window.banner().text(), "line 3");
        QCOMPARE(lacking.user.history(), "");

        const Session second(layerStatements);
        second.user.trigger("recipe.apply");
        second.user.chooseFile(first.folder.filePath("steps.txt"));
        QCOMPARE(bytesOf(second.user.workspace().focus.model()), bytesOf(first.user.workspace().focus.model()));
    }

    void shapesChangesAndValuesFollowEdits()
    {
        const Session session(layerStatements);
        const Driver& user = session.user;
        user.trigger("changes.opened");
        runCommand(user, "set-value w [[1],[nan],[3]]");
        VERIFY_CONTAINS(user.rowsOf("Changes"), "w\tchanged");
        user.click("y");
        VERIFY_CONTAINS(user.rowsOf("Inspector"), "float32 [3,2]");
        user.trigger("model.nonFinite");
        QCOMPARE(user.selected(), "w");
        user.press("V");
        VERIFY_CONTAINS(user.labels(), "Mean: 2\nDeviation: 1\nZeros: 0\nNaN: 1");
        user.press("Esc Ctrl+Z");
        QCOMPARE(user.rowsOf("Changes"), "");
    }
};

GRAFT_SUITE(EditingTest)
#include "editing_test.moc"
