#include "model/state/variable_names.h"

#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/model_state.h"
#include "model/state/name_lookup.h"

namespace graft {
namespace {
OpId variableShownAs(const Model& model, const std::string& name)
{
    std::vector<OpId> copies;
    for (const auto& [id, shown] : shownVariableNames(model))
        if (shown == name)
            copies.push_back(id);
    if (copies.empty())
        return noOp;
    const OpSet served = servedOps(model);
    const auto read = std::ranges::find_if(copies, [&](OpId id) { return served.contains(id); });
    return read == copies.end() ? copies[0] : *read;
}

/// What all callers pass for an argument, as far up as they agree.
OpInModel passedFor(const Model& model, OpInModel place)
{

    const OpSet served = servedOps(model);
    const std::set<std::string> run = functionsRunBy(model, served);
    for (std::set<std::string> seen;
         model.graph(place.function).op(place.op).kind == OpKind::Argument && seen.insert(place.function).second;) {
        const std::vector<OpId> arguments = model.graph(place.function).ops(OpKind::Argument);
        const auto position = std::ranges::find(arguments, place.op) - arguments.begin();
        std::set<std::pair<std::string, OpId>> passed;
        for (const Caller& caller : callersOf(model, place.function)) {
            const Graph& graph = model.graph(caller.function);
            const std::vector<Tensor> inputs = graph.op(caller.op).dataInputs();
            const bool counts = !run.contains(place.function) ||
                                (caller.function.empty() ? served.contains(caller.op) : run.contains(caller.function));
            if (const auto slot = position + caller.callee.firstInput.value_or(std::ssize(inputs));
                counts && slot < std::ssize(inputs))
                passed.emplace(caller.function, behindIdentities(graph, inputs[slot]).op);
        }
        if (passed.size() != 1)
            break;
        place = {passed.begin()->first, passed.begin()->second};
    }
    return place;
}
} // namespace

std::map<OpId, std::string> shownVariableNames(const Model& model)
{
    std::map<OpId, std::string> names;
    const ModelState state(model);
    for (const OpId id : model.top.nodes()) {
        if (!isVariable(model.top.op(id)))
            continue;
        const ResourceId resource = state.flow().madeAt({id, 0});
        const int object = resource == noResource ? noObject : state.binding(resource).object;
        const std::string shown =
            object == noObject ? ""
                               : model.origin.opened->model().meta->object_graph_def().nodes(object).variable().name();
        names[id] = shown.empty() ? model.top.op(id).name : shown;
    }
    return names;
}

OpInModel storedValueNamed(const Model& model, const std::string& function, const std::string& name)
{
    const bool isHere = hasName(model.graph(function), name);
    const OpId here = model.graph(function).find(name);
    if (!isHere || (function.empty() && here != noOp && isVariable(model.top.op(here))))
        if (const OpId variable = variableShownAs(model, name); variable != noOp)
            return {{}, variable};

    OpInModel place{isHere ? function : graphWithName(model, name).value_or(function)};
    const Graph& graph = model.graph(place.function);
    place.op = resolveOp(graph, name);
    if (const Op& op = graph.op(place.op); op.type == "ReadVariableOp" && !op.inputs.empty())
        place.op = behindIdentities(graph, op.inputs[0]).op;
    return graph.op(place.op).kind == OpKind::Argument ? passedFor(model, place) : place;
}
} // namespace graft
