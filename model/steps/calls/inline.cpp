#include "model/steps/calls/inline.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/limits.h"
#include "model/state/object_graph.h"
#include "model/state/serving.h"
#include "model/steps/calls/call_expansion.h"
#include "model/steps/calls/compiled_calls.h"
#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
/// What inlining needs to know of each function, with all that it calls.
class FunctionFacts {
public:
    explicit FunctionFacts(const Model& model) : m_model(model)
    {
        std::map<std::string, std::vector<Caller>> callers = callersByFunction(model);
        findWriters(callers);
        measure(callers);
    }

    /// Whether running it may change what other ops read.
    bool writes(const Op& op) const
    {
        const std::vector<Callee> callees = calleesOf(m_model, op);
        if (!callees.empty())
            return std::ranges::any_of(callees, [&](const Callee& c) { return m_writers.contains(c.function); });
        const bool onlyReads = op.inputs.empty() || op.has(Trait::ReadsVariable) || op.has(Trait::ReadsTable);
        return op.has(Trait::WritesVariable) ||
               (!onlyReads && op.kind == OpKind::Node && (!op.definition || op.definition->is_stateful()));
    }

    /// How many ops it has with every call inlined, up to just past the limit. Empty if that would never end.
    std::optional<std::int64_t> inlinedSize(const std::string& function) const
    {
        const auto found = m_sizes.find(function);
        return found == m_sizes.end() ? std::nullopt : std::optional(found->second);
    }

private:
    void findWriters(std::map<std::string, std::vector<Caller>>& callers)
    {
        std::vector<std::string> pending;
        for (const FunctionPtr& function : m_model.library.functions())
            if (std::ranges::any_of(function->body.nodes(), [&](OpId id) { return writes(function->body.op(id)); }))
                pending.push_back(function->name());
        while (!pending.empty()) {
            const std::string name = std::move(pending.back());
            pending.pop_back();
            if (m_writers.insert(name).second)
                for (const Caller& caller : callers[name])
                    pending.push_back(caller.function);
        }
    }

