#pragma once
#include "ui/document/document.h"
#include "ui/document/run_numbers.h"
#include "ui/document/run_problem.h"

namespace graft {
/// Runs and verifies the present model in the window's Python, which starts only when asked. No result outlasts an
/// edit.
class RunState : public QObject {
    Q_OBJECT

public:
    RunState(JobBoard& jobs, Document& document);

    [[nodiscard]] const std::shared_ptr<Runners>& runners() const { return m_runners; }

    /// Ends the one before, and with it the values of the last run.
    void setPython(PythonOptions options);
    /// For runners that other windows use too.
    void setRunners(std::shared_ptr<Runners> runners);

    /// Trust lasts until another model is opened, and covers no file that is joined or compared later.
    [[nodiscard]] TaskLimits limits() const { return m_limits; }

    void trust(const Sources& files) { m_limits.trusted.insert(m_limits.trusted.end(), files.begin(), files.end()); }

    /// By input. Each is as `--feed` takes it, or `random SHAPE`. Those that the model no longer has are ignored.
    std::map<std::string, std::string> feeds;
    /// A folder of real inputs to verify on, or empty.
    std::string samples;
    /// Those as a comparison takes them.
    [[nodiscard]] FeedOptions feedsOf(const Model& model) const;
    /// Empty for the default one.
    std::string signature;
    /// Whether verifying compares every tensor, even if the outputs are equal.
    bool comparesAllTensors = false;

    /// `then` comes only if the run succeeds and the model is still the same.
    void run(const std::function<void()>& then = {});
    /// Against the model as opened.
    void verify(const std::function<void()>& then = {});
    void verifyAgainst(ModelPtr baseline, QString name, const std::function<void()>& then = {});

    /// Against a `.tflite` or an `.onnx` file, which runs in its own runtime.
    void verifyAgainstConverted(const std::string& path, const std::function<void()>& then);

    /// Against the same as last time.
    void verifyAgain() { compare({}); }

    /// Does again what met the problem.
    void retry();
    void cancel();

    [[nodiscard]] bool isRunning() const { return m_runJob.isBusy(); }

    [[nodiscard]] bool isVerifying() const { return m_verifyJob.isBusy(); }

    /// Verifies after each edit, and before each save.
    [[nodiscard]] bool alwaysVerifies() const { return m_alwaysVerifies; }

    void setAlwaysVerifies(bool always);
    /// For a background job: what speaks against writing a plan of the present model, if the switch is on.
    [[nodiscard]] std::function<QStringList(const SavePlan&, const Progress&)> checkForSaving() const;

    /// These are of the present model, or null.
    [[nodiscard]] const std::shared_ptr<const RunNumbers>& numbers() const { return m_numbers; }

    [[nodiscard]] const std::shared_ptr<const Verdict>& verdict() const { return m_verdict; }

    [[nodiscard]] const std::optional<RunProblem>& problem() const { return m_problem; }

    /// For the status bar.
    [[nodiscard]] QString verdictText() const;

    /// What the verdict compares with.
    [[nodiscard]] const QString& baselineName() const { return m_baselineName; }

    /// For a background job: brings a value of the last run over.
    [[nodiscard]] std::function<ValuePtr(const Progress&)> reader(HeldValue value) const;

Q_SIGNALS:
    /// Any of the above.
    void changed();
    void pythonChanged();

private:
    void followEdit();
    void compare(const std::function<void()>& then);
    void begin(std::function<void()> again);

    Document& m_document;
    std::shared_ptr<Runners> m_runners = std::make_shared<Runners>();
    TaskLimits m_limits;
    bool m_alwaysVerifies = false;
    ModelPtr m_baseline;
    QString m_baselineName;
    /// If it is not empty, verifying compares with this file, and only saving with the baseline.
    std::string m_convertedFile;
    std::shared_ptr<const RunNumbers> m_numbers;
    std::shared_ptr<const Verdict> m_verdict;
    std::optional<RunProblem> m_problem;
    std::function<void()> m_retry;
    Job m_runJob;
    Job m_verifyJob;
};
} // namespace graft
