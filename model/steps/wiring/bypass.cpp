#include "model/steps/wiring/bypass.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/rewriter.h"
#include "model/graph/branches.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"
#include "model/proto/containers.pb.h"
#include "model/steps/expressions/block.h"
#include "model/steps/operands.h"

#include <algorithm>

// Each bypassed op becomes a detour: the tensor that stands for it, and the ops that it waited for. Ops are taken
// producers first, so a detour through other bypassed ops is already resolved when it is needed. Then every remaining
// consumer is rewired once.

namespace graft {
namespace {
/// What stands for a bypassed op.
struct Detour {
    /// By port. The first serves any further port.
    std::vector<Tensor> sources;
    /// What the op waited for, and its consumers must now.
    std::set<OpId> waits;

    [[nodiscard]] Tensor source(int port) const { return sources[port < std::ssize(sources) ? port : 0]; }
};

class Bypasser {
public:
    explicit Bypasser(PatchBuilder& patch) : m_patch(patch), m_graph(patch.graph()) {}

    /// Producers come first. Returns why the op has to stay, or else takes it out and returns nothing.
    std::string take(OpId id)
    {
        const Op& op = m_graph.op(id);
        if (isMerge(op) && !op.controlInputs().empty() && !m_graph.uses(id).empty())
            return "its consumers would take over its control inputs, and then not run if one lay on a dead branch";
        Detour detour;
        std::vector<OpId> passed;
        for (const Tensor input : op.inputs)
            if (input.isControl() || detour.sources.empty() || op.type == "IdentityN")
                follow(input, detour.sources, detour.waits, passed);
        const bool waits = !detour.waits.empty() || !passed.empty();
        for (const Use& use : m_graph.uses(id))
            if (std::string reason = obstacle(detour, waits, use); !reason.empty())
                return reason;
        inheritWaits(detour.waits, passed);
        if (isSwitch(op) || isMerge(op))
            m_patch.warn(
                cat(op.name, " chose between the branches of a cond, and nothing does now (pin resolves one)"));
        m_detours.emplace(id, std::move(detour));
        return {};
    }

    void rewire()
    {
        OpSet consumers;
        for (const auto& [id, detour] : m_detours) {
            m_patch.remove(id);
            for (int port = 0; port < std::ssize(detour.sources); ++port)
                m_patch.forwardReferences({id, port}, detour.sources[port]);
            for (const Use& use : m_graph.uses(id))
                if (!m_detours.contains(use.op) && !isControlResult(m_graph.op(use.op)))
                    consumers.insert(use.op);
        }
        for (const OpId id : consumers.ids()) {
            std::vector<Tensor> inputs;
            std::set<OpId> waits;
            std::vector<OpId> passed;
            for (const Tensor input : m_graph.op(id).inputs) {
                if (m_detours.contains(input.op))
                    follow(input, inputs, waits, passed);
                else
                    inputs.push_back(input);
            }
            inheritWaits(waits, passed);
            for (const Tensor input : inputs)
                waits.erase(input.op);
            for (const OpId from : waits)
                inputs.push_back({from, controlPort});
            m_patch.edit(id).inputs = std::move(inputs);
        }
    }

private:
    /// Adds what an edge amounts to once the bypassed ops are gone. `passed` gets the bypassed op, if that waited.
    void follow(Tensor input, std::vector<Tensor>& data, std::set<OpId>& waits, std::vector<OpId>& passed) const
    {
        const auto found = m_detours.find(input.op);
        if (found == m_detours.end()) {
            if (input.isControl())
                waits.insert(input.op);
            else
                data.push_back(input);
            return;
        }
        const Detour& detour = found->second;
        if (!detour.waits.empty())
            passed.push_back(input.op);
        if (!input.isControl())
            data.push_back(detour.source(input.port));
        else
            for (const Tensor source : detour.sources)
                waits.insert(source.op);
    }

    /// A detour's only reader takes its set over, so that a long chain does not copy it at every link.
    void inheritWaits(std::set<OpId>& waits, const std::vector<OpId>& passed)
    {
        for (const OpId id : passed) {
            std::set<OpId>& theirs = m_detours.at(id).waits;
            const std::span<const Use> uses = m_graph.uses(id);
            if (uses.front().op == uses.back().op && theirs.size() > waits.size())
                waits.swap(theirs);
            waits.insert(theirs.begin(), theirs.end());
        }
    }

    [[nodiscard]] std::string obstacle(const Detour& detour, bool waits, const Use& use) const
    {
        const Op& consumer = m_graph.op(use.op);
        if (!use.isControl() && detour.sources.empty())
            return cat("it has no data input for ", consumer.name, " to read");
        const auto isBranch = [this](Tensor source) { return isSwitch(m_graph.op(source.op)); };
        // A control edge from a Switch fires on both branches.
        if (use.isControl() && std::ranges::any_of(detour.sources, isBranch))
            return cat("it is the pivot that ties ", consumer.name, " to one branch");
        const auto entersLoop = [&](Tensor source) {
            return startsLoopBody(m_graph, source, m_graph.op(source.op).dataInputs());
        };
        if (std::ranges::any_of(detour.sources, entersLoop))
            return "TensorFlow's optimisers get a loop wrong whose body reads a Switch without an Identity";
        // A Merge takes any live input, whether or not its control inputs are live.
        if (waits && !use.isControl() && isMerge(consumer))
            return cat("the Merge ", consumer.name, " cannot wait for its control inputs in its place");
        if (waits && consumer.kind == OpKind::Result)
            return cat("the result ", consumer.name, " cannot wait for its control inputs in its place");
        return {};
    }

