#include "model/base/text.h"
#include "tests/support/scripted_python.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/minimap.h"
#include "ui/dialogs/dialog.h"
#include "ui/dialogs/manual_pages.h"

#include <QAccessible>
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>

#include <set>

using namespace graft;
using namespace graft::test;

namespace {
void gatherActions(const QWidget& menu, std::vector<QAction*>& actions)
{
    for (QAction* action : menu.actions()) {
        if (action->menu())
            gatherActions(*action->menu(), actions);
        else if (!action->isSeparator())
            actions.push_back(action);
    }
}

/// All that a user could notice of the window.
QString appearanceOf(const Driver& user)
{
    const Workspace& workspace = user.workspace();
    const Viewport& view = user.window().canvas().camera().viewport();
    const Selection& selection = workspace.focus.selection();
    QString text = user.history() + user.selected() + user.highlighted() + user.window().banner().text() +
                   QGuiApplication::clipboard()->text() + user.foremost().windowTitle() + user.labels();
    QDebug(&text) << view.centre << view.zoom << &user.scene() << &user.foremost() << user.window().focusWidget()
                  << selection.edges.size() << workspace.walk.query().stops.size() << workspace.run.isRunning();
    for (const QDockWidget* dock : user.window().findChildren<QDockWidget*>())
        QDebug(&text) << dock->isVisible();
    for (const QAction* action : user.window().actionSet().all())
        QDebug(&text) << action->isChecked();
    return text;
}

/// The controls that a screen reader could not name.
QStringList namelessIn(const QWidget& window)
{
    QStringList nameless;
    for (QWidget* widget : window.findChildren<QWidget*>()) {
        const bool isControl = (widget->focusPolicy() & Qt::TabFocus) != 0 || widget->inherits("QAbstractButton");
        const bool isPart = widget->focusProxy() || widget->parent()->inherits("QAbstractScrollArea") ||
                            widget->parent()->inherits("QAbstractSpinBox");
        if (widget->isVisible() && isControl && !isPart && widget->accessibleName().isEmpty() &&
            QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
            nameless += QString("%1 in %2").arg(widget->metaObject()->className(), window.windowTitle());
    }
    return nameless;
}
} // namespace

class EveryActionTest : public QObject {
    Q_OBJECT

    /// A situation in which some actions apply.
    struct Setting {
        std::string path;
        std::function<void(const Driver&)> prepare;
    };

    static void selectOp(const Driver& user, const char* name)
    {
        user.workspace().focus.goTo({{user.graph().find(name)}});
        user.settle();
    }

    /// Triggers each action that applies and has not yet had an effect, and takes that back.
    void tryActions(const Setting& setting, const std::string& python)
    {
        MainWindow window;
        const Driver user(window);
        Workspace& workspace = window.workspace();
        workspace.run.setPython({python});
        bool hasSignalled = false;
        connect(&window, &MainWindow::appearanceChosen, this, [&] { hasSignalled = true; });
        connect(&window, &MainWindow::quitRequested, this, [&] { hasSignalled = true; });
        connect(&workspace.document, &Document::opened, this, [&] { hasSignalled = true; });
        const auto startAfresh = [&] {
            workspace.document.open(setting.path);
            user.settle();
            setting.prepare(user);
            user.settle();
            window.banner().hide();
            window.actionSet().refresh();
        };
        startAfresh();

        std::vector<QAction*> actions;
        gatherActions(*window.menuBar(), actions);
        for (QAction* action : actions) {
            const QString id = action->objectName();
            m_all.insert(id);
            if (m_effective.contains(id) || !action->isEnabled() || id == "file.close")
                continue;
            QGuiApplication::clipboard()->setText("node { name: 'pasted' op: 'NoOp' }");
            hasSignalled = false;
            const QString before = appearanceOf(user);
            action->trigger();
            user.settle();
            if (hasSignalled || appearanceOf(user) != before)
                m_effective.insert(id);
            if (&user.foremost() == &window) {
                m_nameless += namelessIn(window);
                startAfresh();
                continue;
            }
            if (const auto* dialog = qobject_cast<Dialog*>(&user.foremost())) {
                m_nameless += namelessIn(*dialog);
                m_pages += dialog->page();
            }
            user.foremost().close();
            user.settle();
        }
    }

