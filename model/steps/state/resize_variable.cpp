#include "model/steps/state/resize_variable.h"

#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "model/state/stored_objects.h"

namespace graft {
namespace {
/// A function's argument, by its position.
using ArgumentPlace = std::pair<std::string, int>;

/// The arguments that these handles of one graph are passed for.
std::vector<ArgumentPlace> argumentsTaking(const Model& model, const Graph& graph, std::vector<Tensor> handles)
{
    std::vector<ArgumentPlace> places;
    for (std::set<Tensor> seen; !handles.empty();) {
        const Tensor handle = handles.back();
        handles.pop_back();
        for (const Use& use : seen.insert(handle).second ? graph.uses(handle) : std::vector<Use>()) {
            const Op& reader = graph.op(use.op);
            if (reader.has(Trait::PassesInputs) || isWhile(reader))
                handles.push_back({use.op, use.slot});
            for (const Callee& callee : calleesOf(model, reader))
                if (callee.firstInput && use.slot >= *callee.firstInput)
                    places.emplace_back(callee.function, use.slot - *callee.firstInput);
        }
    }
    return places;
}

/// Python's traces take the objects that they are bound to last.
std::vector<ArgumentPlace> argumentsBoundTo(const Model& model, int object)
{
    std::vector<ArgumentPlace> places;
    for (const auto& [name, trace] : model.meta->object_graph_def().concrete_functions())
        for (int at = 0; model.library.find(name) && at < trace.bound_inputs_size(); ++at)
            if (trace.bound_inputs(at) == object)
                places.emplace_back(name, model.library.find(name)->header->signature().input_arg_size() -
                                              trace.bound_inputs_size() + at);
    return places;
}

void resizeArguments(PatchBuilder& patch, std::vector<ArgumentPlace> pending, const tf::TensorShapeProto& shape)
{
    for (std::set<ArgumentPlace> seen; !pending.empty();) {
        const auto [name, index] = pending.back();
        pending.pop_back();
        const FunctionPtr function = patch.model().library.share(name);
        const std::vector<OpId> arguments = function->body.ops(OpKind::Argument);
        if (index < 0 || index >= std::ssize(arguments) || !seen.emplace(name, index).second)
            continue;
        const auto header = std::make_shared<tf::FunctionDef>(*function->header);
        for (auto& content : *header->mutable_signature()->mutable_input_arg(index)->mutable_handle_data())
            *content.mutable_shape() = shape;
        if (const auto attrs = header->mutable_arg_attr()->find(index);
            attrs != header->mutable_arg_attr()->end() && attrs->second.attr().contains("_handle_shapes"))
            for (tf::TensorShapeProto& recorded :
                 *attrs->second.mutable_attr()->at("_handle_shapes").mutable_list()->mutable_shape())
                recorded = shape;
        patch.setFunction({header, function->body});
        patch.enter(name);
        patch.markReshaped(arguments[index]);
        std::ranges::move(argumentsTaking(patch.model(), function->body, {{arguments[index], 0}}),
                          std::back_inserter(pending));
    }
    patch.enter({});
}

/// An initial value of the old shape would stop TensorFlow from importing the graph.
void replaceInitialValue(PatchBuilder& patch, OpId variable, const tf::TensorProto& value)
{
    const Graph& graph = patch.graph();
    for (const Use& use : graph.uses(variable)) {
        const Op& reader = graph.op(use.op);
        if (!reader.has(Trait::AssignsVariable) || use.slot != 0 ||
            reader.name != graph.op(variable).name + "/Assign" || reader.dataInputs().size() != 2 ||
            graph.op(reader.inputs[1].op).has(Trait::ReadsVariable))
            continue;
        const OpId constant = patch.add(makeConst(patch.freeName(graph.op(variable).name + "/resized"), value));
        patch.edit(use.op).inputs[1] = {constant, 0};
    }
}
} // namespace

void resizeVariable(PatchBuilder& patch, const ModelState& state, const std::set<StoredName>& names,
                    const tf::TensorProto& value)
{
    const Model& model = patch.original();
    const auto hasAName = [&](const StoredNames& own) {
        return std::ranges::any_of(own, [&](const StoredName& name) { return names.contains(name); });
    };
    std::vector<Tensor> handles;
    for (const OpId id : model.top.nodes()) {
        const ResourceId made = isVariable(model.top.op(id)) ? state.flow().carriedBy({id, 0}) : noResource;
        if (made == noResource || (!hasAName(state.binding(made).names) && !hasAName(state.binding(made).restoredFrom)))
            continue;
        patch.edit(id).attrs.set("shape", shapeAttr(shapeFromProto(value.tensor_shape())));
        replaceInitialValue(patch, id, value);
        handles.push_back({id, 0});
    }
    std::vector<ArgumentPlace> arguments = argumentsTaking(model, model.top, handles);
    const bool hasObjects = model.meta && model.meta->has_object_graph_def();
    for (const auto& [object, stored] :
         hasObjects ? readStoredObjects(model.meta->object_graph_def(), *model.values) : StoredObjects()) {
        if (!hasAName(namesOfObject(stored)))
            continue;
        std::ranges::move(argumentsBoundTo(model, object), std::back_inserter(arguments));
        *patch.editMeta().mutable_object_graph_def()->mutable_nodes(object)->mutable_variable()->mutable_shape() =
            value.tensor_shape();
    }
    resizeArguments(patch, std::move(arguments), value.tensor_shape());
}
} // namespace graft
