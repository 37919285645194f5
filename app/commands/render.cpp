#include "app/commands/render.h"

#include "layout/engine/lay_out.h"
#include "layout/view/first_view.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/state/captions.h"
#include "model/state/method_list.h"
#include "model/state/name_lookup.h"
#include "model/state/signature_view.h"
#include "ui/painting/lettering.h"
#include "ui/painting/picture_export.h"

#include <QGuiApplication>
#include <QPalette>

namespace graft {
namespace {
Expansion askedExpansion(const Hierarchy& hierarchy, const Words& scopes)
{
    if (std::ranges::find(scopes, "all") != scopes.end())
        return {.openByDefault = true};
    Expansion expansion = firstViewOf(hierarchy).expansion;
    for (const std::string& scope : scopes)
        if (!expansion.openPath(hierarchy, scope))
            throw Refusal(cat("there is no scope named ", scope));
    return expansion;
}

/// A walk from or to a call is drawn with the calls.
bool namesWhatItHides(const SignatureView& view, const Model& model, const Arguments& arguments)
{
    return std::ranges::any_of(arguments.entries(), [&](const Arguments::Entry& entry) {
        const bool isOfWalk = entry.first == "--from" || entry.first == "--to" || entry.first == "--stop";
        return isOfWalk && hasName(model.top, entry.second) && !hasName(view.model.top, entry.second);
    });
}

int renderPicture(const Arguments& arguments, Console console)
{
    const std::string out = arguments.one("-o");
    const bool isPainted = pictureFormatOf(out) < PictureFormat::Dot;
    const Model file = openFile(arguments, console);
    const bool hasWalk = arguments.has("--from") || arguments.has("--to");
    const std::string function =
        arguments.has("--function") || hasWalk ? chosenFunction(file, arguments) : mainMethodFunction(file);
    ViewPtr view = function.empty() ? signatureViewOf(file) : nullptr;
    if (view && namesWhatItHides(*view, file, arguments))
        view.reset();
    const Model& model = view ? view->model : file;
    const Graph& graph = model.graph(function);
    const WalkQuery query = parseWalk(graph, arguments);
    if (arguments.has("--only") && !query.hasSeeds())
        throw UsageError("--only needs a walk: give --from or --to");
    const auto walk = query.hasSeeds() ? std::make_shared<const OpSet>(runWalk(graph, query)) : nullptr;

    // Fonts need an application, though not a display.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Or Qt warns, in a container or under cron, of a folder that nothing here uses.
    if (qEnvironmentVariableIsEmpty("XDG_RUNTIME_DIR"))
        qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString&) {});
    int argumentCount = 0;
    const auto application = qGuiApp ? nullptr : std::make_unique<QGuiApplication>(argumentCount, nullptr);
    Captions captions = captionsForDrawing(model, function);
    if (view)
        captions.sources = sourcesOf(*view, file);
    const auto hierarchy =
        std::make_shared<const Hierarchy>(graph,
                                          ViewOptions{.flow = arguments.has("--right") ? Flow::Right : Flow::Down,
                                                      .scopes = !arguments.has("--flat"),
                                                      .only = arguments.has("--only") ? walk : nullptr},
                                          std::move(captions));
    Placer placer;
    const Scene scene =
        layOut(hierarchy, askedExpansion(*hierarchy, arguments.all("--expand")), Lettering().metrics(), placer);
    Marks marks(scene);
    marks.markWalk(query);
    marks.highlight(walk, query.control);
    if (isPainted)
        marks.shapes = std::make_shared<const Shapes>(shapesOf(model, function));
    exportPicture(scene, marks, Theme::from(arguments.has("--dark") ? darkPalette() : lightPalette()), out);
    if (scene.standByCount > 0)
        console.err << "graft: warning: the stand-by layout, not Graphviz, placed " << withCommas(scene.standByCount)
                    << " boxes\n";
    return exitDone;
}
} // namespace

Command renderCommand()
{
    std::vector<Parameter> parameters{{"-o,--output", Arity::One, "A .svg, .png, .pdf, .dot or .json file.", "OUT"},
                                      {"--expand", Arity::Any, "Open this scope too, or all of them.", "all|SCOPE"},
                                      {"--only", Arity::Flag, "Draw only the walk."},
                                      {"--flat", Arity::Flag, "Draw no scopes."},
                                      {"--right", Arity::Flag, "Let data flow from left to right."},
                                      {"--dark", Arity::Flag, "Use dark colours."}};
    std::ranges::move(walkParameters(), std::back_inserter(parameters));
    return {{"render", "The window's picture, with a walk highlighted if one is given.",
             "render model.pb -o model.svg --expand all --to logits", withFile(std::move(parameters))},
            renderPicture};
}
} // namespace graft