    std::set<QString> m_all;
    std::set<QString> m_effective;
    QStringList m_nameless;
    QStringList m_pages;

private Q_SLOTS:

    void initTestCase()
    {
        const ScriptedPython python;

        const Folder folder;
        const std::string keras = ":/samples/shapes.zip";
        const std::string frozen = ":/samples/convnet.pb";
        const std::string small = folder.writeGraph("small.pb", "x = Placeholder[shape=[2]]; y = Neg(x)").toStdString();
        const std::vector<Setting> settings{
            {frozen,
             [](const Driver& user) {
                 user.workspace().focus.applyStep({"rename", "features", "means"});
                 user.workspace().focus.applyStep({"rename", "pool", "pooled"});
                 user.workspace().document.afterwards([&] { user.workspace().document.history().undo(); });
                 user.settle();
                 selectOp(user, "stem/Conv2D");
                 selectOp(user, "pool");
                 user.trigger("view.back");
             }},
            {frozen,
             [](const Driver& user) {
                 selectOp(user, "pool");
                 user.trigger("walk.to");
                 selectOp(user, "image");
                 user.trigger("view.in");
             }},
            {frozen,
             [](const Driver& user) {
                 selectOp(user, "stem/kernel");
                 user.trigger("colour.device");
                 user.trigger("panel.walk");
             }},
            {frozen,
             [](const Driver& user) {
                 user.workspace().focus.applyStep({"add-control", "pool", "image"});
                 user.settle();
                 const OpId pool = user.graph().find("pool");
                 user.workspace().focus.select({.edges = {{user.graph().op(pool).inputs[1], pool, 1}}});
             }},
            {keras, [](const Driver& user) { user.click("shapes_1/stem_1/"); }},
            {keras, [](const Driver& user) { user.doubleClick("shapes_1/stem_1/"); }},
            {keras,
             [](const Driver& user) {
                 // A signature's wrapper calls the layers.
                 Focus& focus = user.workspace().focus;
                 focus.enter(
                     focus.model().top.op(focus.model().top.find("StatefulPartitionedCall")).attr("f").func().name());
                 user.settle();
                 selectOp(user, "StatefulPartitionedCall");
             }},
            {small,
             [](const Driver& user) {
                 user.trigger("run.run");
                 selectOp(user, "x");
             }},
        };
        for (const Setting& setting : settings)
            tryActions(setting, python.program());

        // The third run repeats the first, and so does not differ.
        const ScriptedPython differing(
            R"([[ $(wc -l < "$home/runs") == 3 ]]; echo $? > "$home/difference"; answer_run)");
        Session session("x = Placeholder[shape=[2]]; y = Neg(x)");
        session.window.workspace().run.setPython({differing.program()});
        session.window.workspace().focus.applyStep({"set-type", "y", "Abs"});
        session.user.settle();
        session.user.trigger("run.verify");
        session.window.workspace().focus.select({});
        session.user.trigger("run.difference");
        if (!session.user.selected().isEmpty())
            m_effective.insert("run.difference");

        differing.setOnRun("hang");
        session.window.actionSet().action("run.run")->trigger();
        session.user.trigger("run.cancel");
        if (!session.window.workspace().run.isRunning())
            m_effective.insert("run.cancel");
        session.user.trigger("edit.undo");
        session.window.actionSet().action("file.close")->trigger();
        if (session.window.isHidden())
            m_effective.insert("file.close");
    }

    void everyActionOfEveryMenuHasAnEffect()
    {
        QStringList idle;
        std::ranges::set_difference(m_all, m_effective, std::back_inserter(idle));
        QCOMPARE(idle.join(' '), "");
        QCOMPARE(m_all.size(), MainWindow().actionSet().all().size());
    }

    void everyControlHasAName()
    {
        m_nameless.removeDuplicates();
        QCOMPARE(m_nameless.join('\n'), "");
    }

    void everyDialogHasItsPlaceInTheManual()
    {
        m_pages.removeAll("");
        QVERIFY(m_pages.size() > 25);
        m_pages.removeIf([](const QString& link) {
            return std::ranges::any_of(manualSections(), [&](const ManualSection& section) {
                return link == section.file || link == section.link();
            });
        });
        QCOMPARE(m_pages.join(' '), "");
    }
};

GRAFT_SUITE(EveryActionTest)
#include "every_action_test.moc"
