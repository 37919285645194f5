#include "model/graph/argument_origins.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"

namespace graft {
namespace {
struct ArgumentSources {
    std::vector<std::string> names;
    /// Some call passes a tensor that a function computes.
    bool isAlsoComputed = false;
};

class OriginSearch {
public:
    explicit OriginSearch(const Model& model) : m_model(model) {}

    /// Climbs from an argument, given by its position, through all callers.
    ArgumentSources originsOf(const std::string& function, int position)
    {
        std::set<std::string> names;
        std::set<std::string> captured;
        bool isComputed = false;
        std::set<std::pair<std::string, int>> seen{{function, position}};
        std::vector<std::pair<std::string, int>> pending(seen.begin(), seen.end());
        while (!pending.empty()) {
            const auto [callee, index] = std::move(pending.back());
            pending.pop_back();
            if (const std::string name = capturedVariable(callee, index); !name.empty())
                captured.insert(name);
            for (const Caller& caller : callersOf(m_model, callee)) {
                const Graph& graph = m_model.graph(caller.function);
                const Op& call = graph.op(caller.op);
                const int slot = caller.callee.firstInput.value_or(0) + index;
                if (!caller.callee.firstInput || slot >= std::ssize(call.inputs) || call.inputs[slot].isControl() ||
                    (isWhile(call) && !isLoopInvariant(call, index))) {
                    isComputed = true;
                    continue;
                }
                const Tensor source = behindIdentities(graph, call.inputs[slot]);
                if (caller.function.empty())
                    names.insert(source.port == 0 ? opName(graph, source.op) : tensorName(graph, source));
                else if (const int outer = positionOf(caller.function, source.op); outer < 0)
                    isComputed = true;
                else if (seen.emplace(caller.function, outer).second)
                    pending.emplace_back(caller.function, outer);
            }
        }
        const std::set<std::string>& found = names.empty() ? captured : names;
        return {{found.begin(), found.end()}, isComputed};
    }

private:
    int positionOf(const std::string& function, OpId op)
    {
        const std::vector<OpId>& arguments = m_interfaces.of(function).arguments;
        const auto found = std::ranges::lower_bound(arguments, op);
        return found != arguments.end() && *found == op ? static_cast<int>(found - arguments.begin()) : -1;
    }

    bool isLoopInvariant(const Op& loop, int index)
    {
        const std::string body = decodeCall(m_model, loop).callees[0].function;
        return m_model.library.find(body) && m_interfaces.of(body).passesThrough(index);
    }

    /// The object graph binds the last arguments of the functions that only Python calls.
    std::string capturedVariable(const std::string& function, int index)
    {
        if (!m_model.meta || !m_model.meta->object_graph_def().concrete_functions().contains(function))
            return {};
        const tf::SavedObjectGraph& objects = m_model.meta->object_graph_def();
        const auto& bound = objects.concrete_functions().at(function).bound_inputs();
        const auto at = index - (std::ssize(m_interfaces.of(function).arguments) - bound.size());
        if (at < 0 || at >= bound.size() || bound[at] < 0 || bound[at] >= objects.nodes_size())
            return {};
        return objects.nodes(bound[at]).variable().name();
    }

    const Model& m_model;
    FunctionInterfaces m_interfaces{m_model.library};
};

std::map<OpId, ArgumentSources> originsByArgument(const Model& model, std::string_view function)
{
    std::map<OpId, ArgumentSources> origins;
    if (function.empty())
        return origins;
    OriginSearch search(model);
    for (int position = 0; const OpId id : model.graph(function).ops(OpKind::Argument))
        origins[id] = search.originsOf(std::string(function), position++);
    return origins;
}
} // namespace

std::map<OpId, std::string> argumentOrigins(const Model& model, std::string_view function)
{
    std::map<OpId, std::string> origins;
    for (const auto& [argument, sources] : originsByArgument(model, function))
        if (!sources.names.empty())
            origins[argument] = listSome(sources.names, 2);
    return origins;
}

std::map<OpId, OpId> capturedWeights(const Model& model, std::string_view function)
{
    std::map<OpId, OpId> weights;
    for (const auto& [argument, sources] : originsByArgument(model, function))
        if (const OpId op = sources.names.size() == 1 ? model.top.find(sources.names[0]) : noOp;
            op != noOp && (isVariable(model.top.op(op)) || (isConst(model.top.op(op)) && !sources.isAlsoComputed)))
            weights[argument] = op;
    return weights;
}
} // namespace graft
