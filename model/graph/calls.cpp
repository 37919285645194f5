#include "model/graph/calls.h"

#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/op_set.h"

#include <algorithm>

namespace graft {
namespace {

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

Call decodeCall(const Model& model, const Op& op)
{
    const auto inAttr = [&](const std::string& key, std::string label, int firstInput, bool givesOutputs = true) {
        return Callee{op.attr(key).func().name(), std::move(label), firstInput, givesOutputs, key};
    };
    if (isPartitionedCall(op) || op.type == "TPUPartitionedCall")
        return {CallKind::Once, {inAttr("f", "", 0)}};
    if (op.type == "RemoteCall")
        return {CallKind::Once, {inAttr("f", "", 1)}};
    if (op.type == "BatchFunction")
        return {CallKind::Batched, {inAttr("f", "", 0)}};
    if (op.has(Trait::If))
        return {CallKind::Branch, {inAttr("then_branch", "then", 1), inAttr("else_branch", "else", 1)}};
    if (isWhile(op))
        return {CallKind::Loop, {inAttr("body", "body", 0), inAttr("cond", "cond", 0, false)}};

    Call call;
    if (op.has(Trait::Case)) {
        call.kind = CallKind::Branch;
        for (int item = 0; const auto& branch : op.attr("branches").list().func()) {
            call.callees.push_back({branch.name(), cat("branch ", item), 1, true, "branches", item});
            ++item;
        }
        return call;
    }
    if (model.library.find(op.type))
        call = {CallKind::Once, {{op.type, "", 0, true}}};
    for (const auto& [key, value] : op.attrs)
        for (std::string& name : functionsIn(*value))
            call.callees.push_back({.function = std::move(name), .label = key, .attr = key});
    return call;
}

void setCallee(Op& op, const Callee& callee, const std::string& function)
{
    if (callee.attr.empty()) {
        op.setType(function);
        return;
    }
    tf::AttrValue value = op.attr(callee.attr);
    (callee.item ? value.mutable_list()->mutable_func(*callee.item) : value.mutable_func())->set_name(function);
    op.attrs.set(callee.attr, std::move(value));
}

Op makeCall(std::string name, const Function& callee, std::vector<Tensor> inputs)
{
    const tf::OpDef& signature = callee.header->signature();
    Op call = makeOp(std::move(name), "StatefulPartitionedCall", std::move(inputs));
    for (const auto& [key, arguments] : {std::pair("Tin", &signature.input_arg()), {"Tout", &signature.output_arg()}}) {
        tf::AttrValue types;
        types.mutable_list();
        for (const auto& argument : *arguments)
            types.mutable_list()->add_type(argument.type());
        call.attrs.set(key, std::move(types));
    }
    setCallee(call, {.attr = "f"}, callee.name());
    return call;
}

std::vector<Callee> calleesOf(const Model& model, const Op& op)
{
    if (op.kind != OpKind::Node || model.library.functions().empty())
        return {};
    std::vector<Callee> callees = decodeCall(model, op).callees;
    std::erase_if(callees, [&](const Callee& callee) { return !model.library.find(callee.function); });
    return callees;
}

const Function* plainCallee(const Model& model, const Op& op)
{
    return model.library.find(isPartitionedCall(op) ? op.attr("f").func().name() : op.type);
}

std::vector<Caller> callersOf(const Model& model, const std::string& function)
{
    std::vector<Caller> callers;
    const auto scan = [&](const std::string& name, const Graph& graph) {
        for (const OpId id : graph.opsNaming(function))
            for (const Callee& callee : calleesOf(model, graph.op(id)))
                if (callee.function == function)
                    callers.push_back({name, id, callee});
    };
    scan({}, model.top);
    for (const Function* caller : model.library.functionsNaming(function))
        scan(caller->name(), caller->body);
    return callers;
}

std::set<std::string> functionsLeadingTo(const Model& model, std::vector<std::string> callees)
{
    std::set<std::string> found;
    while (!callees.empty()) {
        const std::string name = std::move(callees.back());
        callees.pop_back();
        if (found.insert(name).second)
            for (const Caller& caller : callersOf(model, name))
                callees.push_back(caller.function);
    }
    return found;
}

std::set<std::string> functionsReachedFrom(const Model& model, std::vector<std::string> roots)
{
    std::set<std::string> reached;
    for (std::vector<std::string> pending = std::move(roots); !pending.empty();) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        if ((!name.empty() && !model.library.find(name)) || !reached.insert(name).second)
            continue;
        const Graph& graph = model.graph(name);
        for (const OpId id : graph.nodes())
            std::ranges::move(functionsNamedBy(graph.op(id)), std::back_inserter(pending));
    }
    return reached;
}

std::vector<OpId> resultsOf(const Function& function)
{
    std::map<std::string_view, OpId> byName;
    for (const OpId id : function.body.ops(OpKind::Result))
        if (isDataResult(function.body.op(id)))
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
        if (!op.has(Trait::PassesInputs) || tensor.port >= std::ssize(op.inputs) || op.inputs[tensor.port].isControl())
            break;
        tensor = op.inputs[tensor.port];
    }
    return tensor;
}

std::vector<std::string> servingPath(const Model& model, const std::string& start)
{
    std::vector<std::string> path;
    if (model.library.functions().empty())
        return path;
    std::set<const Function*> seen;
    for (std::string name = start;;) {
        const Function* inner = wrappedFunction(model, model.graph(name), endsOf(model, name).outputs);
        if (!inner || !seen.insert(inner).second)
            return path;
        name = path.emplace_back(inner->name());
    }
}
} // namespace graft
