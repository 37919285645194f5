#include "model/steps/simplify/simplifier.h"

#include "model/base/error.h"
#include "model/edit/held_outputs.h"
#include "model/edit/twins.h"
#include "model/graph/call_order.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/shapes/call_inference.h"
#include "model/state/object_graph.h"
#include "model/steps/branches/branch_folding.h"
#include "model/steps/calls/inline.h"
#include "model/steps/simplify/sweep.h"
#include "model/steps/wiring/extract.h"
#include "model/walk/walk.h"

// Each graph is simplified in rounds. A round removes what is dead, inlines, resolves branches, infers shapes, and then
// sweeps over the ops with the other passes. The last round changes nothing, and starts from what the file will hold,
// so a second run changes nothing either. Callers come before the functions that they run, and tell those their shapes.

namespace graft {
namespace {
enum class SharedFunctions { Inlined, Left };

class Simplifier {
public:
    Simplifier(PatchBuilder& patch, const SimplifyOptions& options, SharedFunctions shared)
        : m_patch(patch)
        , m_options(options)
        , m_shared(shared)
    {
    }

    PassTally run()
    {
        const std::string start = m_patch.function();
        m_patch.keepShapes();
        const std::int64_t before = reachedOpCount(m_patch.model());
        const Protection protection =
            start.empty() ? prepareTopLevel() : protectionOfBody(m_patch.graph(), !m_options.has(Pass::Dead));
        count(Pass::Dead, before - reachedOpCount(m_patch.model()));
        const Model& model = m_patch.model();
        m_canBeTrained =
            model.meta && std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
        simplifyGraph(protection, {});
        if (start.empty() && m_options.has(Pass::Dead)) {
            removeUnreadInputs();
            settleOutputs(m_patch);
        }
        const std::vector<OpId> roots = m_patch.graph().nodes();
        std::vector<std::string> called;
        for (const OpId id : roots)
            for (Callee& callee : protection.fixed.contains(id) ? std::vector<Callee>()
                                                                : calleesOf(m_patch.model(), m_patch.graph().op(id)))
                called.push_back(std::move(callee.function));
        simplifyFunctions(functionsReachedFrom(m_patch.model(), called));
        m_patch.enter(start);
        Inliner(m_patch).removeInlinedFunctions();
        return m_tally;
    }

private:
    void count(Pass pass, std::int64_t removed) { m_tally[static_cast<std::size_t>(pass)] += removed; }

    /// For a pass that may also make functions reached or unreached.
    template <typename Action>
    bool tallied(Pass pass, const Action& action)
    {
        const Model before = m_patch.model();
        if (!m_options.has(pass) || !action())
            return false;
        count(pass, reachedOpCount(before) - reachedOpCount(m_patch.model()));
        return true;
    }

    Protection prepareTopLevel()
    {
        std::vector<Tensor> outputs;
        for (const std::string& name : m_options.outputs)
            outputs.push_back(resolveName(m_patch.graph(), name).tensor());
        if (outputs.empty())
            joinTwins();
        else if (m_options.has(Pass::Dead))
            extractTargets(m_patch, m_options.outputs, {});
        else
            chooseOutputs(m_patch, outputs);
        m_patch.commit();
        return protectionOfTopLevel(m_patch.model(), outputs, !m_options.has(Pass::Dead));
    }

    /// They would become one in the end, so only one need be worked on.
    void joinTwins()
    {
        const std::string key = servingSignatureKey(m_patch.model());
        const Words twins = m_options.has(Pass::Dead) ? twinsOf(m_patch.model(), key) : Words();
        const auto differs = [&](const std::string& twin) {
            const auto& signatures = m_patch.model().meta->signature_def();
            return printBinary(signatures.at(key)) != printBinary(signatures.at(twin));
        };
        if (std::ranges::none_of(twins, differs))
            return;
        auto& signatures = *m_patch.editMeta().mutable_signature_def();
        for (const std::string& twin : twins)
            signatures.at(twin) = signatures.at(key);
    }

