#include "ui/document/analysis.h"

#include "model/check/check.h"
#include "model/steps/check_for.h"

namespace graft {

Analysis::Analysis(JobBoard& jobs, Document& document, Focus& focus)
    : m_focus(focus)
    , m_shapeJob(jobs, Job::Urgency::Patient)
    , m_checkJob(jobs, Job::Urgency::Patient)
    , m_diffJob(jobs, Job::Urgency::Patient)
{
    connect(&document, &Document::opened, this, [this] {
        m_shapedFunction.reset();
        m_problems.clear();
        m_isChecked = false;
        Q_EMIT problemsChanged();
        compareWith(nullptr, {});
    });
    connect(&focus, &Focus::graphChanged, this, &Analysis::inferShapes);
    connect(&document, &Document::changed, this, &Analysis::check);
    connect(&document, &Document::changed, this, &Analysis::compare);
}

int Analysis::errorCount() const
{
    return std::ranges::count(m_problems, Severity::Error, &Problem::severity);
}

void Analysis::whenChecked(std::function<void()> action)
{
    if (m_checkJob.isBusy())
        m_afterCheck.push_back(std::move(action));
    else
        action();
}

void Analysis::checkAgainst(std::shared_ptr<const tf::OpList> runtime, QString name)
{
    m_runtime = std::move(runtime);
    m_runtimeName = std::move(name);
    m_target = nullptr;
    check();
}

void Analysis::checkFor(const Target* target)
{
    m_runtime = nullptr;
    m_runtimeName.clear();
    m_target = target;
    check();
}

void Analysis::compareWith(ModelPtr baseline, QString name)
{
    m_baseline = std::move(baseline);
    m_baselineName = std::move(name);
    m_changes = {};
    compare();
    Q_EMIT changesChanged();
}

void Analysis::inferShapes()
{
    if (m_shapedFunction != m_focus.function()) {
        m_shapedFunction = m_focus.function();
        m_shapes = std::make_shared<const Shapes>();
        m_costs = std::make_shared<const std::vector<Cost>>();
    }
    const auto work = [model = m_focus.shown(), function = m_focus.function()](const Progress& progress) {
        const auto shapes = std::make_shared<const Shapes>(shapesOf(*model, function, progress));
        return std::pair(shapes, std::make_shared<const std::vector<Cost>>(costsOf(*model, function, *shapes)));
    };
    m_shapeJob.run({}, work, [this](auto result) {
        std::swap(m_shapes, result.first);
        std::swap(m_costs, result.second);
        Q_EMIT shapesChanged();
    });
}

void Analysis::check()
{
    const auto work = [model = m_focus.snapshot(), runtime = m_runtime, target = m_target](const Progress& progress) {
        Problems problems = target    ? graft::checkFor(*model, *target, progress)
                            : runtime ? graft::checkAgainst(*model, *runtime, progress)
                                      : checkModel(*model, progress);
        std::ranges::stable_sort(problems, std::greater(), &Problem::severity);
        return problems;
    };
    const auto show = [this](Problems problems) {
        m_problems = std::move(problems);
        m_isChecked = true;
        Q_EMIT problemsChanged();
        for (const std::function<void()>& action : std::exchange(m_afterCheck, {}))
            action();
    };
    m_checkJob.run({}, work, show, [show](const Diagnostic& failure) {
        show({{.message = "the model could not be checked: " + failure.cause}});
    });
}

void Analysis::compare()
{
    m_diffJob.cancel();
    if (!m_baseline)
        return;
    const auto work = [baseline = m_baseline, model = m_focus.snapshot(),
                       view = m_focus.view()](const Progress& progress) {
        // Where an edit has inlined the layers, the files differ in every op, and the pictures only in the edit.
        if (const ViewPtr before = signatureViewOf(*baseline); before->offsets.size() > view->offsets.size())
            return std::pair(diffModels(before->model, view->model, progress), ModelPtr(before, &before->model));
        return std::pair(diffModels(*baseline, *model, progress), baseline);
    };
    m_diffJob.run("Comparing", work, [this](std::pair<ModelDiff, ModelPtr> found) {
        std::tie(m_changes, m_changedModel) = std::move(found);
        Q_EMIT changesChanged();
    });
}
} // namespace graft
