#include "ui/document/run_state.h"

#include "model/base/text.h"
#include "model/run/verify.h"
#include "ui/document/descriptions.h"

#include <QFileInfo>

#include <ranges>

namespace graft {
namespace {
FeedOptions feedsFor(const Model& model, const std::string& signature, const std::map<std::string, std::string>& given,
                     const std::string& samples = {})
{
    constexpr std::string_view random = "random";
    FeedOptions options;
    options.samples = samples;
    const std::vector<Input> inputs = inputsOf(model, signature);
    for (const Input& input : inputs) {
        const auto found = given.find(input.name);
        if (found == given.end() || found->second.empty())
            continue;
        const std::string_view text = found->second;
        if (text.starts_with(random) && trimmed(text.substr(random.size())).starts_with('['))
            options.shapes.emplace_back(input.name, parseShape(trimmed(text.substr(random.size()))));
        else if (input.dtype != tf::DT_STRING && !parseNumber<double>(text) && QFileInfo(toQt(text)).isFile())
            options.values.emplace_back(input.name, cat('@', text));
        else
            options.values.emplace_back(input.name, text);
    }
    // Values that are left from a run must not take the samples' place.
    const auto isOpen = [&](const Input& input) {
        return !input.hasDefault && std::ranges::count(std::views::keys(options.values), input.name) == 0;
    };
    if (!samples.empty() && std::ranges::none_of(inputs, isOpen))
        options.values.clear();
    return options;
}

/// The model is the first of the two, since only that one can run in TensorFlow.
Verdict compareWithConverted(RunTask& task, const Model& model, const SignatureView& view, const std::string& file,
                             CompareOptions options)
{
    options.host = {runtimeOfFile(file), file};
    options.all = false;
    std::swap(options.labels[0], options.labels[1]);
    Comparison comparison = compareModels(task, model, endsOfFile(task, options.host), options);
    comparison.firstDifference = comparison.firstDifferenceInFirst;
    comparison.tensors.clear();
    return {std::move(comparison), model, model, view};
}
} // namespace

RunState::RunState(JobBoard& jobs, Document& document) : m_document(document), m_runJob(jobs), m_verifyJob(jobs)
{
    connect(&document, &Document::opened, this, [this] {
        m_limits = {};
        m_alwaysVerifies = false;
        m_baseline = nullptr;
        m_retry = nullptr;
        m_convertedFile.clear();
        signature.clear();
        cancel();
    });
    connect(&document, &Document::changed, this, &RunState::followEdit);
    for (const Job* job : {&m_runJob, &m_verifyJob})
        connect(job, &Job::abandoned, this, &RunState::changed);
}

void RunState::setPython(PythonOptions options)
{
    if (options != m_runners->options())
        setRunners(std::make_shared<Runners>(std::move(options)));
}

void RunState::setRunners(std::shared_ptr<Runners> runners)
{
    if (runners == m_runners)
        return;
    cancel();
    m_runners = std::move(runners);
    m_numbers = nullptr;
    m_problem.reset();
    Q_EMIT pythonChanged();
    Q_EMIT changed();
}

void RunState::followEdit()
{
    m_numbers = nullptr;
    m_verdict = nullptr;
    m_problem.reset();
    // To cancel would end the child, which takes far longer to start than a job does to finish.
    if (m_alwaysVerifies && !isVerifying())
        compare({});
    Q_EMIT changed();
}

void RunState::cancel()
{
    m_runJob.cancel();
    m_verifyJob.cancel();
    Q_EMIT changed();
}

void RunState::retry()
{
    if (const std::function<void()> again = m_retry)
        again();
}

void RunState::begin(std::function<void()> again)
{
    m_retry = std::move(again);
    m_problem.reset();
    Q_EMIT changed();
}

void RunState::run(const std::function<void()>& then)
{
    using Result = std::variant<std::shared_ptr<const RunNumbers>, RunProblem>;
    const ModelPtr model = m_document.snapshot();
    const auto work = [model, view = m_document.view(), runners = m_runners, limits = m_limits, key = signature,
                       given = feeds](const Progress& progress) {
        return attempt([&] {
            const RunOptions options{feedsFor(*model, key, given), key, {}, true, true};
            RunTask task(*runners, limits, progress);
            return std::make_shared<const RunNumbers>(runModel(task, *model, options), *view);
        });
    };
    m_runJob.run("Running the model", work, [this, model, then](Result result) {
        const bool isCurrent = model == m_document.snapshot();
        if (!isCurrent)
            m_problem = RunProblem(Refusal("the model was edited while it ran, so the results were dropped"));
        else if (const RunProblem* problem = std::get_if<RunProblem>(&result))
            m_problem = *problem;
        else
            m_numbers = std::get<0>(result);
        Q_EMIT changed();
        if (m_numbers && then)
            then();
    });
    m_numbers = nullptr;
    begin([this, then] { run(then); });
}

void RunState::verify(const std::function<void()>& then)
{
    verifyAgainst(m_document.asOpened(), "the model as opened", then);
}

void RunState::verifyAgainst(ModelPtr baseline, QString name, const std::function<void()>& then)
{
    m_baseline = std::move(baseline);
    m_baselineName = std::move(name);
    m_convertedFile.clear();
    compare(then);
}

void RunState::verifyAgainstConverted(const std::string& path, const std::function<void()>& then)
{
    m_baseline = m_document.asOpened();
    m_baselineName = fileLabel(path);
    m_convertedFile = path;
    compare(then);
}

void RunState::compare(const std::function<void()>& then)
{
    using Result = std::variant<std::shared_ptr<const Verdict>, RunProblem>;
    const ModelPtr model = m_document.snapshot();
    const auto work = [model, view = m_document.view(), baseline = m_baseline, name = m_baselineName.toStdString(),
                       runners = m_runners, limits = m_limits, key = signature, given = feeds, all = comparesAllTensors,
                       folder = samples, lite = m_convertedFile](const Progress& progress) {
        return attempt([&] {
            const CompareOptions options{
                feedsFor(*model, key, given, folder), key, defaultTolerance, all, {name, "this model"}};
            RunTask task(*runners, limits, progress);
            return std::make_shared<const Verdict>(
                lite.empty() ? Verdict(compareModels(task, *baseline, *model, options), *baseline, *model, *view)
                             : compareWithConverted(task, *model, *view, lite, options));
        });
    };
    m_verifyJob.run("Verifying", work, [this, model, then](Result result) {
        if (model != m_document.snapshot()) {
            if (m_alwaysVerifies)
                compare({});
        } else if (const RunProblem* problem = std::get_if<RunProblem>(&result)) {
            m_problem = *problem;
        } else {
            m_verdict = std::get<0>(result);
        }
        Q_EMIT changed();
        if (m_verdict && then)
            then();
    });
    m_verdict = nullptr;
    begin([this, then] { compare(then); });
}

void RunState::setAlwaysVerifies(bool always)
{
    m_alwaysVerifies = always;
    if (always && !m_baseline)
        verify();
    else if (always && !m_verdict && !isVerifying())
        compare({});
    Q_EMIT changed();
}

std::function<QStringList(const SavePlan&, const Progress&)> RunState::checkForSaving() const
{
    if (!m_alwaysVerifies)
        return [](const SavePlan&, const Progress&) { return QStringList(); };
    return
        [baseline = m_baseline, name = m_convertedFile.empty() ? m_baselineName.toStdString() : "the model as opened",
         runners = m_runners, limits = m_limits, key = signature, given = feeds,
         folder = samples](const SavePlan& plan, const Progress& progress) {
            const auto result = attempt([&] {
                const CompareOptions options{
                    feedsFor(plan.snapshot(), key, given, folder), key, defaultTolerance, false, {name, "this model"}};
                RunTask task(*runners, limits, progress);
                return verifySaving(task, *baseline, plan, options);
            });
            const RunProblem* problem = std::get_if<RunProblem>(&result);
            return problem ? QStringList{"It did not pass verification. " + problem->message} : QStringList();
        };
}

FeedOptions RunState::feedsOf(const Model& model) const
{
    return feedsFor(model, {}, feeds, samples);
}

QString RunState::verdictText() const
{
    return m_verdict ? m_verdict->text : "Not verified";
}

std::function<ValuePtr(const Progress&)> RunState::reader(HeldValue value) const
{
    return [runners = m_runners, value = std::move(value)](const Progress& progress) {
        RunTask task(*runners, {}, progress);
        return fetchValue(task, value);
    };
}
} // namespace graft
