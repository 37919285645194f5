#pragma once
#include "ui/document/analysis.h"
#include "ui/document/picture.h"
#include "ui/document/run_state.h"

#include <QVariantMap>

namespace graft {
/// The state behind one window. Views read it and change it, and know nothing of each other.
struct Workspace {
    explicit Workspace(PlacerOptions placing = {}) : picture(jobs, document, focus, walk, std::move(placing)) {}

    JobBoard jobs;
    Document document{jobs};
    Focus focus{document};
    WalkState walk{jobs, document, focus};
    Picture picture;
    Analysis analysis{jobs, document, focus};
    RunState run{jobs, document};
    /// What Export For was last used with.
    QVariantMap exportChoices;
};
} // namespace graft