    /// Callers would have to feed them for nothing.
    void removeUnreadInputs()
    {
        const Graph& graph = m_patch.graph();
        OpSet inputs;
        OpSet outputs;
        for (const std::string& key : signatureKeys(m_patch.model())) {
            const Ends ends = signatureEnds(graph, m_patch.model().meta->signature_def().at(key));
            for (const End& input : ends.inputs)
                inputs.insert(input.tensor.op);
            for (const End& output : ends.outputs)
                outputs.insert(output.tensor.op);
        }
        for (const OpId id : inputs.ids()) {
            if (isPlaceholder(graph.op(id)) && graph.uses(id).empty() && !outputs.contains(id)) {
                m_patch.remove(id);
                count(Pass::Dead, 1);
            }
        }
        m_patch.commit();
    }

    void simplifyFunctions(const std::set<std::string>& wanted)
    {
        std::vector<std::string> order;
        for (const Function* function : calleesFirst(m_patch.model(), m_patch.graph()))
            order.push_back(function->name());
        std::ranges::reverse(order);
        // Python may call its traces with anything, and so may whatever is left as it is.
        const std::set<std::string> traces = objectGraphFunctions(m_patch.model());
        Words unknownRoots(traces.begin(), traces.end());
        std::ranges::copy_if(order, std::back_inserter(unknownRoots),
                             [&](const std::string& name) { return !wanted.contains(name); });
        const std::set<std::string> hasUnknownCallers = functionsReachedFrom(m_patch.model(), unknownRoots);
        const Model before = m_patch.model();
        const bool isWholeModel = m_patch.function().empty();
        std::set<std::string> done;
        for (const std::string& name : order) {
            const Function& function = *before.library.find(name);
            const std::vector<Caller> callers = callersOf(before, name);
            const auto isDifferentiated = [&](const Caller& caller) {
                return before.graph(caller.function).op(caller.op).type == "SymbolicGradient";
            };
            if (!wanted.contains(name) || !m_arguments.contains(name) || function.header->signature().attr_size() > 0 ||
                std::ranges::any_of(callers, isDifferentiated))
                continue;
            m_patch.enter(name);
            const bool knowsCallers = isWholeModel && !hasUnknownCallers.contains(name) &&
                                      std::ranges::all_of(callers, [&](const Caller& caller) {
                                          return caller.function.empty() || done.contains(caller.function) ||
                                                 !wanted.contains(caller.function);
                                      });
            done.insert(name);
            simplifyGraph(protectionOfBody(m_patch.graph(), !m_options.has(Pass::Dead)),
                          knowsCallers ? m_arguments[name] : std::vector<Fact>());
        }
    }

    /// Notes what this graph passes to each function that it runs.
    void noteCalls(const Shapes& shapes)
    {
        const Graph& graph = m_patch.graph();
        for (const OpId id : graph.nodes()) {
            for (const Callee& callee : calleesOf(m_patch.model(), graph.op(id))) {
                const std::span<const CalledBody> bodies = shapes.callsOf(id);
                const auto body = std::ranges::find(bodies, callee.function,
                                                    [](const CalledBody& each) { return each.function->name(); });
                const std::vector<Fact> passed = body == bodies.end() ? std::vector<Fact>() : *body->arguments;
                const auto [known, isFirst] = m_arguments.emplace(callee.function, passed);
                known->second.resize(std::min(known->second.size(), passed.size()));
                if (!isFirst)
                    std::ranges::transform(known->second, passed, known->second.begin(), eitherFact);
            }
        }
    }

