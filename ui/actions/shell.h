#pragma once
#include "ui/actions/action_set.h"
#include "ui/document/workspace.h"
#include "ui/widgets/banner.h"

namespace graft {
class Canvas;

/// What the actions of one window work with.
struct Shell {
    QWidget& window;
    Workspace& workspace;
    Canvas& canvas;
    Banner& banner;
    ActionSet& actions;
    std::deque<Job> errands = {};

    [[nodiscard]] const Graph& graph() const { return workspace.focus.graph(); }

    [[nodiscard]] const Selection& selection() const { return workspace.focus.selection(); }

    /// An idle job for some odd task, which therefore cancels no other.
    [[nodiscard]] Job& errand();
    /// Writes a file in the background, and says so when it is done.
    void exportFile(const std::string& path, std::function<void(const Progress&)> write);
};

void addEditActions(Shell& shell);
void addOpActions(Shell& shell);
void addWalkActions(Shell& shell);
void addViewActions(Shell& shell);
void addModelActions(Shell& shell);

/// Tells of what each step did or why it was refused, and selects what it made.
void reportOutcomes(Shell& shell);

/// What applies to the selection.
void showContextMenu(Shell& shell, QPoint globalPosition);
/// Makes an input of the op read the tensor, asking which if there are several.
void connectWire(Shell& shell, Tensor source, OpId target, QPoint globalPosition);
/// Enters the function that the op runs, asking which if there are several; or shows the op's value.
void openOp(Shell& shell, OpId op, QPoint globalPosition);
} // namespace graft
