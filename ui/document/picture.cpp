#include "ui/document/picture.h"

#include "layout/view/first_view.h"
#include "model/state/captions.h"
#include "ui/painting/lettering.h"

namespace graft {
namespace {
/// That of the former scene, if there is one and nothing in it would differ.
HierarchyPtr hierarchyFor(const Model& model, const std::string& function, const ViewOptions& options,
                          const ScenePtr& former, const Progress& progress)
{
    Captions captions = captionsForDrawing(model, function);
    if (former && former->graph().hasSameRecords(model.graph(function)) && former->hierarchy->options() == options &&
        former->hierarchy->captions() == captions)
        return former->hierarchy;
    return std::make_shared<const Hierarchy>(model.graph(function), options, std::move(captions), progress);
}
} // namespace

Picture::Picture(JobBoard& jobs, Document& document, Focus& focus, WalkState& walk, PlacerOptions placing)
    : m_focus(focus)
    , m_walk(walk)
    , m_placer(std::move(placing))
    , m_job(jobs)
{
    connect(&document, &Document::opened, this, [this] {
        m_expansions.clear();
        m_beforeEdit = {};
        m_options.only = nullptr;
        m_scene = nullptr;
        Q_EMIT sceneChanged(nullptr);
    });
    connect(&focus, &Focus::graphChanged, this, &Picture::followGraph);
    connect(&walk, &WalkState::resultChanged, this, &Picture::followWalk);
    connect(&m_job, &Job::abandoned, this, &Picture::retreat);
}

void Picture::setOptions(ViewOptions options)
{
    if (options == m_options)
        return;
    m_options = std::move(options);
    layOutAgain();
}

void Picture::showOnlyWalk(bool only)
{
    ViewOptions options = m_options;
    options.only = only ? m_walk.walked() : nullptr;
    if (!showsOnlyWalk())
        m_expansions.erase({m_focus.function(), true});
    setOptions(std::move(options));
}

std::optional<Expansion> Picture::expansion() const
{
    const auto found = m_expansions.find(subject());
    return found == m_expansions.end() ? std::nullopt : std::optional(found->second);
}

void Picture::setExpansion(Expansion expansion)
{
    if (expansion == this->expansion())
        return;
    m_expansions[subject()] = std::move(expansion);
    layOutAgain();
}

void Picture::changeExpansion(const std::function<void(Expansion&, const Hierarchy&)>& change)
{
    if (std::optional<Expansion> changed = expansion(); changed && m_scene) {
        change(*changed, *m_scene->hierarchy);
        setExpansion(std::move(*changed));
    }
}

void Picture::followGraph()
{
    if (m_scene && m_shownSubject.first != m_focus.function()) {
        m_options.only = nullptr;
        m_scene = nullptr;
        Q_EMIT sceneChanged(nullptr);
    }
    layOutAgain();
}

void Picture::followWalk()
{
    if (showsOnlyWalk())
        showOnlyWalk(true);
}

void Picture::retreat()
{
    Q_EMIT cancelled();
    const ViewOptions options = m_scene ? m_scene->hierarchy->options() : m_options;
    const Expansion modest = m_scene ? m_shownExpansion : Expansion();
    const bool wasModest = options == m_options && expansion().value_or(modest) == modest;
    m_options = options;
    m_expansions[subject()] = modest;
    // What stays on screen must be the present graph.
    if (m_scene && m_shownModel == m_focus.shown()) {
        Q_EMIT sceneChanged(m_scene);
    } else if (wasModest) {
        m_scene = nullptr;
        Q_EMIT sceneChanged(nullptr);
    } else {
        layOutAgain();
    }
}

void Picture::layOutAgain()
{
    if (!m_metrics)
        m_metrics = Lettering().metrics();
    const ModelPtr model = m_focus.shown();
    const bool isSameGraph = m_scene && model == m_shownModel && m_scene->hierarchy->options() == m_options;
    const bool isEdited =
        m_scene && !isSameGraph && m_shownSubject == subject() && m_scene->hierarchy->options().scopes;
    const auto work = [this, model, edited = isEdited ? m_scene->hierarchy : nullptr, function = m_focus.function(),
                       isRenumbered = m_shownOffsets != m_focus.view()->offsets, options = m_options,
                       chosen = expansion(), former = m_beforeEdit, earlier = m_shownRoutes,
                       before = m_scene && m_shownSubject == subject() && m_scene->hierarchy->options() == m_options
                                    ? m_scene
                                    : nullptr,
                       metrics = *m_metrics,
                       known = isSameGraph ? m_scene->hierarchy : nullptr](const Progress& progress) {
        constexpr int fewItems = 120;
        const HierarchyPtr hierarchy = known ? known : hierarchyFor(*model, function, options, former.scene, progress);
        const bool isSmallWalk = options.only && hierarchy->itemCount() <= fewItems;
        Expansion used = chosen ? *chosen : isSmallWalk ? Expansion{true} : firstViewOf(*hierarchy).expansion;
        // Inlining gives the layers other ids, and may give them other names.
        if (chosen && edited && isRenumbered && !used.openByDefault)
            used.exceptions.merge(firstViewOf(*hierarchy).expansion.exceptions);
        else if (chosen && edited)
            used.keepInSight(*edited, *hierarchy);
        if (former.scene && hierarchy == former.scene->hierarchy && used == former.expansion)
            return former;
        std::shared_ptr<const Routes> routes = earlier;
        auto scene =
            std::make_shared<const Scene>(layOut(hierarchy, used, metrics, m_placer, progress, &routes, before.get()));
        return Layout{std::move(scene), used, std::move(routes)};
    };
    m_job.run("Laying out", work, [this, model, offsets = m_focus.view()->offsets](Layout layout) {
        m_shownOffsets = offsets;
        show(std::move(layout), model);
    });
}

void Picture::show(Layout layout, const ModelPtr& model)
{
    constexpr int mostItemsKept = 30'000;
    Layout previous{std::exchange(m_scene, std::move(layout.scene)),
                    std::exchange(m_shownExpansion, std::move(layout.expansion)),
                    std::exchange(m_shownRoutes, std::move(layout.routes))};
    m_expansions[subject()] = m_shownExpansion;
    const bool isEdited = model != m_shownModel;
    m_shownModel = model;
    const bool isSameSubject = m_shownSubject == subject();
    m_shownSubject = subject();
    Q_EMIT sceneChanged(isSameSubject ? previous.scene : nullptr);
    if (isEdited && previous.scene && previous.scene->hierarchy->itemCount() <= mostItemsKept)
        m_beforeEdit = std::move(previous);
}
} // namespace graft
