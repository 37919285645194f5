#include "model/platform/files.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/window/start_page.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QLineEdit>
#include <QMenu>
#include <QMenuBar>
#include <QToolButton>

using namespace graft;
using namespace graft::test;

namespace {
constexpr auto pipeline = "raw = Placeholder; decoded = Neg(raw); hidden = Relu(decoded); y = Tanh(hidden); side = "
                          "Abs(raw); labels = Placeholder[dtype=int32]";

void openOnRequest(MainWindow& window)
{
    QObject::connect(&window, &MainWindow::openRequested,
                     [&window](const QString& path) { window.workspace().document.open(path.toStdString()); });
}
} // namespace

class MainJobTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void openSeedStopReplaceUndoRedoSaveReopen()
    {
        const Folder folder;
        const QString path = folder.writeGraph("my model ü.pb", pipeline);
        MainWindow window;
        openOnRequest(window);
        const Driver user(window);
        std::vector<std::unique_ptr<QAbstractItemModelTester>> testers;
        for (const QAbstractItemView* view : window.findChildren<QAbstractItemView*>())
            // Qt's own tree widget fails its tester.
            if (!view->accessibleName().isEmpty() && !view->inherits("QTreeWidget"))
                testers.push_back(std::make_unique<QAbstractItemModelTester>(view->model()));
        user.pushButton("Open…");
        user.chooseFile(path);
        QCOMPARE(user.scene().boxes.size(), 8);

        user.click("y");
        user.press("B");
        QCOMPARE(user.highlighted(), "raw decoded hidden y");
        user.clickEdge("decoded", "hidden");
        user.press("S");
        QCOMPARE(user.highlighted(), "hidden y");
        QCOMPARE(user.rowsOf("Walk result"), "hidden\tRelu\ny\tTanh");

        user.press("R");
        user.type("labels");
        VERIFY_CONTAINS(user.labels(), "int32");
        user.press("Return");
        QCOMPARE(user.history(), "");
        user.press("Shift+Tab Down Tab");
        user.type("features");
        QCOMPARE(user.highlighted(), "hidden");
        user.press("Return");
        QCOMPARE(inputsOf(user.graph(), "hidden"), "features");
        VERIFY_CONTAINS(window.banner().text(), "1 op no longer leads to an output");
        user.pushButton("Keep");
        QCOMPARE(user.highlighted(), "hidden y features");
        QVERIFY(window.isWindowModified());

        user.press("Ctrl+Z");
        QCOMPARE(bytesOf(user.workspace().focus.model()).toStdString(), readFile(path.toStdString()));
        QVERIFY(!window.isWindowModified());
        user.press("Ctrl+Shift+Z Ctrl+S");
        QVERIFY(!window.isWindowModified());

        MainWindow second;
        openOnRequest(second);
        const Driver later(second);
        later.press("Ctrl+O");
        later.chooseFile(path);
        QCOMPARE(inputsOf(later.graph(), "hidden"), "features");
    }

    void replaceAsACopyTakesItsTargetsFromTheWalk()
    {
        const Session session(pipeline);
        session.user.click("y");
        session.user.press("B");
        session.user.click("decoded");
        session.user.press("R");
        session.user.type("side");
        session.user.pushButton("As a copy");
        QCOMPARE(session.user.highlighted(), "hidden y");
        session.user.pushButton("Apply");
        QCOMPARE(session.user.history(), "replace decoded:0=side --target y");
        QCOMPARE(session.user.selected(), "y_1");
    }

    void replaceTakesSeveralPairsAtOnce()
    {
        const Session session("a = Placeholder; b = Placeholder; c = Placeholder; d = Placeholder; y = Sub(a, b)");
        const Driver& user = session.user;
        user.click("a");
        user.press("R");
        user.type("c");
        user.pushButton("Add Pair");
        user.type("b");
        user.press("Tab Tab");
        user.type("d");
        user.pushButton("Apply");
        QCOMPARE(inputsOf(user.graph(), "y"), "c d");
    }

    void seedsByRegexAndExtraction()
    {
        const Session session(pipeline);
        const Driver& user = session.user;
        user.press("Ctrl+4");
        user.type("^hid+en$");
        user.pushButton("From");
        QCOMPARE(user.highlighted(), "hidden y");
        user.pushButton("Copy as Command");
        QCOMPARE(QApplication::clipboard()->text(), "graft walk " + session.path + " --from hidden");
        user.pushButton("Show Only This");
        QCOMPARE(user.scene().boxes.size(), 3);
        user.pushButton("Extract");
        VERIFY_CONTAINS(user.labels(), "The model then has 3 ops");
        user.press("Return");
        QCOMPARE(user.history(), "extract --to y:0 --stop decoded:0");
        QCOMPARE(user.scene().boxes.size(), 4);
    }

    void enterTakesACompletionBeforeItAddsASeed()
    {
        const Session session(pipeline);
        session.user.press("Ctrl+4");
        auto* field = qobject_cast<QLineEdit*>(session.window.focusWidget());
        QTest::keyClicks(field, "hid");
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
        session.user.settle();
        QCOMPARE(field->text(), "hidden");
        QCOMPARE(session.user.highlighted(), "");
        session.user.press("Return");
        QCOMPARE(session.user.highlighted(), "hidden y");
    }

    void dependenceIsAnsweredWithAPath()
    {
        Session session(pipeline);
        session.user.click("raw");
        session.user.click("hidden", Qt::ControlModifier);
        session.user.press("D Return");
        VERIFY_CONTAINS(session.window.banner().text(), "Yes: hidden depends on raw");
        QCOMPARE(session.user.highlighted(), "raw decoded hidden");
        session.user.press("Esc");
        QCOMPARE(session.user.highlighted(), "");
    }

    void samplesOpenWithoutProblems()
    {
        for (const char* sample : {"Frozen graph", "Loop"}) {
            MainWindow window;
            openOnRequest(window);
            const Driver user(window);
            user.pushButton(sample);
            QVERIFY(user.scene().curves.size() > 5);
            QCOMPARE(user.workspace().analysis.problems().size(), 0);
        }
    }

    void noEditIsLostWithoutTheLayoutHelper()
    {
        const Session session(pipeline, {}, {"/nonexistent/graft-layout"});
        VERIFY_CONTAINS(session.user.labels(), "Stand-by layout");
        session.user.click("hidden");
        session.user.press("C Ctrl+S");
        QCOMPARE(loadModel(session.path.toStdString()).top.nodes().size(), 7);
    }

    void everyActionIsInAMenuAndEveryControlHasAName()
    {
        Session session(pipeline);
        QList<QAction*> inMenus;
        for (const QMenu* menu : session.window.menuBar()->findChildren<QMenu*>())
            inMenus += menu->actions();
        std::set<QString> shortcuts;
        for (QAction* action : session.window.actionSet().all()) {
            QVERIFY2(inMenus.contains(action) && !action->statusTip().isEmpty(), qPrintable(action->objectName()));
            for (const QKeySequence& keys : action->shortcuts())
                QVERIFY2(!keys.toString().isEmpty() && shortcuts.insert(keys.toString()).second,
                         qPrintable(action->objectName()));
        }
        for (const QWidget* widget : session.window.findChildren<QWidget*>()) {
            const bool hasCaption =
                !widget->property("text").toString().isEmpty() && widget->inherits("QAbstractButton");
            if (widget->isVisible() && (widget->focusPolicy() & Qt::TabFocus) != 0 && !hasCaption &&
                !widget->inherits("QTabBar"))
                QVERIFY2(!widget->accessibleName().isEmpty(), widget->metaObject()->className());
        }
        for (const QToolButton* button : session.window.findChildren<QToolButton*>())
            QVERIFY(!button->defaultAction() || !button->defaultAction()->isSeparator());
    }
};

GRAFT_SUITE(MainJobTest)
#include "main_job_test.moc"
