#include "ui/document/document.h"

#include "model/base/text.h"
#include "model/formats/model_search.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_folder.h"
#include "model/steps/step_table.h"
#include "ui/document/descriptions.h"
#include "ui/document/step_sentences.h"
#include "ui/painting/lettering.h"

#include <QDir>
#include <QFileInfo>

#include <functional>
#include <ranges>

namespace graft {
namespace {
PastWork readDocument(const std::string& path, const LoadOptions& options, const Progress& progress)
{
    const Holder found = findModel(path, options.member, progress);
    // Taken first, so that a change while the file is read is noticed.
    const FileStamp stamp = FileStamp::of(found.modelPath());
    return {.start = loadFoundModel(found, options, progress), .stamp = stamp, .path = found.modelPath()};
}

/// The graph with that label, which is likeliest at that index, or else the file's default one.
PastWork readGraphLabelled(const Holder& holder, const std::string& label, int index, const Progress& progress)
{
    PastWork work = readDocument(holder.path, {.member = holder.member}, progress);
    const std::vector<std::string>& labels = work.start.origin.choices;
    if (index >= std::ssize(labels) || labels[index] != label)
        index = static_cast<int>(std::ranges::find(labels, label) - labels.begin());
    if (index == std::ssize(labels) || index == work.start.origin.metaIndex)
        return work;
    return readDocument(holder.path, {.choice = index, .member = holder.member}, progress);
}
} // namespace

class Document::Command : public QUndoCommand {
public:
    Command(Model& model, std::vector<StepOutcome> outcomes, bool forced)
        : m_model(model)
        , m_outcomes(std::move(outcomes))
        , m_gesture{{}, {.force = forced}}
    {
        for (const StepOutcome& outcome : m_outcomes)
            m_gesture.steps.push_back(outcome.step);
        std::vector<Step> readable;
        readable.reserve(m_gesture.steps.size());
        for (const Step& step : m_gesture.steps)
            readable.push_back(readableStep(model, step));
        setText(labelText(join(readable, "; ", [](const Step& step) { return step.text(); })));
        m_sentence = labelText(sentenceFor(readable));
    }

    void redo() override
    {

        for (const StepOutcome& outcome : m_outcomes)
            applyPatch(m_model, outcome.patch, Direction::Forward);
    }

    void undo() override
    {

        for (const StepOutcome& outcome : std::views::reverse(m_outcomes))
            applyPatch(m_model, outcome.patch, Direction::Backward);
    }

    [[nodiscard]] const Gesture& gesture() const { return m_gesture; }

    [[nodiscard]] const QString& sentence() const { return m_sentence; }

