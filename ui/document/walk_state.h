#pragma once
#include "model/walk/across_calls.h"
#include "model/walk/walk.h"
#include "ui/document/focus.h"

namespace graft {
/// What a walk, or a path, takes in of the graph in focus.
struct WalkResult {
    /// Null if there is no walk.
    std::shared_ptr<const OpSet> ops;
    /// In file order; for a path, in its order. The cards of outputs are left out.
    std::vector<OpId> listed = {};
    Boundary boundary = {};
    /// How many other graphs it reaches through calls.
    int otherGraphs = 0;
    QString error = {};
    /// Where the ops are the matches of a pattern: the last op of each.
    std::vector<OpId> matchEnds = {};
};

/// The walk that the user has stated, and its result, which follows every change.
class WalkState : public QObject {
    Q_OBJECT

public:
    WalkState(JobBoard& jobs, Document& document, Focus& focus);

    /// In the graph in focus. Each graph keeps its own.
    [[nodiscard]] const WalkQuery& query() const;
    void setQuery(WalkQuery query);
    /// Each adds them, or takes them away if all are there already.
    void toggleSeeds(Direction direction, const std::vector<OpOrTensor>& seeds);
    void toggleStops(const std::vector<Tensor>& stops);
    /// Keeps the options.
    void clear();

    [[nodiscard]] bool goesThroughCalls() const { return m_throughCalls; }

    void setThroughCalls(bool through);

    /// Highlights these ops in place of the walk, until the query or the graph changes. Empty ends that.
    void spotlight(QString title, std::vector<OpId> ops, std::vector<OpId> matchEnds = {});

    [[nodiscard]] const QString& spotlightTitle() const { return m_spotlightTitle; }

    [[nodiscard]] const WalkResult& result() const { return m_spotlight.ops ? m_spotlight : m_result; }

    /// The walk itself, also under a spotlight. Null if there is none.
    [[nodiscard]] const std::shared_ptr<const OpSet>& walked() const { return m_result.ops; }

Q_SIGNALS:
    void queryChanged();
    void resultChanged();

private:
    void followGraph();
    void recompute();

    Focus& m_focus;
    std::map<std::string, WalkQuery> m_queries;
    /// The graph whose query was changed last, from which a walk through calls starts.
    std::string m_start;
    std::string m_resultFunction;
    bool m_throughCalls = false;
    WalkResult m_result;
    WalkResult m_spotlight;
    QString m_spotlightTitle;
    Job m_job;
};
} // namespace graft
