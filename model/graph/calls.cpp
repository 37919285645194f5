#include "model/graph/calls.h"

#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/op_set.h"

#include <algorithm>

namespace graft {
namespace {

std::vector<Callee> namedCallees(const Op& op)
{
    const auto in = [&](std::string_view key) { return op.attr(key).func().name(); };
    if (isPartitionedCall(op) || op.is({"BatchFunction", "TPUPartitionedCall"}))
        return {{in("f"), "", 0, true}};
    if (op.type == "RemoteCall")
        return {{in("f"), "", 1, true}};
    if (op.is({"If", "StatelessIf", "_If", "XlaIf"}))
        return {{in("then_branch"), "then", 1, true}, {in("else_branch"), "else", 1, true}};
    if (isWhile(op))
        return {{in("body"), "body", 0, true}, {in("cond"), "cond", 0, false}};
    std::vector<Callee> callees;
    if (op.is({"Case", "StatelessCase"})) {
        for (const auto& branch : op.attr("branches").list().func())
            callees.push_back({branch.name(), cat("branch ", callees.size()), 1, true});
        return callees;
    }
    for (const auto& [key, value] : op.attrs) {
        if (!value->has_func() && !value->has_list())
            continue;
        Op holder;
        holder.attrs.set(key, value);
        for (const std::string& name : functionsInAttrs(holder))
            callees.push_back({name, key});
    }
    return callees;
}

/// The one function that the tensors come from, if the graph does nothing else but hand values on.
const Function* wrappedFunction(const Model& model, const Graph& graph, const std::vector<End>& outputs)
{
    const Function* only = nullptr;
    OpSet seen;
    std::vector<OpId> pending(outputs.size());
    std::ranges::transform(outputs, pending.begin(), [](const End& end) { return end.tensor.op; });
    while (!pending.empty()) {
        const OpId id = pending.back();
        pending.pop_back();
        if (!seen.insert(id))
            continue;
        const Op& op = graph.op(id);
        const std::vector<Tensor> inputs = op.dataInputs();
        const Function* callee = plainCallee(model, op);
        const bool handsOn =
            inputs.empty() || op.is({"Identity", "IdentityN", "ReadVariableOp", "Cast", "PlaceholderWithDefault"});
        if (callee ? only != nullptr : !handsOn)
            return nullptr;
        only = callee ? callee : only;
        for (const Tensor input : inputs)
            pending.push_back(input.op);
    }
    return only;
}
} // namespace

std::vector<Callee> calleesOf(const Model& model, const Op& op)
{
    if (op.kind != OpKind::Node || model.library.functions().empty())
        return {};
    std::vector<Callee> callees = namedCallees(op);
    callees.insert(callees.begin(), {op.type, "", 0, true});
    std::erase_if(callees, [&](const Callee& callee) { return !model.library.find(callee.function); });
    return callees;
}

const Function* plainCallee(const Model& model, const Op& op)
{
    return model.library.find(isPartitionedCall(op) ? op.attr("f").func().name() : op.type);
}

std::map<std::string, std::vector<Caller>> callersByFunction(const Model& model)
{
    std::map<std::string, std::vector<Caller>> callers;
    const auto scan = [&](const std::string& function, const Graph& graph) {
        for (const OpId id : graph.nodes())
            for (const Callee& callee : calleesOf(model, graph.op(id)))
                callers[callee.function].push_back({function, id, callee});
    };
    scan({}, model.top);
    for (const FunctionPtr& function : model.library.functions())
        scan(function->name(), function->body);
    return callers;
}

std::vector<Caller> callersOf(const Model& model, std::string_view function)
{
    return std::move(callersByFunction(model)[std::string(function)]);
}

std::vector<OpId> resultsOf(const Function& function)
{
    std::map<std::string_view, OpId> byName;
    for (const OpId id : function.body.ops(OpKind::Result))
        if (function.body.op(id).type == "_Retval")
            byName.emplace(function.body.op(id).name, id);
    std::vector<OpId> results;
    for (const auto& output : function.header->signature().output_arg())
        results.push_back(byName.contains(output.name()) ? byName.at(output.name()) : noOp);
    return results;
}

bool FunctionInterface::passesThrough(int index) const
{
    if (index >= std::ssize(arguments) || index >= std::ssize(results) || results[index] == noOp)
        return false;
    const std::vector<Tensor>& returned = body->op(results[index]).inputs;
    return !returned.empty() && behindIdentities(*body, returned[0]) == Tensor{arguments[index], 0};
}

Tensor behindIdentities(const Graph& graph, Tensor tensor)
{
    // A broken graph may have a cycle of them.
    for (OpId hops = 0; hops < graph.idLimit() && !tensor.isControl(); ++hops) {
        const Op& op = graph.op(tensor.op);
        if ((!isIdentity(op) && op.type != "IdentityN") || tensor.port >= std::ssize(op.inputs) ||
            op.inputs[tensor.port].isControl())
            break;
        tensor = op.inputs[tensor.port];
    }
    return tensor;
}

std::vector<std::string> servingPath(const Model& model)
{
    std::vector<std::string> path;
    if (model.library.functions().empty())
        return path;
    std::set<const Function*> seen;
    for (std::string name;;) {
        const Function* inner = wrappedFunction(model, model.graph(name), endsOf(model, name).outputs);
        if (!inner || !seen.insert(inner).second)
            return path;
        name = path.emplace_back(inner->name());
    }
}
} // namespace graft