    void simplifyGraph(Protection protection, const std::vector<Fact>& arguments)
    {
        protection.keepsGradients = m_canBeTrained;
        // Only a recursion on constants, which is unrolled by one call in each round, comes this far.
        constexpr int mostRounds = 100;
        for (int round = 1;; ++round) {
            bool hasChanged = tallied(Pass::Dead, [&] { return removeDead(protection); });
            hasChanged = tallied(Pass::Inline, [&] { return inlineCalls(protection); }) || hasChanged;
            hasChanged = tallied(Pass::Branches, [&] { return resolveBranches(protection); }) || hasChanged;
            // A recorded shape may be stale, and would then be built into the graph.
            CallInference calls(m_patch.model(), m_patch.progress(), false);
            Inferred inferred = inferGraph(
                m_patch.graph(),
                {.arguments = arguments, .trustsRecords = false, .fed = &protection.fed, .keepsFacts = true}, calls);
            hasChanged = sweep(m_patch, protection, std::move(inferred.facts), m_options, m_tally) || hasChanged;
            if (!hasChanged || round == mostRounds) {
                noteCalls(hasChanged ? Shapes() : *inferred.shapes);
                return;
            }
        }
    }

    bool removeDead(const Protection& protection)
    {
        const Graph& graph = m_patch.graph();
        std::vector<OpId> roots = protection.kept.ids();
        std::erase_if(roots, [&](OpId id) { return !graph.contains(id); });
        const OpSet needed = walkBackward(graph, roots, {.control = true});
        std::vector<OpId> dead = graph.ops();
        std::erase_if(dead, [&](OpId id) { return needed.contains(id); });
        for (const OpId id : dead)
            m_patch.remove(id);
        m_patch.commit();
        return !dead.empty();
    }

    bool inlineCalls(const Protection& protection)
    try {
        const Graph& graph = m_patch.graph();
        std::vector<OpId> calls = graph.nodes();
        std::erase_if(calls, [&](OpId id) {
            return !plainCallee(m_patch.original(), graph.op(id)) || protection.fixed.contains(id) ||
                   protection.fed.contains(id);
        });
        if (calls.empty())
            return false;
        const std::set<std::string> shared =
            m_shared == SharedFunctions::Left ? sharedFunctionsOf(m_patch.model()) : std::set<std::string>();
        Inliner inliner(m_patch);
        return inlineRepeatedly(m_patch, inliner, calls, shared).hasInlined;
    } catch (const Refusal&) {
        return false; // There would be too many ops, so the calls stay.
    }

    bool resolveBranches(const Protection& protection)
    {
        const KnownValues constants = decidingConstants(m_patch.graph(), protection.fed);
        if (constants.empty())
            return false;
        const BranchOptions options{.resolvesSelects = true,
                                    .keepsOrder = true,
                                    .fed = protection.fed,
                                    .kept = unionOf(protection.kept, protection.named)};
        // It is tried first, since an output may lie on a branch that would go.
        PatchBuilder trial = m_patch;
        try {
            if (!foldBranches(trial, constants, options))
                return false;
        } catch (const Refusal&) {
            return false;
        }
        const auto isLost = [&](OpId id) {
            return m_patch.graph().contains(id) && !trial.graph().contains(id) && !protection.unread.contains(id) &&
                   (m_patch.function().empty() || m_patch.graph().op(id).kind != OpKind::Node);
        };
        return std::ranges::none_of(protection.kept.ids(), isLost) && foldBranches(m_patch, constants, options);
    }

    PatchBuilder& m_patch;
    const SimplifyOptions& m_options;
    SharedFunctions m_shared;
    PassTally m_tally = {};
    bool m_canBeTrained = false;
    /// For each function that a simplified graph runs: what holds for all those calls.
    std::map<std::string, std::vector<Fact>> m_arguments;
};
} // namespace

PassTally simplify(PatchBuilder& patch, const SimplifyOptions& options)
{
    // A function with several callers counts once as it is, but may shrink in each place that it is copied to.
    const auto opsLeftBy = [&](SharedFunctions shared) {
        PatchBuilder trial = patch;
        Simplifier(trial, options, shared).run();
        return reachedOpCount(trial.model());
    };
    patch.commit();
    const bool leavesShared = options.has(Pass::Inline) && !sharedFunctionsOf(patch.model()).empty() &&
                              opsLeftBy(SharedFunctions::Left) < opsLeftBy(SharedFunctions::Inlined);
    return Simplifier(patch, options, leavesShared ? SharedFunctions::Left : SharedFunctions::Inlined).run();
}
} // namespace graft
