#include "model/state/stored_names.h"

#include "model/base/error.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/values/elements.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
std::optional<std::string> constantString(const Graph& graph, Tensor tensor, int index)
{
    const Op& op = graph.op(behindIdentities(graph, tensor).op);
    if (!isConst(op) || op.attr("value").tensor().dtype() != tf::DT_STRING)
        return std::nullopt;
    try {
        const Elements strings(op.attr("value").tensor());
        return index < strings.size() ? std::optional(std::string(strings.string(index))) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::optional<StoredName> nameRestoredTo(const Graph& graph, Tensor value)
{
    value = behindIdentities(graph, value);
    if (graph.op(value.op).type == "Reshape" && !graph.op(value.op).inputs.empty())
        value = behindIdentities(graph, graph.op(value.op).inputs[0]);
    const Op& restore = graph.op(value.op);
    if (!restore.has(Trait::Restores) || restore.inputs.size() < 2 || value.isControl())
        return std::nullopt;
    const std::optional<std::string> key = constantString(graph, restore.inputs[1], value.port);
    if (!key)
        return std::nullopt;
    const bool hasSlices = restore.type != "Restore" && restore.inputs.size() > 2;
    return StoredName{*key, hasSlices ? constantString(graph, restore.inputs[2], value.port).value_or("") : ""};
}

/// Ops that restoring runs in one graph, with the top-level variable that each handle there stands for.
struct RestoringPart {
    const Graph* graph;
    std::vector<OpId> ops;
    std::map<OpId, OpId> variables;

    OpId variableAt(Tensor handle) const
    {
        const auto found = variables.find(behindIdentities(*graph, handle).op);
        return found == variables.end() ? noOp : found->second;
    }
};

RestoringPart topLevelRestoring(const Model& model)
{
    RestoringPart part{&model.top, model.top.nodes()};
    for (const OpId id : part.ops)
        if (isVariable(model.top.op(id)))
            part.variables[id] = id;
    const OpId root = model.meta ? model.top.find(splitPort(model.meta->saver_def().restore_op_name()).first) : noOp;
    if (root != noOp)
        part.ops = walkBackward(model.top, {&root, 1}, {.control = true}).ids();
    return part;
}
} // namespace

std::map<OpId, StoredName> restoredNames(const Model& model)
{
    std::map<OpId, StoredName> names;
    std::set<std::string> entered;
    std::vector<RestoringPart> pending{topLevelRestoring(model)};
    while (!pending.empty() && !pending.back().variables.empty()) {
        const RestoringPart part = std::move(pending.back());
        pending.pop_back();
        for (const OpId id : part.ops) {
            const Op& op = part.graph->op(id);
            if (op.has(Trait::AssignsVariable) && op.inputs.size() >= 2) {
                const OpId variable = part.variableAt(op.inputs[0]);
                if (const auto name = nameRestoredTo(*part.graph, op.inputs[1]); name && variable != noOp)
                    names[variable] = *name;
            }
            const Function* callee = plainCallee(model, op);
            if (!callee || !entered.insert(callee->name()).second)
                continue;
            RestoringPart inner{&callee->body, callee->body.nodes()};
            const std::vector<OpId> arguments = callee->body.ops(OpKind::Argument);
            for (std::size_t at = 0; at < std::min(arguments.size(), op.inputs.size()); ++at)
                if (const OpId variable = part.variableAt(op.inputs[at]); variable != noOp)
                    inner.variables[arguments[at]] = variable;
            if (!inner.variables.empty())
                pending.push_back(std::move(inner));
        }
    }
    return names;
}
} // namespace graft
