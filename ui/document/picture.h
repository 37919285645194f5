#pragma once
#include "layout/engine/lay_out.h"
#include "ui/document/walk_state.h"

namespace graft {
/// The laid-out picture of the graph in focus. It follows edits, and what is open, in the background.
class Picture : public QObject {
    Q_OBJECT

public:
    Picture(JobBoard& jobs, Document& document, Focus& focus, WalkState& walk, PlacerOptions placing);

    /// Null while the graph in focus has none yet. After an edit it may show the state before for a moment.
    [[nodiscard]] const ScenePtr& scene() const { return m_scene; }

    [[nodiscard]] bool isUpToDate() const { return m_scene && !m_job.isBusy(); }

    /// The scene is from before the last edit or undo.
    [[nodiscard]] bool lagsBehind() const { return m_scene && m_shownModel != m_focus.shown(); }

    /// There is no scene, and none is coming until the next edit or layOutAgain.
    [[nodiscard]] bool isGivenUp() const { return !m_scene && !m_job.isBusy(); }

    void layOutAgain();

    [[nodiscard]] const ViewOptions& options() const { return m_options; }

    void setOptions(ViewOptions options);

    [[nodiscard]] bool showsOnlyWalk() const { return m_options.only != nullptr; }

    void showOnlyWalk(bool only);

    /// Empty until the first view has been chosen.
    [[nodiscard]] std::optional<Expansion> expansion() const;
    void setExpansion(Expansion expansion);
    /// Does nothing without a scene. `change` gets the scene's hierarchy.
    void changeExpansion(const std::function<void(Expansion&, const Hierarchy&)>& change);

Q_SIGNALS:
    /// `previous` is null if the scene is of another graph, or of another part of it.
    void sceneChanged(const graft::ScenePtr& previous);
    void cancelled();

private:
    /// Each graph, and the walk alone in it, has its own expansion.
    using Subject = std::pair<std::string, bool>;

    struct Layout {
        ScenePtr scene;
        Expansion expansion;
        std::shared_ptr<const Routes> routes = nullptr;
    };

    [[nodiscard]] Subject subject() const { return {m_focus.function(), showsOnlyWalk()}; }

    void followGraph();
    void followWalk();
    void show(Layout layout, const ModelPtr& model);
    /// After Cancel: back to what was shown before, or to all scopes closed, or else to no picture.
    void retreat();

    Focus& m_focus;
    WalkState& m_walk;
    ViewOptions m_options;
    /// Set for the first layout, so that the model can be read while the fonts load.
    std::optional<TextMetrics> m_metrics;
    std::map<Subject, Expansion> m_expansions;
    ScenePtr m_scene;
    /// What the scene was made from.
    ModelPtr m_shownModel;
    std::map<std::string, OpId> m_shownOffsets;
    Subject m_shownSubject;
    Expansion m_shownExpansion;
    std::shared_ptr<const Routes> m_shownRoutes;
    /// What was shown before the last edit, which its undo shows again at once.
    Layout m_beforeEdit;
    Placer m_placer;
    Job m_job;
};
} // namespace graft
