#pragma once
#include "ui/document/workspace.h"
#include "ui/widgets/action_set.h"
#include "ui/widgets/banner.h"

#include <deque>

namespace graft {
class Canvas;

/// What the actions of one window work with.
struct ActionContext {
    QWidget& window;
    Workspace& workspace;
    Canvas& canvas;
    Banner& banner;
    ActionSet& actions;
    std::deque<Job> spareJobs = {};

    [[nodiscard]] const Graph& graph() const { return workspace.focus.graph(); }

    [[nodiscard]] const Selection& selection() const { return workspace.focus.selection(); }

    /// An idle job for some odd task, which therefore cancels no other.
    [[nodiscard]] Job& spareJob();
    /// Writes a file in the background, and says so when it is done.
    void exportFile(const std::string& path, std::function<void(const Progress&)> write);
};
} // namespace graft