    /// Callees before callers. Whatever is left over is recursive, or calls what is.
    void measure(std::map<std::string, std::vector<Caller>>& callers)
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
            for (const Caller& caller : callers[name]) {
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
    std::set<std::string> m_writers;
    std::map<std::string, std::int64_t> m_sizes;
};

/// The ops behind control flow, and those behind a write. It keeps up with a graph that grows.
class Surroundings {
public:
    /// Takes in the ops that were added since the last call.
    void update(const Graph& graph, const FunctionFacts& facts)
    {
        spread(graph, m_routed, [](const Op& op) { return isSwitch(op) || isEnter(op); });
        spread(graph, m_afterWrites, [&](const Op& op) { return facts.writes(op); });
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

/// Inlines the calls, and returns those that their bodies brought in.
std::vector<OpId> inlineRound(PatchBuilder& patch, const std::vector<OpId>& calls, const FunctionFacts& facts,
                              Surroundings& surroundings)
{
    const Graph& graph = patch.graph();
    surroundings.update(graph, facts);
    std::vector<OpId> nested;
    for (const OpId call : calls) {
        patch.progress().throwIfCancelled();
        const bool writes = facts.writes(graph.op(call));
        const auto ordersEffects = [&](Tensor input) {
            return surroundings.isAfterWrite(input.op) || (writes && !graph.op(input.op).inputs.empty());
        };
        const Function& callee = *plainCallee(patch.original(), graph.op(call));
        for (const OpId copy : expandCall(patch, call, callee, {surroundings.isRouted(call), ordersEffects}))
            if (plainCallee(patch.original(), patch.op(copy)))
                nested.push_back(copy);
    }
    patch.commit();
    return nested;
}

/// Removes the functions whose last caller has been inlined. Those that nothing called before stay.
void removeInlinedFunctions(PatchBuilder& patch)
{
    const Model& model = patch.model();
    std::set<std::string> unused = reachOf(patch.original(), patch.original().graph(patch.function())).functions;
    std::vector<std::string> roots{"", patch.function()};
    std::ranges::copy(objectGraphFunctions(model), std::back_inserter(roots));
    for (const FunctionPtr& function : model.library.functions())
        if (!unused.contains(function->name()))
            roots.push_back(function->name());
    for (const tf::GradientDef& gradient : model.graphHeader->library().gradient())
        roots.push_back(gradient.gradient_func());
    for (const std::string& name : functionsReachedFrom(model, std::move(roots)))
        unused.erase(name);
    patch.removeFunctionsIf([&](const Function& function) { return unused.contains(function.name()); });
}

void inlineNamedCalls(PatchBuilder& patch, const Words& names, const FunctionFacts& facts)
{
    CompiledCalls compiled(patch.original());
    const std::vector<OpId> calls = OpSet(resolveOps(patch.graph(), names)).ids();
    for (const OpId id : calls) {
        const Op& op = patch.graph().op(id);
        const Function* callee = plainCallee(patch.original(), op);
        if (!callee)
            throw Refusal(cat(op.name, " is a ", op.type, ", which is no plain call of a function in the library"));
        if (const auto obstacle = obstacleToInlining(op, *callee, patch.function().empty()))
            throw Refusal(cat(op.name, " cannot be inlined: ", *obstacle));
        if (const auto reason = compiled.reasonToKeep(op, *callee))
            throw Refusal(cat(op.name, " cannot be inlined: ", *reason));
    }
    Surroundings surroundings;
    inlineRound(patch, calls, facts, surroundings);
}

void inlineAllCalls(PatchBuilder& patch, const FunctionFacts& facts)
{
    const Graph& graph = patch.graph();
    std::vector<OpId> calls = graph.nodes();
    std::vector<std::string> skipped;
    CompiledCalls compiled(patch.original());
    const auto stays = [&](OpId id) {
        const Function* callee = plainCallee(patch.original(), graph.op(id));
        if (!callee)
            return true;
        auto obstacle = facts.inlinedSize(callee->name())
                            ? obstacleToInlining(graph.op(id), *callee, patch.function().empty())
                            : cat(callee->name(), " leads into a recursion");
        if (!obstacle)
            obstacle = compiled.reasonToKeep(graph.op(id), *callee);
        if (obstacle)
            skipped.push_back(cat(graph.op(id).name, " (", *obstacle, ')'));
        return obstacle.has_value();
    };
    std::erase_if(calls, stays);
    std::int64_t size = graph.idLimit();
    for (const OpId id : calls)
        size += *facts.inlinedSize(plainCallee(patch.original(), graph.op(id))->name());
    if (size > maxOps)
        throw Refusal(cat("that would make more than ", counted(maxOps, "op"), " (name the calls to inline)"));
    if (calls.empty() && skipped.empty())
        patch.warn("there is no call to inline");
    for (Surroundings surroundings; !calls.empty();) {
        calls = inlineRound(patch, calls, facts, surroundings);
        std::erase_if(calls, stays);
    }
    if (!skipped.empty())
        patch.warn(cat("left ", counted(std::ssize(skipped), "call"), " in place: ", listSome(skipped, 3)));
}

void inlineCalls(PatchBuilder& patch, const StepInput& input)
{
    const FunctionFacts facts(patch.original());
    patch.keepShapes();
    if (input.has("OP"))
        inlineNamedCalls(patch, input.all("OP"), facts);
    else
        inlineAllCalls(patch, facts);
    removeInlinedFunctions(patch);
}
} // namespace

StepKind inlineStep()
{
    return {{"inline",
             "Replaces function calls by their bodies. Each call's outputs keep their names.",
             "inline StatefulPartitionedCall",
             {{"OP", Arity::Any, "A call. Default: all that can be, and the calls in those.", {}, Takes::Op}}},
            inlineCalls};
}
} // namespace graft
