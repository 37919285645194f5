#include "model/base/text.h"
#include "tests/support/networks.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/canvas/minimap.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"
#include "ui/widgets/short_names.h"

#include <QDockWidget>

using namespace graft;
using namespace graft::test;

namespace {
std::string unlikeLayers(int count)
{
    Network network;
    for (int layer = 1; layer <= count; ++layer)
        network.convolve(cat("net/conv", layer, '/'), layer);
    return network.finish();
}

QRect onScreen(const Driver& user, const std::string& name)
{
    Canvas& canvas = user.window().canvas();
    const QRect inCanvas =
        canvas.camera().viewport().transform().mapRect(user.scene().boxes[user.box(name)].rect).toRect();
    return inCanvas.translated(canvas.mapToGlobal(QPoint()));
}
} // namespace

class OutOfTheWayTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void theFirstViewShowsTheWholeModel()
    {
        Session session(unlikeLayers(18));
        const Viewport& viewport = session.window.canvas().camera().viewport();
        QVERIFY(viewport.area().contains(session.user.scene().bounds));
    }

    void theCanvasHasMostOfTheWindowUntilTheFirstEdit()
    {
        Session session("x = Placeholder; y = Neg(x)");
        const QSize canvas = session.window.canvas().size();
        QVERIFY(canvas.width() * canvas.height() >= 0.6 * session.window.width() * session.window.height());
        QVERIFY(session.window.findChild<QDockWidget*>("History")->isHidden());
        session.user.workspace().focus.applyStep({"rename", "y", "z"});
        session.user.settle();
        QVERIFY(session.window.findChild<QDockWidget*>("History")->isVisible());
    }

    void anEditOpensNoScope()
    {
        const Session session(unlikeLayers(18));
        session.user.workspace().focus.applyStep({"insert", "net/conv3/conv", "Neg(x)"});
        session.user.settle();
        QVERIFY(!session.user.scene().boxes[session.user.box("net/conv3/")].open);
    }

    void aClosedScopeSeedsItsResult()
    {
        const Session session(unlikeLayers(18));
        session.user.click("net/conv2/");
        session.user.press("F");
        QVERIFY(session.user.highlighted().startsWith("net/conv2/activation net/conv3/conv "));
    }

    void aWalkStaysInOnePieceAcrossAStub()
    {
        Session session("x = Placeholder; y = Neg(x); gradients/a = Neg(y); gradients/b = Neg(gradients/a)");
        session.user.click("x");
        session.user.press("F");
        const Marks& marks = session.window.canvas().overlay().marks();
        QVERIFY(marks.bridges() == std::vector({std::pair(session.user.box("y"), session.user.box("gradients/"))}));
        QVERIFY(std::ranges::none_of(session.user.scene().curves,
                                     [&](const Curve& curve) { return marks.isSelected(curve); }));
    }

    void neitherADialogNorTheMinimapCoversTheSelection()
    {
        Session session(unlikeLayers(18));
        const Driver& user = session.user;
        Canvas& canvas = session.window.canvas();
        user.click("net/conv9/");
        canvas.camera().zoomAt({}, 2);
        canvas.camera().panBy(canvas.mapToGlobal(canvas.rect().bottomRight()) -
                              onScreen(user, "net/conv9/").bottomRight());
        user.settle();
        QVERIFY(canvas.minimap().isVisible());
        QVERIFY(!canvas.minimap()
                     .geometry()
                     .translated(canvas.mapToGlobal(QPoint()))
                     .intersects(onScreen(user, "net/conv9/")));
        user.press("R");
        QVERIFY(&user.foremost() != &session.window);
        QVERIFY(!user.foremost().geometry().intersects(onScreen(user, "net/conv9/")));
    }

    void aDialogKeepsClearOfTheOpsThatItWouldChange()
    {
        Session session("x = Placeholder; a = Neg(x); b = Relu(a); c = Tanh(a); d = Exp(a); y = AddN(b, c, d)");
        const Driver& user = session.user;
        Canvas& canvas = session.window.canvas();
        user.click("a");
        canvas.camera().panBy(canvas.mapToGlobal(canvas.rect().bottomRight()) - onScreen(user, "c").bottomRight());
        user.settle();
        user.press("R");
        user.type("x");
        user.settle();
        QCOMPARE(session.window.workspace().walk.result().listed.size(), 3);
        for (const char* name : {"a", "b", "c", "d"}) {
            QVERIFY2(!user.foremost().geometry().intersects(onScreen(user, name)), name);
            QVERIFY2(canvas.rect().translated(canvas.mapToGlobal(QPoint())).contains(onScreen(user, name)), name);
        }
    }

    void aSearchHitSaysWhichFieldMatchedAndSkipsColocation()
    {
        const Session session(
            R"(same = Placeholder; p = Neg[padding=SAME](same); q = Neg[_class={list { s: "loc:@same" }}](p))");
        session.user.press("Ctrl+F");
        session.user.type("same");
        QCOMPARE(session.user.rowsOf("Search hits"), "same\tPlaceholder\np\tpadding=\"SAME\"");
        session.user.press("Ctrl+A");
        session.user.type("_class");
        QVERIFY(session.user.rowsOf("Search hits").startsWith("q\t_class="));
    }

    void aShortenedNameKeepsWhatTellsItApart()
    {
        const QFontMetrics metrics(QFont{});
        const QString name = "bert/encoder/layer_3/intermediate/dense/Erf";
        const QStringList neighbours{"bert/encoder/layer_2/intermediate/dense/Erf"};
        QCOMPARE(shortName(name, neighbours, metrics, metrics.horizontalAdvance(name)), name);
        QCOMPARE(shortName(name, neighbours, metrics, metrics.horizontalAdvance("…/layer_3/…/dense/Erf")),
                 "…/layer_3/…/dense/Erf");
    }

    void noMessageSpeaksOfFlags()
    {
        const auto shown = [](std::string_view step) {
            try {
                std::ignore = outcomesOf(modelFrom("x = Placeholder"), step);
            } catch (const Error& error) {
                return windowText(error.diagnostic());
            }
            return QString();
        };
        QCOMPARE(shown("freeze --checkpoint c"),
                 "Cannot freeze: the model has no signature (name its outputs with “To”).");
        QCOMPARE(shown("add y a--b"), "Cannot add y a--b: there is no op type a--b.");
        // Text from a file is never taken for a flag.
        QCOMPARE(windowText({"the op --x (--force saves it anyway)"}), "The op --x (--force saves it anyway).");
    }

    void aRefusalListsItsOpsByTheirLastParts()
    {
        QCOMPARE(
            windowText({.cause = "this is in the way", .details = {{.cause = "is odd; very", .ops = {"a/b/c/d/e"}}}}),
            "This is in the way:\n•  …/c/d/e is odd; very");
    }
};

GRAFT_SUITE(OutOfTheWayTest)
#include "out_of_the_way_test.moc"
