#include "model/base/text.h"
#include "ui/actions/shell.h"
#include "ui/canvas/canvas.h"
#include "ui/canvas/canvas_input.h"
#include "ui/canvas/minimap.h"
#include "ui/dialogs/prompts.h"
#include "ui/painting/picture_export.h"

#include <QFileInfo>

namespace graft {
namespace {
BoxId selectedGroup(const Shell& shell)
{
    const ScenePtr& scene = shell.workspace.picture.scene();
    return scene ? groupBoxOf(*scene, shell.selection()) : noBox;
}

/// The selected scope, or else the open one around the selected op.
BoxId foldableBox(const Shell& shell)
{
    const ScenePtr& scene = shell.workspace.picture.scene();
    const BoxId box = scene ? scene->boxOf(shell.selection().singleOp()) : noBox;
    return box == noBox                                ? selectedGroup(shell)
           : scene->itemOf(box).kind == ItemKind::Card ? scene->boxes[box].parent
                                                       : box;
}

void askPictureExport(Shell& shell)
{
    const QString name = QFileInfo(fileLabel(shell.workspace.document.path())).completeBaseName() + ".svg";
    askFileToWrite(&shell.window, "Export Picture", name,
                   {"SVG (*.svg)", "PNG (*.png)", "PDF (*.pdf)", "Graphviz (*.dot)", "JSON (*.json)"},
                   [&shell](const std::string& path) {
                       if (const ScenePtr scene = shell.workspace.picture.scene())
                           shell.exportFile(path, [scene, marks = shell.canvas.overlay().marks(),
                                                   theme = Theme::from(shell.canvas.palette()), path](const Progress&) {
                               exportPicture(*scene, marks, theme, path);
                           });
                   });
}

void addCameraActions(Shell& shell)
{
    ActionSet& actions = shell.actions;
    Camera& camera = shell.canvas.camera();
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
                 [&] { return !shell.selection().isEmpty() || shell.workspace.walk.result().ops; },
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
    Focus& focus = shell.workspace.focus;
    actions.add({"view.up", "&Leave Function", "Alt+Up", "Go to the graph that calls this one",
                 [&] { focus.showPath({focus.path().begin(), focus.path().end() - 1}); },
                 [&] { return !focus.path().empty(); }});
}

void addFoldActions(Shell& shell)
{
    ActionSet& actions = shell.actions;
    Picture& picture = shell.workspace.picture;
    CanvasInput& input = shell.canvas.input();
    const auto hasGroup = [&shell] { return selectedGroup(shell) != noBox; };
    actions.add({"view.fold", "Open or Close Sco&pe", "E",
                 "Open or close the selected scope, or close the one around the selected op",
                 [&] { input.activate(foldableBox(shell)); }, [&] { return foldableBox(shell) != noBox; }});
    actions.add({"view.expandBelow", "Expand Subtree", "Shift+E", "Open the selected scope and all inside it",
                 [&] { input.setOpen(selectedGroup(shell), true, true); }, hasGroup});
    actions.add({"view.collapseBelow", "Collapse Subtree", "", "Close the selected scope and all inside it",
                 [&] { input.setOpen(selectedGroup(shell), false, true); }, hasGroup});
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

void addSwitches(Shell& shell)
{
    ActionSet& actions = shell.actions;
    Picture& picture = shell.workspace.picture;
    Overlay& overlay = shell.canvas.overlay();
    Minimap& minimap = shell.canvas.minimap();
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

void addViewActions(Shell& shell)
{
    addCameraActions(shell);
    addFoldActions(shell);
    addSwitches(shell);
    shell.actions.add({"file.picture", "Export &Picture…", "Ctrl+P", "Write the view as SVG, PNG, PDF or DOT",
                       [&] { askPictureExport(shell); }});
}
} // namespace graft
