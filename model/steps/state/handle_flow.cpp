#include "model/steps/state/handle_flow.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/state/resource_flow.h"

#include <algorithm>

// A work list carries each variable along the tensors that pass it on, into the arguments of called functions and out
// of their results. A tensor is visited again only if the shape that it carries has become less known, so the walk
// ends.

namespace graft {
namespace {
class HandleTracer {
public:
    explicit HandleTracer(const Model& model) : m_model(model) {}

    HandleFlow run(std::span<const OpId> variables)
    {
        for (const OpId id : variables) {
            const Op& op = m_model.top.op(id);
            const Shape shape = op.type == "Variable" ? Shape() : shapeFromProto(op.attr("shape").shape());
            reach({}, {id, 0}, {baseType(op.attr("dtype").type()), shape, op.name});
        }
        while (!m_pending.empty()) {
            const auto [function, tensor] = std::move(m_pending.back());
            m_pending.pop_back();
            const Graph& graph = m_model.graph(function);
            const CarriedVariable handle = m_flow[function].at(tensor);
            for (const Use& use : graph.uses(tensor))
                if (takesHandle(graph, use))
                    follow(function, graph.op(use.op), use, handle);
        }
        requireOnlyHandles();
        return std::move(m_flow);
    }

private:
    static std::string placeOf(const std::string& function, const Op& op)
    {
        return cat(op.name, " (", op.type, function.empty() ? "" : " in ", function, ')');
    }

    void reach(const std::string& function, Tensor tensor, const CarriedVariable& handle)
    {
        const auto [entry, isNew] = m_flow[function].emplace(tensor, handle);
        CarriedVariable& known = entry->second;
        if (known.dtype != handle.dtype)
            throw Refusal(cat(placeOf(function, m_model.graph(function).op(tensor.op)), " carries both ",
                              known.variable, " and ", handle.variable, ", whose dtypes differ (inline first)"));
        const bool widens = known.shape && known.shape != handle.shape;
        if (widens)
            known.shape.reset();
        if (isNew || widens)
            m_pending.emplace_back(function, tensor);
    }

    void follow(const std::string& function, const Op& op, const Use& use, const CarriedVariable& handle)
    {
        if (op.has(Trait::ReadsVariable))
            return;
        if (isIdentity(op) || isEnter(op) || isExit(op) || isMerge(op) || isNextIteration(op) || isSwitch(op)) {
            reach(function, {use.op, 0}, handle);
            if (isSwitch(op))
                reach(function, {use.op, 1}, handle);
        } else if (op.type == "IdentityN") {
            reach(function, {use.op, use.slot}, handle);
        } else if (op.kind == OpKind::Result) {
            reach(function, {use.op, 0}, handle);
            returnTo(function, use.op, handle);
        } else {
            passInto(function, op, use, handle);
        }
    }

    void returnTo(const std::string& function, OpId result, const CarriedVariable& handle)
    {
        const std::vector<OpId>& results = m_interfaces.of(function).results;
        const auto port = static_cast<int>(std::ranges::find(results, result) - results.begin());
        for (const Caller& caller : callersOf(m_model, function))
            if (caller.callee.givesOutputs)
                reach(caller.function, {caller.op, port}, handle);
    }

    void passInto(const std::string& function, const Op& op, const Use& use, const CarriedVariable& handle)
    {
        const std::vector<Callee> callees = calleesOf(m_model, op);
        if (op.has(Trait::WritesVariable))
            throw Refusal(cat("the outputs need ", placeOf(function, op), ", which writes to ", handle.variable),
                          {"if that is state between calls, make it an input and an output with",
                           {"expose-state"},
                           Remedy::Kind::Step});
        const auto refusal = [&] {
            return Refusal(cat(placeOf(function, op), " needs the variable ", handle.variable, ", not its value"));
        };
        if (callees.empty())
            throw refusal();
        for (const Callee& callee : callees) {
            const std::vector<OpId>& arguments = m_interfaces.of(callee.function).arguments;
            const int index = use.slot - callee.firstInput.value_or(INT_MAX);
            if (index < 0 || index >= std::ssize(arguments))
                throw refusal();
            reach(callee.function, {arguments[index], 0}, handle);
        }
    }

    /// A function is rewritten for all its callers, so each must pass a variable where one does.
    void requireOnlyHandles()
    {
        for (const auto& [function, handles] : m_flow) {
            if (function.empty())
                continue;
            const std::vector<OpId>& arguments = m_interfaces.of(function).arguments;
            for (const Caller& caller : callersOf(m_model, function)) {
                const Op& call = m_model.graph(caller.function).op(caller.op);
                const auto passed = m_flow.find(caller.function);
                for (int index = 0; index < std::ssize(arguments); ++index) {
                    const int slot = index + caller.callee.firstInput.value_or(std::ssize(call.inputs));
                    if (handles.contains({arguments[index], 0}) &&
                        (slot >= std::ssize(call.inputs) || passed == m_flow.end() ||
                         !passed->second.contains(call.inputs[slot])))
                        throw Refusal(cat(placeOf(caller.function, call), " passes ", function,
                                          " some other resource, where another call passes ",
                                          handles.at({arguments[index], 0}).variable, " (inline first)"));
                }
            }
        }
    }

    const Model& m_model;
    FunctionInterfaces m_interfaces{m_model.library};
    HandleFlow m_flow;
    std::vector<std::pair<std::string, Tensor>> m_pending;
};
} // namespace

HandleFlow traceHandles(const Model& model, std::span<const OpId> variables)
{
    return HandleTracer(model).run(variables);
}
} // namespace graft
