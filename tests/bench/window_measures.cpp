#include "app/windows/window_manager.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/graph_def_format.h"
#include "model/steps/step_table.h"
#include "tests/bench/measures.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/overlay.h"

#include <QApplication>
#include <QDeadlineTimer>
#include <QLineEdit>
#include <QTemporaryDir>

#include <sys/resource.h>

#include <iostream>
#include <random>

namespace graft::bench {
namespace {
int noArguments = 0;

/// Times each event that the GUI thread handles, and counts the canvas's paintings.
class WatchedApplication : public QApplication {
public:
    WatchedApplication() : QApplication(noArguments, nullptr) {}

    bool notify(QObject* receiver, QEvent* event) override
    {
        const bool paintsCanvas = event->type() == QEvent::Paint && qobject_cast<Canvas*>(receiver);
        bool handled = false;
        longestStall =
            std::max(longestStall, millisecondsFor([&] { handled = QApplication::notify(receiver, event); }));
        paintings += paintsCanvas ? 1 : 0;
        return handled;
    }

    double longestStall = 0;
    int paintings = 0;
};

/// The real window, with settings of its own.
class Stage {
public:
    explicit Stage(const QString& path)
    {
        m_manager.start({path});
        QObject::connect(&workspace().document, &Document::failed, [](const Diagnostic& failure) {
            std::cerr << commandLineText(failure) << '\n';
            std::_Exit(2);
        });
        // It may have failed while the window was built.
        if (!workspace().document.isOpen() && !workspace().document.isBusy())
            throw std::runtime_error("the file does not open");
        waitForPainted([this] { return workspace().picture.isUpToDate(); });
    }

    MainWindow& window() { return *m_manager.windows()[0]; }

    Workspace& workspace() { return window().workspace(); }

