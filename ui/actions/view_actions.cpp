#include "ui/actions/view_actions.h"

#include "model/base/text.h"
#include "ui/actions/action_context.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/canvas_input.h"
#include "ui/canvas/minimap.h"
#include "ui/dialogs/prompts.h"
#include "ui/painting/picture_export.h"

#include <QFileInfo>

namespace graft {
namespace {
BoxId selectedGroup(const ActionContext& context)
{
    const ScenePtr& scene = context.workspace.picture.scene();
    return scene ? groupBoxOf(*scene, context.selection()) : noBox;
}

/// The selected scope, or else the open one around the selected op.
BoxId foldableBox(const ActionContext& context)
{
    const ScenePtr& scene = context.workspace.picture.scene();
    const BoxId box = scene ? scene->boxOf(context.selection().singleOp()) : noBox;
    return box == noBox                                ? selectedGroup(context)
           : scene->itemOf(box).kind == ItemKind::Card ? scene->boxes[box].parent
                                                       : box;
}

void askPictureExport(ActionContext& context)
{
    const QString name = QFileInfo(fileLabel(context.workspace.document.path())).completeBaseName() + ".svg";
    askFileToWrite(&context.window, "Export Picture", name,
                   {"SVG (*.svg)", "PNG (*.png)", "PDF (*.pdf)", "Graphviz (*.dot)", "JSON (*.json)"},
                   [&context](const std::string& path) {
                       if (const ScenePtr scene = context.workspace.picture.scene())
                           context.exportFile(path,
                                              [scene, marks = context.canvas.overlay().marks(),
                                               theme = Theme::from(context.canvas.palette()),
                                               path](const Progress&) { exportPicture(*scene, marks, theme, path); });
                   });
}

void addCameraActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Camera& camera = context.canvas.camera();
    const auto zoomBy = [&camera](double factor) { camera.zoomAt(camera.viewport().middle(), factor); };
    actions.add({"view.in", "Zoom &In", "+; =; Ctrl++; Ctrl+=", "Zoom in", [zoomBy] { zoomBy(1.3); }});
    actions.add({"view.out", "Zoom &Out", "-; Ctrl+-", "Zoom out", [zoomBy] { zoomBy(1 / 1.3); }});
    actions.add({"view.actual", "Actual Si&ze", "1", "Zoom to 100%",
                 [&camera, zoomBy] { zoomBy(1 / camera.viewport().zoom); }});
    actions.add({"view.fit", "&Fit", "0; Ctrl+0", "Show the whole picture", [&] { camera.fitAll(); }, {}, {}, "fit"});
    actions.add({"view.selection",
                 "Zoom to &Selection",
                 "Z",
                 "Zoom to the selection, or else to the walk",
                 [&] { camera.fitSelection(); },
                 [&] { return !context.selection().isEmpty() || context.workspace.walk.result().ops; },
                 {},
                 "pick"});
    actions.add({"view.back",
                 "&Back",
                 "Alt+Left",
                 "Go back to the place before",
                 [&] { camera.go(Direction::Backward); },
                 [&] { return camera.canGo(Direction::Backward); },
                 {},
                 "back"});
    actions.add({"view.forward",
                 "For&ward",
                 "Alt+Right",
                 "Go forward again",
                 [&] { camera.go(Direction::Forward); },
                 [&] { return camera.canGo(Direction::Forward); },
                 {},
                 "forward"});
    Focus& focus = context.workspace.focus;
    actions.add({"view.up", "&Leave Function", "Alt+Up", "Go to the graph that calls this one",
                 [&] { focus.showPath({focus.path().begin(), focus.path().end() - 1}); },
                 [&] { return !focus.path().empty(); }});
}

void addFoldActions(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Picture& picture = context.workspace.picture;
    CanvasInput& input = context.canvas.input();
    const auto hasGroup = [&context] { return selectedGroup(context) != noBox; };
    actions.add({"view.fold", "Open or Close Sco&pe", "E",
                 "Open or close the selected scope, or close the one around the selected op",
                 [&] { input.activate(foldableBox(context)); }, [&] { return foldableBox(context) != noBox; }});
    actions.add({"view.expandBelow", "Expand Subtree", "Shift+E", "Open the selected scope and all inside it",
                 [&] { input.setOpen(selectedGroup(context), true, true); }, hasGroup});
    actions.add({"view.collapseBelow", "Collapse Subtree", "", "Close the selected scope and all inside it",
                 [&] { input.setOpen(selectedGroup(context), false, true); }, hasGroup});
    actions.add({"view.expandAll",
                 "&Expand All",
                 "Ctrl+E",
                 "Open every scope",
                 [&] { picture.setExpansion({true}); },
                 {},
                 {},
                 "expand"});
    actions.add({"view.collapseAll",
                 "&Collapse All",
                 "Ctrl+Shift+E",
                 "Close every scope",
                 [&] { picture.setExpansion({false}); },
                 {},
                 {},
                 "collapse"});
}

void addSwitches(ActionContext& context)
{
    ActionSet& actions = context.actions;
    Picture& picture = context.workspace.picture;
    Overlay& overlay = context.canvas.overlay();
    Minimap& minimap = context.canvas.minimap();
    const auto addOption = [&](const char* id, const char* text, const char* tip, bool ViewOptions::* option) {
        const auto toggle = [&picture, option] {
            ViewOptions options = picture.options();
            options.*option = !(options.*option);
            picture.setOptions(options);
        };
        actions.add({id, text, "", tip, toggle, {}, [&picture, option] { return picture.options().*option; }});
    };
    addOption("show.scopes", "&Scopes", "Group ops by scope; without, the view is flat", &ViewOptions::scopes);
    addOption("show.parameters", "&Parameters as Rows", "Fold constants and variables into the cards that read them",
              &ViewOptions::foldParameters);
    addOption("show.control", "&Control Edges", "Draw control edges", &ViewOptions::controlEdges);
    addOption("show.columns", "Col&umns", "Let a long chain go on in further columns", &ViewOptions::columns);
    addOption("show.names", "&Names", "Put names on the cards", &ViewOptions::names);
    actions.add({"show.shapes",
                 "S&hapes",
                 "",
                 "Put shapes on the edges",
                 [&] { overlay.showShapes(!overlay.showsShapes()); },
                 {},
                 [&] { return overlay.showsShapes(); }});
    actions.add({"show.minimap",
                 "&Minimap",
                 "",
                 "Show the whole picture in a corner",
                 [&] { minimap.setWanted(!minimap.isWanted()); },
                 {},
                 [&] { return minimap.isWanted(); }});
    actions.add({"show.right",
                 "&Left to Right",
                 "",
                 "Let data flow from left to right",
                 [&] {
                     ViewOptions options = picture.options();
                     options.flow = options.flow == Flow::Down ? Flow::Right : Flow::Down;
                     picture.setOptions(options);
                 },
                 {},
                 [&] { return picture.options().flow == Flow::Right; }});
    for (const auto& [id, text, colouring] : {std::tuple("colour.category", "Op Category", Colouring::Category),
                                              {"colour.device", "Device", Colouring::Device},
                                              {"colour.parameters", "Parameters", Colouring::Parameters},
                                              {"colour.bytes", "Bytes", Colouring::Bytes},
                                              {"colour.work", "Multiply-Adds", Colouring::MultiplyAdds}})
        actions.add({id,
                     QString("By &") + text,
                     "",
                     "Colour by " + QString(text).toLower(),
                     [&overlay, by = colouring] { overlay.setColouring(by); },
                     {},
                     [&overlay, by = colouring] { return overlay.colouring() == by; }});
}
} // namespace

void addViewActions(ActionContext& context)
{
    addCameraActions(context);
    addFoldActions(context);
    addSwitches(context);
    context.actions.add({"file.picture", "Export &Picture…", "Ctrl+P", "Write the view as SVG, PNG, PDF or DOT",
                         [&] { askPictureExport(context); }});
}
} // namespace graft
