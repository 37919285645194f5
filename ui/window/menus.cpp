#include "ui/window/menus.h"

#include "ui/widgets/action_set.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace graft {
Menus buildMenus(QMainWindow& window, const ActionSet& actions)
{
    const auto add = [&](auto* parent, const char* title, std::string_view ids) {
        QMenu* menu = parent->addMenu(title);
        actions.fill(*menu, ids);
        return menu;
    };
    QMenuBar* bar = window.menuBar();
    QMenu* file = add(bar, "&File", "file.open file.folder");
    const Menus menus{file->addMenu("Open Recen&t"), file->addMenu("Choose &Graph"), window.addToolBar("Tools")};
    actions.fill(
        *file,
        "file.reload | file.save file.saveAs file.export file.exportFor file.picture | recipe.apply recipe.export | "
        "file.close file.quit");
    add(bar, "&Edit",
        "edit.undo edit.redo | edit.copy edit.name edit.paste edit.duplicate edit.delete | edit.all edit.grow | "
        "edit.find edit.like edit.replace edit.commands");
    QMenu* view = add(bar, "&View",
                      "view.fit view.selection view.in view.out view.actual | view.back view.forward view.up "
                      "| view.fold view.expandBelow view.collapseBelow view.expandAll view.collapseAll |");
    add(view, "S&how",
        "show.scopes show.parameters show.control show.shapes show.names | show.columns show.right show.minimap");
    add(view, "Colou&r",
        "colour.category colour.device colour.parameters colour.bytes colour.work | colour.magnitude colour.nonFinite "
        "colour.difference colour.time");
    add(view, "&Appearance", "look.system look.light look.dark");
    add(view, "Pa&nels",
        "panel.canvas panel.outline panel.inspector panel.walk panel.signatures panel.run panel.history panel.problems "
        "panel.changes | "
        "panel.side panel.bottom");
    add(bar, "&Walk",
        "walk.from walk.to walk.stop walk.clear | walk.depends | walk.only walk.select walk.extract walk.copy");
    add(bar, "&Op",
        "op.addOutput op.keepUpTo op.keepFrom | op.replace op.cut op.pin op.bypass op.dropout op.swap | op.add "
        "op.constant "
        "op.before op.after op.insert op.output "
        "| op.rename op.type op.shape op.attr op.device op.control op.uncontrol | op.enter op.inline op.value");
    add(bar, "&Model",
        "model.prepare model.finish model.classes model.channels model.state | model.inference "
        "model.optimise model.batch model.adapt model.unneeded model.prune | model.import model.append model.freeze "
        "model.inline model.bypass "
        "| model.outputs model.method model.signature model.unsign "
        "| model.devices model.addDefaults model.stripDefaults | model.against model.opList model.summary "
        "| model.nonFinite changes.opened changes.file");
    add(bar, "&Run",
        "run.run run.cancel | run.value run.firstNaN | run.verify run.verifyFile run.always run.difference run.reduce "
        "| "
        "run.python");
    add(bar, "&Help", "help.manual help.shortcuts | help.about");

    menus.toolBar->setObjectName("tools");
    menus.toolBar->setMovable(false);
    menus.toolBar->setIconSize({16, 16});
    actions.fill(*menus.toolBar, "file.open file.save | edit.undo edit.redo | view.back view.forward | view.fit "
                                 "view.selection | view.expandAll view.collapseAll "
                                 "| walk.from walk.to walk.stop | run.run | edit.find edit.commands");
    for (const auto& [id, text] : {std::pair("walk.from", "From"),
                                   {"walk.to", "To"},
                                   {"walk.stop", "Stop"},
                                   {"run.run", "Run"},
                                   {"view.expandAll", "Expand All"},
                                   {"view.collapseAll", "Collapse All"},
                                   {"edit.find", "Find"},
                                   {"edit.commands", "Commands"}}) {
        actions.action(id)->setIconText(text);
        static_cast<QToolButton*>(menus.toolBar->widgetForAction(actions.action(id)))
            ->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    }
    return menus;
}
} // namespace graft
