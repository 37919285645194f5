#include "model/steps/branches/call_folding.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "model/shapes/dims.h"
#include "model/steps/branches/branch_folding.h"

#include <algorithm>
#include <cmath>

// A known value that is passed to a function may decide branches there too. Other callers may pass other values, so the
// function is copied, the copy is folded with that argument known, and only this call is pointed at it. Copies are made
// once for each function, argument and value, and only where a branch is really decided.

namespace graft {
namespace {
/// Bounds the recursion. Conds in calls nested deeper stay, and still compute the right result.
constexpr int maxFoldedCallDepth = 32;

/// An argument of a function whose value is known.
struct KnownArgument {
    std::string function;
    int index = 0;
    double value = 0;
    auto operator<=>(const KnownArgument&) const = default;
};

/// The values that the op passes to one of its functions, by argument.
std::map<int, double> knownArgumentsOf(const Model& model, const Op& op, const Callee& callee,
                                       const BranchAnalysis& analysis)
{
    const Call call = decodeCall(model, op);
    std::map<int, double> values;
    if (!callee.firstInput || call.kind == CallKind::Batched)
        return values;
    const Function* loopBody = call.kind == CallKind::Loop ? model.library.find(call.callees[0].function) : nullptr;
    const auto loop = loopBody ? std::optional(FunctionInterface(*loopBody)) : std::nullopt;
    for (int slot = *callee.firstInput; slot < std::ssize(op.inputs); ++slot) {
        const BranchAnalysis::Known* known = analysis.known(op.inputs[slot]);
        const std::optional<double> number = known && !known->lacksShape ? known->selector() : std::nullopt;
        if (number && std::abs(*number) < maxDim && (!loop || loop->passesThrough(slot)))
            values[slot - *callee.firstInput] = *number;
    }
    return values;
}

KnownValues valueOfArgument(const Graph& body, const KnownArgument& argument)
{
    const std::vector<OpId> arguments = body.ops(OpKind::Argument);
    const DType type =
        argument.index < std::ssize(arguments) ? body.dtype({arguments[argument.index], 0}) : tf::DT_INVALID;
    if (!Array::canHold(type) || type == tf::DT_STRING)
        return {};
    return {{arguments[argument.index], scalarArray(type, argument.value)}};
}

class CallFolder {
public:
    CallFolder(PatchBuilder& patch, const BranchOptions& options) : m_patch(patch), m_options(options) {}

    void fold(const KnownValues& values, int depth)
    {
        foldBranches(m_patch, values, m_options);
        const Graph graph = m_patch.graph();
        const BranchAnalysis analysis(graph, values, m_options);
        for (const OpId id : graph.nodes()) {
            const Op& op = graph.op(id);
            for (const Callee& callee : calleesOf(m_patch.model(), op)) {
                std::string name = callee.function;
                for (const auto& [index, known] : knownArgumentsOf(m_patch.model(), op, callee, analysis))
                    name = specialised({name, index, known}, depth + 1);
                if (name != callee.function)
                    setCallee(m_patch.edit(id), callee, name);
            }
        }
        m_patch.commit();
    }

    [[nodiscard]] std::set<std::string> copies() const
    {
        std::set<std::string> names;
        for (const auto& [argument, name] : m_copies)
            names.insert(name);
        return names;
    }

private:
    bool decidesBranch(const KnownArgument& argument, int depth)
    {
        const Model& model = m_patch.model();
        const Function* function = model.library.find(argument.function);
        const auto [entry, isNew] = m_decides.emplace(argument, false);
        if (!isNew || !function || depth > maxFoldedCallDepth)
            return entry->second;
        const Graph& body = function->body;
        const BranchAnalysis analysis(body, valueOfArgument(body, argument), m_options);
        entry->second = std::ranges::any_of(body.nodes(), [&](OpId id) {
            const Op& op = body.op(id);
            for (const Callee& callee : calleesOf(model, op))
                for (const auto& [index, value] : knownArgumentsOf(model, op, callee, analysis))
                    if (decidesBranch({callee.function, index, value}, depth + 1))
                        return true;
            return analysis.decision(id) != nullptr || analysis.selectedSlot(id);
        });
        return entry->second;
    }

    /// The name of a function that does the same for this value, without the branches that it decides.
    std::string specialised(const KnownArgument& argument, int depth)
    {
        if (const auto made = m_copies.find(argument); made != m_copies.end())
            return made->second;
        if (depth > maxFoldedCallDepth || !decidesBranch(argument, depth))
            return argument.function;
        std::string name = argument.function + "_pinned";
        for (int suffix = 1; m_patch.model().library.find(name); ++suffix)
            name = cat(argument.function, "_pinned_", suffix);
        m_copies[argument] = name;

        const Function& original = *m_patch.model().library.find(argument.function);
        const auto header = std::make_shared<tf::FunctionDef>(*original.header);
        header->mutable_signature()->set_name(name);
        m_patch.setFunction({header, original.body});
        const std::string caller = m_patch.function();
        m_patch.enter(name);
        fold(valueOfArgument(m_patch.graph(), argument), depth);
        m_patch.enter(caller);
        return name;
    }

    PatchBuilder& m_patch;
    const BranchOptions& m_options;
    std::map<KnownArgument, bool> m_decides;
    std::map<KnownArgument, std::string> m_copies;
};

/// Removes those of the candidates that nothing refers to any more.
void removeAbandonedFunctions(PatchBuilder& patch, const std::set<std::string>& candidates)
{
    const Model& model = patch.model();
    std::set<std::string> abandoned = candidates;
    std::vector<std::string> roots{""};
    for (const tf::GradientDef& entry : model.graphHeader->library().gradient())
        roots.insert(roots.end(), {entry.function_name(), entry.gradient_func()});
    for (const FunctionPtr& function : model.library.functions())
        if (!candidates.contains(function->name()) ||
            (model.meta && model.meta->object_graph_def().concrete_functions().contains(function->name())))
            roots.push_back(function->name());
    for (const std::string& name : functionsReachedFrom(model, std::move(roots)))
        abandoned.erase(name);
    patch.removeFunctionsIf([&](const Function& function) { return abandoned.contains(function.name()); });
}
} // namespace

void foldBranchesThroughCalls(PatchBuilder& patch, OpId constant, const Array& value, const BranchOptions& options)
{
    if (patch.model().library.functions().empty()) {
        foldBranches(patch, {{constant, value}}, options);
        return;
    }
    std::set<std::string> candidates = reachOf(patch.model(), patch.graph()).functions;
    CallFolder folder(patch, options);
    folder.fold({{constant, value}}, 0);
    candidates.merge(folder.copies());
    removeAbandonedFunctions(patch, candidates);
}
} // namespace graft