    void waitFor(const std::function<bool()>& isDone)
    {
        while (!isDone())
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    void waitForPainted(const std::function<bool()>& isReady)
    {
        const QMetaObject::Connection watch = QObject::connect(&window().canvas().overlay(), &Overlay::changed,
                                                               [this] { m_paintingsSeen = application.paintings; });
        m_paintingsSeen = application.paintings;
        waitFor([&] { return isReady() && application.paintings > m_paintingsSeen; });
        QObject::disconnect(watch);
    }

    void settle()
    {
        waitFor([this] { return workspace().jobs.isIdle(); });
        QApplication::processEvents();
    }

    /// From the action until its result has been painted. The window is left idle.
    double timeToPainted(const std::function<void()>& action, const std::function<bool()>& isReady)
    {
        const double time = millisecondsFor([&] {
            application.longestStall = std::max(application.longestStall, millisecondsFor(action));
            waitForPainted(isReady);
        });
        settle();
        return time;
    }

    double timeToPicture(const std::function<void()>& action)
    {
        return timeToPainted(action,
                             [this] { return !workspace().document.isBusy() && workspace().picture.isUpToDate(); });
    }

    WatchedApplication application;
    QTemporaryDir home;

private:
    WindowManager m_manager{{home.filePath("settings.ini"), home.filePath("recovery")}};
    int m_paintingsSeen = 0;
};

/// A cut, or a note where no cut is possible: in a loop, in a function, or at an unknown dtype.
Words localEdit(const Focus& focus)
{
    const std::string op = opName(focus.graph(), middleOp(focus.graph()));
    try {
        const Gesture cut = Gesture::of({"cut", op}, {.function = focus.function()});
        std::ignore = runSteps(allSteps(), focus.model(), cut.steps, cut.options);
        return {"cut", op};
    } catch (const Refusal&) {
        return {"set-attr", op, "_note=1"};
    }
}

void measureEdit(Stage& stage, const std::string& view)
{
    Workspace& workspace = stage.workspace();
    const Words edit = localEdit(workspace.focus);
    std::array<std::vector<double>, 2> times;
    for (int round = 0; round < 3; ++round) {
        times[0].push_back(stage.timeToPicture([&] { workspace.focus.applyStep(edit); }));
        times[1].push_back(stage.timeToPicture([&] { workspace.document.history().undo(); }));
    }
    report(cat("a ", edit[0], " to painted, ", view), percentile(times[0], 0.5));
    report("its undo to painted, " + view, percentile(times[1], 0.5));
}

void measureScopes(Stage& stage)
{
    Picture& picture = stage.workspace().picture;
    const ScenePtr scene = picture.scene();
    std::vector<double> times;
    for (const Box& box : scene->boxes) {
        if (box.open || scene->hierarchy->item(box.item).kind != ItemKind::Scope || times.size() == 20)
            continue;
        const auto setOpen = [&](bool open) {
            picture.changeExpansion([&](Expansion& expansion, const Hierarchy& hierarchy) {
                expansion.setOpen(hierarchy, box.item, open);
            });
        };
        times.push_back(stage.timeToPicture([&] { setOpen(true); }));
        stage.timeToPicture([&] { setOpen(false); });
    }
    if (!times.empty())
        report("opening a scope, slowest of the first 20", percentile(times, 1));
}

void measureWalk(Stage& stage)
{
    WalkState& walk = stage.workspace().walk;
    const OpId op = middleOp(stage.workspace().focus.graph());
    std::vector<double> times;
    for (int round = 0; round < 10; ++round) {
        const WalkQuery query{.from = {{op}},
                              .stops = round % 2 == 0 ? std::vector<Tensor>() : std::vector<Tensor>{{op, 1}}};
        const auto before = walk.walked();
        times.push_back(stage.timeToPainted([&] { walk.setQuery(query); }, [&] { return walk.walked() != before; }));
    }
    report(cat("seed or stop to painted (", counted(walk.walked()->size(), "op"), ')'), percentile(times, 0.5));
    walk.clear();
}

void measureSearch(Stage& stage)
{
    auto* field = stage.window().findChild<QLineEdit*>("search");
    const QString name = toQt(stage.workspace().focus.graph().op(middleOp(stage.workspace().focus.graph())).name);
    std::vector<double> times;
    for (int length = 1; length <= std::min<int>(name.size(), 9); ++length)
        times.push_back(millisecondsFor([&] {
            field->setText(name.left(length));
            stage.settle();
        }));
    report("search, the slowest keystroke", percentile(times, 1));
    field->clear();
}

/// Around random boxes, it zooms from the whole picture to 200%, and pans a little at each step.
void measureRepaints(Stage& stage)
{
    Canvas& canvas = stage.window().canvas();
    const Scene& scene = *stage.workspace().picture.scene();
    const double furthest = std::min(0.5, canvas.camera().viewport().zoomToFit(scene.bounds));
    constexpr int zoomSteps = 40;
    std::mt19937 random(1);
    std::vector<double> times;
    for (int place = 0; place < 5; ++place) {
        const QPointF centre = scene.faceIndex.entries()[random() % scene.faceIndex.entries().size()].rect.center();
        for (int step = 0; step <= zoomSteps; ++step) {
            canvas.camera().lookAt(centre, furthest * std::pow(2 / furthest, 1.0 * step / zoomSteps));
            for (int pan = 0; pan < 2; ++pan) {
                canvas.camera().panBy({7, 23});
                times.push_back(millisecondsFor([&] { canvas.repaint(); }));
            }
        }
    }
    report(cat("repaint at ", canvas.width(), 'x', canvas.height(), ", median"), percentile(times, 0.5));
    report("repaint, 95th percentile", percentile(times, 0.95));
    report("repaint, slowest", percentile(times, 1));
}

void reportPeakMemory()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    report("peak memory", usage.ru_maxrss * 1024 / 1e6, "MB");
}
} // namespace

void showFirstPicture(const QString& path)
{
    Stage stage(path);
    std::cout << "painted\n" << std::flush;
    stage.home.remove();
    std::_Exit(0);
}

void measureWindow(const QString& path, bool memoryOnly)
{
    Stage stage(path);
    Workspace& workspace = stage.workspace();
    stage.settle();
    report("longest stall while opening", std::exchange(stage.application.longestStall, 0));
    // The first edit brings up the bottom panel, which would take its room from the canvas.
    stage.timeToPicture([&] { workspace.focus.applyStep(localEdit(workspace.focus)); });
    stage.timeToPicture([&] { workspace.document.history().undo(); });
    for (int round = 0; round < 3; ++round) {
        stage.window().resize(stage.window().size() + QSize(1920, 1080) - stage.window().canvas().size());
        const QDeadlineTimer resized(100);
        while (!resized.hasExpired())
            QApplication::processEvents();
    }
    stage.application.longestStall = 0;
    measureEdit(stage, "first view");
    if (memoryOnly) {
        const ModelPtr model = workspace.document.snapshot();
        workspace.document.save(planSave(*model, stage.home.filePath("saved.pb").toStdString(), {&graphDefFormat()}),
                                model, true);
        stage.settle();
    } else {
        measureScopes(stage);
        measureWalk(stage);
        report("everything expanded", stage.timeToPicture([&] { workspace.picture.setExpansion({true, {"/"}}); }));
        report("  its boxes", workspace.picture.scene()->boxes.size(), "");
        report("  of these by the stand-by layout", workspace.picture.scene()->standByCount, "");
        reportPeakMemory();
        measureRepaints(stage);
        measureEdit(stage, "expanded");
        measureSearch(stage);
    }
    report("longest stall since opening", stage.application.longestStall);
    if (memoryOnly)
        reportPeakMemory();
}

void measureRunning(const QString& path)
{
    Stage stage(path);
    RunState& run = stage.workspace().run;
    Focus& focus = stage.workspace().focus;
    stage.settle();
    reportPeakMemory();
    stage.application.longestStall = 0;
    const auto timeOf = [&](const std::function<void()>& action) {
        const double time = stage.timeToPainted(action, [&] { return !run.isRunning() && !run.isVerifying(); });
        if (run.problem())
            throw Refusal(run.problem()->message.toStdString());
        return time;
    };
    report("first run, with the start of TensorFlow", timeOf([&] { run.run(); }));
    report("a further run", timeOf([&] { run.run(); }));
    for (const Colouring colouring : {Colouring::Magnitude, Colouring::NonFinite, Colouring::Time})
        timeOf([&] { stage.window().canvas().overlay().setColouring(colouring); });
    std::vector<double> times;
    for (int round = 0; round < 3; ++round) {
        const std::string op = opName(focus.graph(), middleOp(focus.graph()));
        stage.timeToPicture([&] { focus.applyStep({"rename", op, op + "_renamed"}); });
        times.push_back(timeOf([&] { run.verify(); }));
    }
    report("Verify after an edit: " + run.verdictText().toStdString(), percentile(times, 0.5));
    report("longest stall", stage.application.longestStall);
    reportPeakMemory();
}
} // namespace graft::bench
