#include "model/steps/simplify/sweep.h"

#include "model/steps/simplify/affine.h"
#include "model/steps/simplify/algebra.h"
#include "model/steps/simplify/batch_norms.h"
#include "model/steps/simplify/controls.h"
#include "model/steps/simplify/duplicates.h"
#include "model/steps/simplify/fold_constants.h"
#include "model/steps/simplify/identities.h"

#include <ranges>

namespace graft {
namespace {
/// By how many bytes one fold may make the file larger: little, but more in a large model, where a table of anchors
/// may stand for hundreds of ops.
std::int64_t slackFor(const Graph& graph)
{
    constexpr std::int64_t least = 16 << 10;
    constexpr std::int64_t most = 256 << 10;
    std::int64_t bytes = 0;
    for (const OpId id : graph.nodes())
        if (isConst(graph.op(id)))
            bytes += std::ssize(graph.op(id).attr("value").tensor().tensor_content());
    return std::clamp(bytes / 32, least, most);
}

class Sweep {
public:
    Sweep(WorkGraph& graph, const SimplifyOptions& options, PassTally& tally, std::int64_t slack)
        : m_graph(graph)
        , m_options(options)
        , m_tally(tally)
        , m_slack(slack)
        , m_algebra(graph)
        , m_duplicates(graph)
    {
    }

    void visit(OpId id, Direction direction)
    {
        // Inlining and resolving branches leave ops that nothing needs.
        const int before = m_graph.growth();
        m_graph.release(id);
        m_tally[static_cast<std::size_t>(Pass::Dead)] += before - m_graph.growth();
        while (m_graph.contains(id)) {
            m_graph.judge(id);
            if (!m_graph.isOpen(id) || (!tidy(id, direction) && (direction == Direction::Backward || !compute(id))))
                return;
        }
    }

private:
    template <typename Action>
    bool apply(Pass pass, const Action& action)
    {
        const int before = m_graph.growth();
        if (!m_options.has(pass) || !action())
            return false;
        m_tally[static_cast<std::size_t>(pass)] += before - m_graph.growth();
        return true;
    }

    bool tidy(OpId id, Direction direction)
    {
        return apply(Pass::Controls, [&] { return dropIdleWaits(m_graph, id); }) ||
               apply(Pass::Identities, [&] { return bypassIdentity(m_graph, id, direction); }) ||
               apply(Pass::Controls, [&] { return dissolveAwaited(m_graph, id, direction); });
    }

    bool compute(OpId id)
    {
        if (m_options.keepsPackedWeights && unpacksWeights(m_graph, id))
            return false;
        return apply(Pass::Constants, [&] { return foldConstants(m_graph, id, m_slack); }) ||
               apply(Pass::Shapes, [&] { return foldShapes(m_graph, id); }) ||
               apply(Pass::Algebra, [&] { return m_algebra.apply(id); }) ||
               apply(Pass::BatchNorms, [&] { return foldScale(m_graph, id) || mergeShifts(m_graph, id); }) ||
               apply(Pass::Duplicates, [&] { return m_duplicates.merge(id); });
    }

    WorkGraph& m_graph;
    const SimplifyOptions& m_options;
    PassTally& m_tally;
    std::int64_t m_slack;
    Algebra m_algebra;
    DuplicateFinder m_duplicates;
};
} // namespace

bool sweep(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts,
           const SimplifyOptions& options, PassTally& tally)
{
    const std::vector<OpId> order = topologicalOrder(patch.graph());
    WorkGraph graph(patch, protection, std::move(facts));
    Sweep passes(graph, options, tally, slackFor(patch.graph()));
    for (const OpId id : order) {
        patch.progress().throwIfCancelled();
        passes.visit(id, Direction::Forward);
    }
    for (const OpId id : std::views::reverse(order))
        passes.visit(id, Direction::Backward);
    return graph.commit();
}
} // namespace graft
