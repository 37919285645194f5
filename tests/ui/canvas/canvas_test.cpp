#include "model/base/text.h"
#include "model/platform/files.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/painting/curve_painter.h"
#include "ui/painting/ground_painter.h"
#include "ui/painting/landmarks.h"

#include <QBuffer>
#include <QLabel>
#include <QPainter>
#include <QSvgGenerator>
#include <QXmlStreamReader>

using namespace graft;
using namespace graft::test;

namespace {
/// Too many blocks for the first view to open.
std::string blockChain()
{
    std::string statements = "b0x/q = Placeholder";
    for (int i = 1; i <= 30; ++i)
        statements +=
            cat("; b", i, "x/p = Neg(b", i - 1, "x/q); b", i, "x/q = ", i == 25 ? "Tanh" : "Relu", "(b", i, "x/p)");
    return statements;
}

constexpr auto doubling = R"(library { function {
    signature { name: "twice" input_arg { name: "v" type: DT_FLOAT } output_arg { name: "r" type: DT_FLOAT } }
    node_def { name: "sum" op: "Add" input: "v" input: "v" attr { key: "T" value { type: DT_FLOAT } } }
    ret { key: "r" value: "sum:z:0" } } })";
} // namespace

class CanvasTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void openingAScopeKeepsItInPlace()
    {
        Session session(blockChain());
        const Driver& user = session.user;
        const auto topOf = [&] {
            return session.window.canvas()
                .camera()
                .viewport()
                .toWidget(entryOf(user.scene(), user.box("b3x/")))
                .toPoint();
        };
        user.doubleClick("b1x+");
        const QPoint before = topOf();
        user.doubleClick("b3x/");
        QVERIFY(user.scene().boxes[user.box("b3x/")].open);
        QCOMPARE(topOf(), before);
        user.press("E");
        QVERIFY(!user.scene().boxes[user.box("b3x/")].open);
        QCOMPARE(topOf(), before);
    }

    void anUndoShowsTheFormerSceneAgain()
    {
        const Session session(blockChain());
        Workspace& workspace = session.user.workspace();
        const ScenePtr before = workspace.picture.scene();
        workspace.focus.applyStep({"cut", "b3x/q"});
        session.user.settle();
        QVERIFY(workspace.picture.scene() != before);
        workspace.document.history().undo();
        session.user.settle();
        QCOMPARE(workspace.picture.scene(), before);
        workspace.document.history().redo();
        session.user.settle();
        QVERIFY(session.user.scene().graph().hasSameRecords(session.user.graph()));
    }

    void searchHitIsOpenedAndCentredAndBackReturns()
    {
        Session session(blockChain());
        const Driver& user = session.user;
        const Viewport& viewport = session.window.canvas().camera().viewport();
        const QPointF start = viewport.centre;
        user.press("Ctrl+F");
        user.type("tanh");
        QCOMPARE(user.rowsOf("Search hits"), "b25x/q\ttype Tanh");
        user.press("Return");
        QCOMPARE(viewport.centre, user.scene().boxes[user.box("b25x/q")].rect.center());
        user.press("Alt+Left");
        QCOMPARE(viewport.centre, start);
    }

    void searchTakesRegexesAndNamesABadOne()
    {
        const Session session(blockChain());
        session.user.press("Ctrl+F");
        session.user.pushButton(".*");
        session.user.press("Ctrl+F");
        session.user.type("^b2[45]x/q$");
        QCOMPARE(session.user.rowsOf("Search hits"), "b24x/q\tRelu\nb25x/q\tTanh");
        session.user.type("(");
        VERIFY_CONTAINS(session.user.labels(), "malformed");
    }

    void arrowsFollowEdgesAndABandSelects()
    {
        const Session session("x = Placeholder; a = Neg(x); b = Abs(x); y = Add(a, b)");
        const Driver& user = session.user;
        user.press("Down");
        QCOMPARE(user.selected(), "x");
        user.press("Down Down");
        QCOMPARE(user.selected(), "y");
        user.drag({2, user.pointOn("a").y()}, {800, user.pointOn("y").y()}, Qt::ShiftModifier);
        QCOMPARE(user.selected(), "a b y");
    }

    void closedScopeCountsItsPartOfTheWalk()
    {
        Session session(blockChain());
        session.user.doubleClick("b1x+");
        session.user.workspace().walk.toggleSeeds(Direction::Forward, {{session.user.graph().find("b2x/q")}});
        session.user.settle();
        const Marks& marks = session.window.canvas().overlay().marks();
        QVERIFY(marks.isFaded(session.user.box("b1x/")));
        QCOMPARE(marks.highlightedOps(session.user.box("b2x/")), 1);
        QCOMPARE(marks.highlightedOps(session.user.box("b3x/")), 2);
    }

    void callsAreEnteredWalkedThroughAndEdited()
    {
        Session session("x = Placeholder; one = twice(x); two = twice(one); y = Neg(two)", doubling);
        const Driver& user = session.user;
        user.click("x");
        user.press("F");
        user.pushButton("Through calls");
        user.doubleClick("one");
        QCOMPARE(user.workspace().focus.function(), "twice");
        VERIFY_CONTAINS(user.highlighted(), "sum");
        user.click("sum");
        user.press("F2");
        user.type("total");
        user.press("Return");
        QCOMPARE(user.history(), "rename sum total --function twice");
        VERIFY_CONTAINS(session.window.banner().text(), "2 callers");
        user.press("Alt+Up");
        QCOMPARE(user.workspace().focus.function(), "");
    }

    void namesStayText()
    {
        Session session("x = Placeholder");
        const QString name = "<b>&amp;\"x";
        session.window.workspace().document.open(
            session.folder.write("odd.pbtxt", "node { name: '<b>&amp;\"x' op: 'NoOp' }").toStdString());
        session.user.settle();
        session.user.click(name.toStdString());
        VERIFY_CONTAINS(static_cast<QLabel&>(session.user.widget("breadcrumbs")).text(), name.toHtmlEscaped());
        session.user.press("Ctrl+P");
        session.user.chooseFile(session.folder.filePath("picture.svg"));
        QXmlStreamReader svg(QByteArray::fromStdString(readFile(session.folder.filePath("picture.svg").toStdString())));
        QStringList texts;
        while (!svg.atEnd())
            if (svg.readNext() == QXmlStreamReader::StartElement && svg.name() == u"text")
                texts += svg.readElementText();
        QVERIFY(!svg.hasError());
        QVERIFY(texts.contains(name));
    }

    void cancelKeepsThePictureOrEndsTheLayout()
    {
        const Session session(blockChain());
        Workspace& workspace = session.user.workspace();
        const ScenePtr first = workspace.picture.scene();
        const auto expansion = workspace.picture.expansion();
        workspace.picture.setOptions({.flow = Flow::Right});
        workspace.picture.setExpansion({true, {"/"}});
        workspace.jobs.titledJob()->abandon();
        QVERIFY(workspace.picture.isUpToDate() && workspace.picture.scene() == first);
        QVERIFY(workspace.picture.expansion() == expansion && workspace.picture.options() == ViewOptions());

        const auto cancelLayout = [&] {
            QCOMPARE(workspace.jobs.titledJob()->title(), "Laying out");
            workspace.jobs.titledJob()->abandon();
        };
        connect(&workspace.focus, &Focus::graphChanged, this, cancelLayout, Qt::SingleShotConnection);
        workspace.focus.applyStep({"const", "k", "1"});
        session.user.settle();
        QVERIFY(workspace.picture.isGivenUp());
        session.user.press("Ctrl+1 Return");
        QVERIFY(workspace.picture.scene() && session.user.box("k") != noBox);
    }

    void bannerDoesNotMoveThePicture()
    {
        Session session(blockChain());
        const Driver& user = session.user;
        user.doubleClick("b1x+");
        user.press("+");
        const auto place = [&] { return session.window.canvas().mapTo(&session.window, user.pointOn("b3x/")); };
        const QPoint before = place();
        const int height = session.window.canvas().height();
        session.window.banner().post(Tone::Info, "News");
        user.settle();
        QCOMPARE(session.window.canvas().height(), height);
        QCOMPARE(place(), before);
    }

    void aThinPictureHasItsStagesNamedBesideIt()
    {
        std::string statements = "x = Placeholder";
        std::string last = "x";
        for (const char* stage : {"first", "second", "third"})
            for (int index = 0; index < 60; ++index) {
                const std::string name = cat(stage, "/n", index, 'x');
                statements += cat("; ", name, " = Neg(", std::exchange(last, name), ')');
            }
        Session session(statements);
        for (const Flow flow : {Flow::Down, Flow::Right}) {
            Picture& picture = session.window.workspace().picture;
            picture.setOptions({.flow = flow, .blocks = false});
            picture.setExpansion({true});
            session.user.settle();
            const Scene& scene = session.user.scene();
            Viewport view{.size = {600, 600}};
            view.fit(scene.bounds);
            QBuffer svg;
            QSvgGenerator generator;
            generator.setOutputDevice(&svg);
            QPainter painter(&generator);
            painter.setTransform(view.transform());
            Lettering lettering(true);
            paintLandmarks(
                {painter, scene, Marks(scene), Theme::from(lightPalette()), lettering, view.area(), view.zoom}, {});
            painter.end();
            for (const char* stage : {">first<", ">second<", ">third<"})
                QCOMPARE(svg.data().count(stage), 1);
        }
    }

    void groundIsPaintedInFullAroundNestedBorders()
    {
        const Session session(
            "x = Placeholder; a/p = Neg(x); a/b/p = Neg(a/p); a/b/c/p = Neg(a/b/p); a/b/c/q = Neg(a/b/c/p)");
        const Scene& scene = session.user.scene();
        const Marks marks(scene);
        const Theme theme = Theme::from(lightPalette());
        Lettering lettering;
        const auto painted = [&](bool hurried) {
            QImage image(scene.bounds.size().toSize(), QImage::Format_RGB32);
            image.fill(Qt::magenta);
            QPainter painter(&image);
            const std::array borders{session.user.box("a/"), session.user.box("a/b/"), session.user.box("a/b/c/")};
            paintGround({painter, scene, marks, theme, lettering, image.rect(), 1, hurried}, borders, Detail::Full);
            return image;
        };
        const QImage thorough = painted(false);
        const QImage quick = painted(true);
        for (int y = 0; y < quick.height(); ++y)
            for (int x = 0; x < quick.width(); ++x)
                QVERIFY(std::abs(qGreen(quick.pixel(x, y)) - qGreen(thorough.pixel(x, y))) < 100);
    }
};

GRAFT_SUITE(CanvasTest)
#include "canvas_test.moc"
