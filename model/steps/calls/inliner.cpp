#include "model/steps/calls/inliner.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/call_effects.h"
#include "model/graph/calls.h"
#include "model/proto/limits.h"
#include "model/state/object_graph.h"
#include "model/walk/walk.h"

namespace graft {
/// What inlining needs to know of each function, with all that it calls.
class Inliner::FunctionFacts {
public:
    explicit FunctionFacts(const Model& model) : effects(model), m_model(model) { measure(); }

    CallEffects effects;

    /// How many ops it has with every call inlined, up to just past the limit. Empty if that would never end.
    std::optional<std::int64_t> inlinedSize(const std::string& function) const
    {
        const auto found = m_sizes.find(function);
        return found == m_sizes.end() ? std::nullopt : std::optional(found->second);
    }

private:
    /// Callees before callers. Whatever is left over is recursive, or calls what is.
    void measure()
    {
        std::map<std::string, std::int64_t> sizes;
        std::map<std::string, int> waiting;
        std::vector<std::string> ready;
        for (const FunctionPtr& function : m_model.library.functions()) {
            const std::vector<OpId> nodes = function->body.nodes();
            if (!sizes.emplace(function->name(), std::ssize(nodes)).second)
                continue;
            waiting[function->name()] = static_cast<int>(std::ranges::count_if(
                nodes, [&](OpId id) { return plainCallee(m_model, function->body.op(id)) != nullptr; }));
            if (waiting[function->name()] == 0)
                ready.push_back(function->name());
        }
        while (!ready.empty()) {
            const std::string name = std::move(ready.back());
            ready.pop_back();
            const std::int64_t size = m_sizes[name] = std::min(sizes[name], maxOps + 1);
            for (const Caller& caller : callersOf(m_model, name)) {
                const Graph& graph = m_model.graph(caller.function);
                if (caller.function.empty() || !graph.contains(caller.op) ||
                    plainCallee(m_model, graph.op(caller.op)) != m_model.library.find(name))
                    continue;
                sizes[caller.function] += size;
                if (--waiting[caller.function] == 0)
                    ready.push_back(caller.function);
            }
        }
    }

    const Model& m_model;

    std::map<std::string, std::int64_t> m_sizes;
};

/// The ops behind control flow, and those behind a write. It keeps up with a graph that grows.
class Inliner::Upstream {
public:
    /// Takes in the ops that were added since the last call.
    void update(const Graph& graph, FunctionFacts& facts)
    {
        spread(graph, m_routed, [](const Op& op) { return isSwitch(op) || isEnter(op); });
        spread(graph, m_afterWrites, [&](const Op& op) { return facts.effects.hasEffect(op); });
        m_firstUnseen = graph.idLimit();
    }

    [[nodiscard]] bool isRouted(OpId id) const { return m_routed.contains(id); }

    [[nodiscard]] bool isAfterWrite(OpId id) const { return m_afterWrites.contains(id); }

private:
    void spread(const Graph& graph, OpSet& behind, const std::function<bool(const Op&)>& isSource) const
    {
        const auto isBehind = [&](Tensor input) { return behind.contains(input.op); };
        std::vector<OpId> seeds;
        for (OpId id = m_firstUnseen; id < graph.idLimit(); ++id)
            if (graph.contains(id) && (isSource(graph.op(id)) || std::ranges::any_of(graph.op(id).inputs, isBehind)))
                seeds.push_back(id);
        const WalkLimits limits{.control = true, .admits = [&](OpId id) { return !behind.contains(id); }};
        for (const OpId id : walkForward(graph, seeds, limits).ids())
            behind.insert(id);
    }

    OpSet m_routed;
    OpSet m_afterWrites;
    OpId m_firstUnseen = 0;
};

Inliner::Inliner(PatchBuilder& patch)
    : m_patch(patch)
    , m_compiled(patch.original())
    , m_facts(std::make_unique<FunctionFacts>(patch.original()))
    , m_upstream(std::make_unique<Upstream>())
{
    patch.keepShapes();
}

Inliner::~Inliner() = default;

std::optional<std::string> Inliner::obstacleTo(OpId call)
{
    const Op& op = m_patch.graph().op(call);
    const Function* callee = plainCallee(m_patch.original(), op);
    if (!callee)
        return cat("it is ", withArticle(op.type), ", and only a plain call of a function can be inlined");
    const std::optional<std::string> obstacle = obstacleToInlining(op, *callee, m_patch.function().empty());
    return obstacle ? obstacle : m_compiled.reasonToKeep(op, *callee);
}

std::optional<std::int64_t> Inliner::inlinedSize(const std::string& function) const
{
    return m_facts->inlinedSize(function);
}

std::vector<OpId> Inliner::inlineCalls(const std::vector<OpId>& calls, CopyNames names)
{
    const Graph& graph = m_patch.graph();
    m_upstream->update(graph, *m_facts);
    std::vector<OpId> copies;
    for (const OpId call : calls) {
        m_patch.progress().throwIfCancelled();
        if (const std::optional<std::string> obstacle = obstacleTo(call))
            throw Refusal(cat(graph.op(call).name, " cannot be inlined: ", *obstacle));
        const bool writes = m_facts->effects.hasEffect(graph.op(call));
        const auto ordersEffects = [&](Tensor input) {
            return m_upstream->isAfterWrite(input.op) || (writes && !graph.op(input.op).inputs.empty());
        };
        const Function& callee = *plainCallee(m_patch.original(), graph.op(call));
        std::ranges::copy(expandCall(m_patch, call, callee, {m_upstream->isRouted(call), ordersEffects}, names),
                          std::back_inserter(copies));
    }
    m_patch.commit();
    return copies;
}

void Inliner::removeInlinedFunctions()
{
    const Model& model = m_patch.model();
    std::set<std::string> unused = reachOf(m_patch.original(), m_patch.original().graph(m_patch.function())).functions;
    std::vector<std::string> roots{"", m_patch.function()};
    std::ranges::copy(objectGraphFunctions(model), std::back_inserter(roots));
    for (const FunctionPtr& function : model.library.functions())
        if (!unused.contains(function->name()))
            roots.push_back(function->name());
    for (const tf::GradientDef& gradient : model.graphHeader->library().gradient())
        roots.push_back(gradient.gradient_func());
    for (const std::string& name : functionsReachedFrom(model, std::move(roots)))
        unused.erase(name);
    m_patch.removeFunctionsIf([&](const Function& function) { return unused.contains(function.name()); });
}
} // namespace graft