    [[nodiscard]] const std::vector<StepOutcome>& outcomes() const { return m_outcomes; }

private:
    Model& m_model;
    std::vector<StepOutcome> m_outcomes;
    Gesture m_gesture;
    QString m_sentence;
};

Gesture Gesture::of(Words step, StepOptions options)
{
    return {.steps = {Step{.words = std::move(step)}}, .options = std::move(options)};
}

Gesture Gesture::ofAll(std::span<const Words> steps, StepOptions options)
{
    Gesture gesture{.steps = {}, .options = std::move(options)};
    for (const Words& words : steps)
        gesture.steps.push_back({.words = words});
    return gesture;
}

Document::Document(JobBoard& jobs) : m_job(jobs), m_securing(jobs, Job::Urgency::Patient)
{
    connect(&m_history, &QUndoStack::indexChanged, this, &Document::publish);
    connect(&m_job, &Job::abandoned, this, [this] {
        m_waiting.clear();
        Q_EMIT abandoned();
    });
}

Document::~Document()
{
    // A stack announces a change when it is destroyed.
    m_history.disconnect();
}

void Document::open(const std::string& path, const LoadOptions& options)
{
    restore(path, {}, std::bind_front(readDocument, path, options));
}

void Document::reload()
{
    const Origin& origin = m_opened->origin;
    const Holder home = holder();
    if (origin.choices.size() < 2)
        open(home.path, {.member = home.member});
    else
        restore(m_path, {},
                std::bind_front(readGraphLabelled, home, origin.choices[origin.metaIndex], origin.metaIndex));
}

void Document::openGraph(int choice)
{
    const Holder home = holder();
    open(home.path, {.choice = choice, .member = home.member});
}

Holder Document::holder() const
{
    return m_opened && m_opened->origin.holder.modelPath() == m_path ? m_opened->origin.holder : Holder{m_path};
}

void Document::restore(const std::string& path, std::optional<FileFormat> format,
                       std::function<PastWork(const Progress&)> read)
{
    enqueue([this, path, format, read = std::move(read)] {
        const auto readWithView = [read](const Progress& progress) {
            PastWork work = read(progress);
            Model present = work.start;
            for (const PastWork::Entry& entry : std::span(work.gestures).first(work.index))
                present = withOutcomes(std::move(present), entry.outcomes);
            return std::pair(std::move(work), signatureViewOf(present));
        };
        const auto done = [this, path, format](std::pair<PastWork, ViewPtr> result) {
            PastWork& work = result.first;
            Q_EMIT aboutToOpen();
            m_path = work.path.value_or(path);
            m_format = format.value_or(work.start.origin.format);
            takeOver(std::move(work), std::move(result.second));
            Q_EMIT opened();
            Q_EMIT changed();
            startNext();
        };
        m_job.run("Opening " + fileLabel(path), readWithView, done, std::bind_front(&Document::fail, this));
    });
}

void Document::takeOver(PastWork work, ViewPtr view)
{
    disconnect(&m_history, &QUndoStack::indexChanged, this, &Document::publish);
    m_history.clear();
    m_model = std::move(work.start);
    m_opened = std::make_shared<const Model>(m_model);
    m_view = {work.index, std::move(view)};
    m_otherView = {-1, nullptr};
    m_stamp = work.stamp;
    m_hasSecuredStart = false;
    for (PastWork::Entry& entry : work.gestures)
        m_history.push(new Command(m_model, std::move(entry.outcomes), entry.forced));
    if (work.savedIndex >= 0) {
        m_history.setIndex(work.savedIndex);
        m_history.setClean();
    } else {
        m_history.resetClean();
    }
    m_history.setIndex(work.index);
    m_snapshot = work.index == 0 ? m_opened : std::make_shared<const Model>(m_model);
    connect(&m_history, &QUndoStack::indexChanged, this, &Document::publish);
}

void Document::apply(Gesture gesture)
{
    if (!gesture.steps.empty())
        enqueue([this, gesture = std::move(gesture)] { runGesture(gesture); });
}

void Document::runGesture(const Gesture& gesture)
{
    const auto work = [model = m_snapshot, gesture](const Progress& progress) {
        const StepOptions options{gesture.options.function, gesture.options.force, false};
        std::vector<StepOutcome> outcomes = gesture.tried && gesture.tried->model == model
                                                ? gesture.tried->outcomes
                                                : runSteps(allSteps(), *model, gesture.steps, options, progress);
        ViewPtr view = signatureViewOf(withOutcomes(*model, outcomes));
        return std::pair(std::move(outcomes), std::move(view));
    };
    const auto done = [this, model = m_snapshot, gesture](std::pair<std::vector<StepOutcome>, ViewPtr> result) {
        // An undo came in between, so the patches no longer fit.
        if (model != m_snapshot) {
            runGesture(gesture);
            return;
        }
        auto* command = new Command(m_model, std::move(result.first), gesture.options.force);
        m_otherView = {m_history.index() + 1, std::move(result.second)};
        m_isPushing = true;
        m_history.push(command);
        m_isPushing = false;
        Q_EMIT applied(command->outcomes());
        secureStartOnce();
        startNext();
    };
    m_job.run("Applying " + labelText(gesture.steps[0].words.empty() ? "" : gesture.steps[0].words[0]), work, done,
              std::bind_front(&Document::fail, this));
}

void Document::secureStartOnce()
{
    if (std::exchange(m_hasSecuredStart, true))
        return;
    const auto work = [secure = secureStart()](const Progress& progress) {
        secure(progress);
        return true;
    };
    m_securing.run({}, work, [](bool /*isSecured*/) {});
}

void Document::save(SavePlan plan, ModelPtr planned, bool adopt)
{
    enqueue([this, plan = std::make_shared<const SavePlan>(std::move(plan)), model = std::move(planned), adopt] {
        const std::string& path = plan->saving().path;
        const auto work = [plan, path, secure = adopt ? secureStart() : Task()](const Progress& progress) {
            if (secure)
                secure(progress);
            plan->write(Consent::Forced, progress);
            return FileStamp::of(path);
        };
        const auto done = [this, model, plan, path, adopt](const FileStamp& stamp) {
            if (adopt) {
                m_path = path;
                m_format = plan->saving().format;
                m_stamp = stamp;
                if (model == m_snapshot)
                    m_history.setClean();
                else
                    m_history.resetClean();
            }
            Q_EMIT saved(plan->saving(), adopt);
            startNext();
        };
        // A save that is cancelled at its very end would have replaced the file without the window knowing.
        m_job.cancellable = false;
        m_job.run("Saving " + fileLabel(path), work, done, std::bind_front(&Document::fail, this));
    });
}

void Document::keepVersion()
{
    m_history.resetClean();
    enqueue([this] {
        const auto work = [secure = secureStart()](const Progress& progress) {
            secure(progress);
            return true;
        };
        const auto done = [this](bool /*isSecured*/) {
            Q_EMIT versionKept();
            startNext();
        };
        m_job.run("Keeping this version", work, done, std::bind_front(&Document::fail, this));
    });
}

void Document::afterwards(std::function<void()> action)
{
    enqueue(std::move(action));
}

void Document::enqueue(std::function<void()> task)
{
    m_waiting.push_back(std::move(task));
    startNext();
}

void Document::startNext()
{
    while (!m_job.isBusy() && !m_waiting.empty()) {
        const std::function<void()> task = std::move(m_waiting.front());
        m_waiting.pop_front();
        m_job.cancellable = true;
        task();
    }
}

void Document::fail(const Diagnostic& failure)
{
    m_waiting.clear();
    Q_EMIT failed(failure);
}

void Document::publish()
{
    // Views may still look at the former snapshot as they follow.
    const ModelPtr before = std::exchange(m_snapshot, std::make_shared<const Model>(m_model));
    std::swap(m_view, m_otherView);
    if (m_view.first != m_history.index())
        m_view = {m_history.index(), signatureViewOf(m_model)};
    Q_EMIT changed();
}

const Gesture& Document::gesture(int index) const
{
    return static_cast<const Command*>(m_history.command(index))->gesture();
}

const QString& Document::sentence(int index) const
{
    return static_cast<const Command*>(m_history.command(index))->sentence();
}

std::vector<Step> Document::stepsDone() const
{
    std::vector<Step> steps;
    for (int index = 0; index < m_history.index(); ++index)
        std::ranges::copy(gesture(index).steps, std::back_inserter(steps));
    return steps;
}

QString modelLocation(const std::string& path)
{
    return namesSavedModelFile(path) ? QFileInfo(toQt(path)).absolutePath() : toQt(path);
}

QString fileLabel(const std::string& path)
{
    return labelText(QDir(modelLocation(path)).dirName().toStdString());
}
} // namespace graft
