#pragma once
#include "model/diff/diff.h"
#include "model/graph/problem.h"
#include "model/shapes/costs.h"
#include "model/targets/target.h"
#include "ui/document/focus.h"

namespace graft {
/// What is worked out in the background after each change. Until new results come the old ones stay, so they may name
/// ops that are gone.
class Analysis : public QObject {
    Q_OBJECT

public:
    Analysis(JobBoard& jobs, Document& document, Focus& focus);

    /// Of the graph in focus. Never null.
    [[nodiscard]] const std::shared_ptr<const Shapes>& shapes() const { return m_shapes; }

    /// Of the graph in focus, by op id. Never null.
    [[nodiscard]] const std::shared_ptr<const std::vector<Cost>>& costs() const { return m_costs; }

    /// Of the whole model, errors first.
    [[nodiscard]] const Problems& problems() const { return m_problems; }

    /// False until the first check of the file that was opened has ended.
    [[nodiscard]] bool isChecked() const { return m_isChecked; }

    [[nodiscard]] int errorCount() const;
    /// Runs once the problems are those of the present model.
    void whenChecked(std::function<void()> action);
    /// From now on, also reports what the runtime with this op list would refuse. Null ends that.
    void checkAgainst(std::shared_ptr<const tf::OpList> runtime, QString name);

    /// The same for a target, in place of an op list.
    void checkFor(const Target* target);

    [[nodiscard]] const Target* target() const { return m_target; }

    [[nodiscard]] const QString& runtimeName() const { return m_runtimeName; }

    /// From now on, tells what turns the baseline into the present model. Null ends that.
    void compareWith(ModelPtr baseline, QString name);

    [[nodiscard]] const ModelDiff& changes() const { return m_changes; }

    /// The model that has the ops which `changes` names as they were before.
    [[nodiscard]] const Model& changedModel() const { return *m_changedModel; }

    [[nodiscard]] const ModelPtr& baseline() const { return m_baseline; }

    [[nodiscard]] const QString& baselineName() const { return m_baselineName; }

Q_SIGNALS:
    void shapesChanged();
    void problemsChanged();
    void changesChanged();

private:
    void inferShapes();
    void check();
    void compare();

    Focus& m_focus;
    std::optional<std::string> m_shapedFunction;
    std::shared_ptr<const Shapes> m_shapes = std::make_shared<const Shapes>();
    std::shared_ptr<const std::vector<Cost>> m_costs = std::make_shared<const std::vector<Cost>>();
    Problems m_problems;
    bool m_isChecked = false;
    std::vector<std::function<void()>> m_afterCheck;
    std::shared_ptr<const tf::OpList> m_runtime;
    QString m_runtimeName;
    const Target* m_target = nullptr;
    ModelPtr m_baseline;
    QString m_baselineName;
    ModelDiff m_changes;
    ModelPtr m_changedModel;
    Job m_shapeJob;
    Job m_checkJob;
    Job m_diffJob;
};
} // namespace graft