    PatchBuilder& m_patch;
    const Graph& m_graph;
    std::map<OpId, Detour> m_detours;
};

/// The ops of those types, but for any whose name a caller may rely on.
OpSet unnamedOpsOfTypes(const PatchBuilder& patch, const Words& types)
{
    const Graph& graph = patch.graph();
    OpSet ops;
    for (const OpId id : graph.nodes())
        if (std::ranges::count(types, graph.op(id).type) > 0 && !graph.uses(id).empty())
            ops.insert(id);
    if (!patch.model().meta || !patch.function().empty())
        return ops;
    for (const auto& [key, signature] : patch.model().meta->signature_def()) {
        const Ends ends = signatureEnds(graph, signature);
        for (const auto* side : {&ends.inputs, &ends.outputs})
            for (const End& end : *side)
                ops.erase(end.tensor.op);
    }
    return ops;
}

/// The named ops must go, and the optional ones go if they can.
void bypassInGraph(PatchBuilder& patch, OpSet named, const OpSet& optional)
{
    const Graph& graph = patch.graph();

    Bypasser bypasser(patch);
    std::vector<OpId> kept;
    for (const OpId id : topologicalOrder(graph)) {
        if (!named.contains(id) && !optional.contains(id))
            continue;
        const std::string reason = bypasser.take(id);
        if (!reason.empty() && named.contains(id))
            throw Refusal(cat(opName(graph, id), " has to stay: ", reason));
        if (!reason.empty())
            kept.push_back(id);
        else if (graph.uses(id).empty() && graph.portCount(id) > 0)
            patch.warn(cat(opName(graph, id), " was an output, and nothing can be fetched by that name now"));
        named.erase(id);
    }
    if (!named.empty())
        throw Refusal(cat(opName(graph, named.ids()[0]), " lies on or behind a cycle (mend that first)"));
    if (!kept.empty())
        patch.warn(cat("kept, since control flow relies on them: ", listSome(opNames(graph, kept))));
    bypasser.rewire();
}

/// Those that the patch's graph reaches, and that have an op of one of the types.
Words functionsWithTypes(const PatchBuilder& patch, const Words& types)
{
    Words functions;
    for (const std::string& name :
         types.empty() ? std::set<std::string>() : reachOf(patch.model(), patch.graph()).functions) {
        const Graph& body = patch.model().graph(name);
        if (name != patch.function() &&
            std::ranges::any_of(body.nodes(), [&](OpId id) { return std::ranges::count(types, body.op(id).type) > 0; }))
            functions.push_back(name);
    }
    return functions;
}

/// The block's last op stays if it is an output, whose name callers know.
void bypassBlock(PatchBuilder& patch, const std::string& scope)
{
    const OpId last = emptyBlock(patch, scope);
    const Graph& graph = patch.graph();
    if (graph.uses(last).empty() || opsNamedByMeta(patch).contains(last))
        return;
    if (Bypasser bypasser(patch); bypasser.take(last).empty())
        bypasser.rewire();
    patch.commit();
}

void bypassOps(PatchBuilder& patch, const StepInput& input)
{
    const Words types = input.all("--type");
    if (!input.has("OP") && types.empty() && !input.has("--block"))
        throw UsageError("nothing was chosen to bypass", {"name an op, or give", {"--type", "--block"}});
    for (const std::string& scope : input.all("--block"))
        bypassBlock(patch, scope);
    if (!input.has("OP") && types.empty())
        return;
    const OpSet named(resolveSelection(patch.graph(), input.all("OP")));
    const OpSet optional = unnamedOpsOfTypes(patch, types);
    const Words functions = functionsWithTypes(patch, types);
    if (named.empty() && optional.empty() && functions.empty())
        patch.warn(cat("there is no ", join(types, " or "), " to bypass"));
    bypassInGraph(patch, named, optional);
    if (!input.has("--all-functions") && !functions.empty()) {
        patch.warn(cat("there is more ", join(types, " or "), " in ", listSome(functions, 10)),
                   Remedy{"bypass it there too with", {"--all-functions"}});
        return;
    }
    for (const std::string& function : functions) {
        patch.enter(function);
        bypassInGraph(patch, {}, unnamedOpsOfTypes(patch, types));
    }
}
} // namespace

StepKind bypassStep()
{
    return {{"bypass",
             "Removes ops. Their consumers read their first data input, and wait for what they waited for.",
             "bypass fc1/CheckNumerics --type Identity",
             {{"OP", Arity::Any, "An op, or a scope with its slash.", {}, Takes::Op},
              {"--block", Arity::Any, "Skip this scope: its output's consumers read its input of the same shape.",
               "SCOPE/", Takes::Op},
              {"--type", Arity::Any, "All ops of this type, but for outputs and branch pivots.", "TYPE"},
              {"--all-functions", Arity::Flag, "Bypass those types in every function that is reached, too."}}},
            bypassOps};
}
} // namespace graft
