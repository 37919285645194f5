#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "tests/support/graphs.h"
#include "tests/support/scripted_python.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/canvas_input.h"
#include "ui/canvas/colouring.h"
#include "ui/canvas/hit.h"
#include "ui/dialogs/trial_dialog.h"
#include "ui/document/step_sentences.h"
#include "ui/painting/theme.h"

#include <QApplication>
#include <QLabel>
#include <QMenu>
#include <QTextBrowser>

using namespace graft;
using namespace graft::test;

namespace {
/// As WCAG 2 defines it.
double contrastOf(const QColor& a, const QColor& b)
{
    const auto luminance = [](const QColor& colour) {
        const auto linear = [](double part) {
            return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
        };
        return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) + 0.0722 * linear(colour.blueF());
    };
    const auto [darker, lighter] = std::minmax({luminance(a), luminance(b)});
    return (lighter + 0.05) / (darker + 0.05);
}

constexpr const char* fourOps = "x = Placeholder[shape=[2]]; a = Neg(x); b = Abs(a); y = Exp(b)";
} // namespace

class FinishTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void textStandsOutInBothThemes()
    {
        QStringList weak;
        const auto require = [&](const QColor& text, const QColor& ground) {
            if (contrastOf(text, ground) < 4.5)
                weak += text.name() + " on " + ground.name();
        };
        for (const QPalette& palette : {lightPalette(), darkPalette()}) {
            const Theme theme = Theme::from(palette);
            for (const QColor& text : {theme.text, theme.faintText, theme.error, theme.warning, palette.link().color(),
                                       palette.placeholderText().color()})
                for (const QColor& ground : {palette.window().color(), palette.base().color(), theme.card})
                    require(text, ground);
            for (const QPalette::ColorRole role : {QPalette::Text, QPalette::PlaceholderText, QPalette::Link})
                require(palette.color(role), palette.highlight().color());
            require(palette.base().color(), palette.link().color());
            for (const QColor& badge : {theme.walk, theme.error, theme.warning, theme.added})
                require(theme.isDark ? Qt::black : Qt::white, badge);
        }
        for (int index = 0; index < 12; ++index)
            for (const QColor& head : {Theme::of(static_cast<Category>(index)), Theme::distinct(index),
                                       Theme::heat(index / 11.0), QColor(noneTint)})
                require(Qt::white, head);
        QCOMPARE(weak.join('\n'), "");
    }

    void everyStepHasASentence()
    {
        for (const StepKind& kind : allSteps().kinds()) {
            const Words words = splitWords(kind.syntax.example);
            const std::string sentence = sentenceFor(std::vector{Step{words}});
            QVERIFY2(!sentence.starts_with("Applied") && sentence.find('{') == sentence.npos, sentence.c_str());
        }
    }

    void historyTellsEachStepInWordsAndLeadsBack()
    {
        const Session session(fourOps);
        const Driver& user = session.user;
        user.workspace().focus.applyStep({"reroute", "a:0=x:0"});
        user.workspace().focus.applySteps(std::vector<Words>{{"rename", "y", "z"}, {"set-batch", "4"}});
        user.settle();
        QCOMPARE(user.rowsOf("History"), "As opened\nReplaced a by x\treroute a:0=x:0\n"
                                         "Renamed y to z, and set the batch size to 4\trename y z; set-batch 4");
        user.press("Ctrl+5 Up");
        QCOMPARE(user.history(), "reroute a:0=x:0");
        VERIFY_CONTAINS(user.rowsOf("History"), "to 4 (undone)");
    }

    void anOrdinaryCutSaysOneSentence()
    {
        MainWindow window;
        window.workspace().document.open(":/samples/shapes.zip");
        const Driver user(window);
        user.click("shapes_1/down_1/");
        user.press("C");
        const auto shown = [&] {
            QString text;
            for (const QLabel* label : window.banner().findChildren<QLabel*>())
                text += label->isVisible() ? label->text() : "";
            return text;
        };
        QVERIFY2(
            QRegularExpression("^\\d+ ops no longer lead to an output, and are faded[.]$").match(shown()).hasMatch(),
            qPrintable(shown()));
        user.pushButton("Details");
        VERIFY_CONTAINS(shown(), "now needs");
    }

    void changesLeaveOutWhatACutHadToInline()
    {
        MainWindow window;
        window.workspace().document.open(":/samples/shapes.zip");
        const Driver user(window);
        user.click("shapes_1/down_1/");
        user.press("C");
        user.trigger("changes.opened");
        VERIFY_CONTAINS(user.rowsOf("Changes"), "Relu_input\tadded");
        QVERIFY2(!user.rowsOf("Changes").contains("scores_1/MatMul"), qPrintable(user.rowsOf("Changes")));
    }

    void aMessageGivesWayToTheSelection()
    {
        Session session(fourOps);
        const Driver& user = session.user;
        Banner& banner = session.window.banner();
        Canvas& canvas = session.window.canvas();
        user.click("y");
        banner.post(Tone::Info, "A message that is somewhat wider than a card");
        const QPoint taken = canvas.mapFromGlobal(banner.mapToGlobal(banner.rect().center()));
        canvas.camera().panBy(taken - user.pointOn("y"));
        const std::vector<QRect> selected = canvas.selectedPlaces(*banner.parentWidget());
        QCOMPARE(selected.size(), 1U);
        QVERIFY(banner.isVisible() && !banner.geometry().intersects(selected[0]));
    }

    void oneDialogIsOpenAtATimeAndF1OpensItsPage()
    {
        const Session session(fourOps);
        const Driver& user = session.user;
        user.trigger("model.optimise");
        user.trigger("model.batch");
        QCOMPARE(session.window.findChildren<TrialDialog*>().size(), 1);
        user.press("F1");
        QCOMPARE(user.foremost().windowTitle(), "Steps and recipes – Manual");
        user.type("stop tensor walk");
        QVERIFY(!user.rowsOf("Contents").isEmpty());
        VERIFY_CONTAINS(static_cast<QTextBrowser&>(user.widget("Page")).toPlainText(), "stop");
    }

    void acceptingAppliesWhatWasTried()
    {
        const Session session(fourOps);
        const Driver& user = session.user;
        const QString graph = session.folder.writeGraph("other.pb", "q = Placeholder");
        user.trigger("model.import");
        user.type(graph);
        user.press("Tab");
        user.type("other");
        // A second run of the step would not find it.
        QVERIFY(QFile::remove(graph));
        user.press("Return");
        QVERIFY(user.graph().find("other/q") != noOp);
    }

    void theContextMenuHasAtMostADozenEntries()
    {
        const Session session("x = Placeholder; k = Const; y = Mul(x, k)");
        for (const char* name : {"x", "k", "y"}) {
            session.user.workspace().focus.select({{session.user.graph().find(name)}});
            Q_EMIT session.user.window().canvas().input().menuRequested({});
            QWidget& menu = session.user.foremost();
            const auto entries = std::ranges::count(menu.actions(), false, &QAction::isSeparator);
            QVERIFY(entries > 6 && entries <= 12);
            menu.close();
            session.user.settle();
        }
    }

    void theCommandBarKnowsPeoplesWords()
    {
        const Session session(fourOps);
        const Driver& user = session.user;
        user.click("a");
        for (const auto& [typed, first] : {std::pair("tflite", "Export For"),
                                           {"quantize", "Export For"},
                                           {"resize", "Prepare Input"},
                                           {"preprocess", "Prepare Input"},
                                           {"cut", "Cut Here"},
                                           {"pin", "Pin to Value"}}) {
            user.press("Ctrl+K");
            user.type(typed);
            QCOMPARE(user.rowsOf("Offers").left(qstrlen(first)), first);
            user.press("Esc");
        }
        user.press("Ctrl+K");
        user.type("zebra");
        VERIFY_CONTAINS(user.labels(), "No action, step or op matches");
    }

    void aWireDroppedOnNothingOffersOpsThatTakeIt()
    {
        const Session session("x = Placeholder[dtype=bool]; y = LogicalNot(x)");
        const Driver& user = session.user;
        const QPoint handle = user.window()
                                  .canvas()
                                  .camera()
                                  .viewport()
                                  .toWidget(handlesOf(user.scene(), user.box("x"))[0].position)
                                  .toPoint();
        user.drag(handle, handle + QPoint(250, 10));
        const QStringList offered = user.rowsOf("Op types").split('\n');
        QVERIFY(offered.contains("LogicalAnd") && !offered.contains("Relu"));
        user.type("Identity");
        user.press("Return");
        QCOMPARE(user.history(), "add Identity Identity --input x:0");
    }

    void theInspectorLeadsWithWhatALayerIs()
    {
        MainWindow window;
        window.workspace().document.open(":/samples/shapes.zip");
        const Driver user(window);
        user.click("shapes_1/stem_1/");
        VERIFY_CONTAINS(user.rowsOf("Inspector"),
                        "Computes\tConv2D 3×3/2, 8 → ReLU\nReads\ninput\timage\nGives\nRelu\tRelu:0\n"
                        "Weights\n[8]\tstem/bias\n[3,3,3,8]\tstem/kernel\n");
    }

    void theVerdictLeadsToTheRunPanel()
    {
        const ScriptedPython python;
        const Session session(fourOps);
        const Driver& user = session.user;
        user.workspace().run.setPython({python.program()});
        QVERIFY(!user.widget("Samples").visibleRegion().boundingRect().isValid());
        user.pushButton("Not verified");
        QVERIFY(user.widget("Samples").visibleRegion().boundingRect().isValid());
        QCOMPARE(python.starts(), 0);
    }

    void theWindowFitsASmallScreen()
    {
        const Session session(fourOps);
        session.user.trigger("panel.changes");
        session.user.trigger("changes.opened");
        QVERIFY(session.user.window().canvas().height() > session.window.height() / 2);
        // 1440×900 at a scale of 2, less the frame.
        const QSize least = session.window.minimumSizeHint();
        QCOMPARE(least.boundedTo({712, 420}), least);
    }

    void aSavedModelGoesByItsFolder()
    {
        QCOMPARE(fileLabel("/models/resnet/saved_model.pb"), "resnet");
        QCOMPARE(modelLocation("/models/resnet/saved_model.pb"), "/models/resnet");
    }
};

GRAFT_SUITE(FinishTest)
#include "finish_test.moc"
