#include "model/state/method_list.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/state/object_graph.h"

namespace graft {
namespace {
/// Gives the specs the names and shapes that the structure has for them, and numbers those that have no name of their
/// own.
void describeBy(Structure structure, const std::string& stem, std::vector<TensorSpec>& specs)
{
    const std::vector<tf::TensorSpecProto*> described =
        tensorsIn(structure).value_or(std::vector<tf::TensorSpecProto*>());
    std::set<std::string> names;
    for (std::size_t at = 0; at < specs.size(); ++at) {
        if (described.size() == specs.size()) {
            specs[at].shape = shapeFromProto(described[at]->shape());
            specs[at].name = described[at]->name().empty() ? specs[at].name : described[at]->name();
        }
        for (std::size_t number = at; specs[at].name.empty() || !names.insert(specs[at].name).second; ++number)
            specs[at].name = cat(stem, number);
    }
}

TracedMethod describeTrace(std::string path, const Function& function, const tf::SavedConcreteFunction& described)
{
    const tf::OpDef& signature = function.header->signature();
    TracedMethod method{std::move(path), function.name()};
    for (int at = 0; at < signature.input_arg_size() - described.bound_inputs_size(); ++at)
        method.inputs.push_back({signature.input_arg(at).name(), signature.input_arg(at).type()});
    describeBy(described.canonicalized_input_signature(), "input_", method.inputs);
    for (const tf::OpDef::ArgDef& result : signature.output_arg())
        method.outputs.push_back({{}, result.type()});
    describeBy(described.output_signature(), "output_", method.outputs);
    // A dictionary is flattened in the order of its keys.
    std::set<std::string> keys;
    for (const auto& [key, value] : described.output_signature().dict_value().fields())
        keys.insert(value.has_tensor_spec_value() ? key : "");
    for (std::size_t at = 0; const std::string& key : keys.size() == method.outputs.size() && !keys.contains("")
                                                          ? keys
                                                          : std::set<std::string>())
        method.outputs[at++].name = key;
    return method;
}
} // namespace

std::vector<Method> methodsOf(const tf::SavedObjectGraph& objects)
{
    std::vector<Method> methods;
    std::vector<Method> reached{{rootObject, ""}};
    std::set<int> seen{rootObject, childOf(objects, rootObject, "signatures")};
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const Method parent = reached[next];
        const tf::SavedObject& object = objects.nodes(parent.object);
        if (object.has_function() || object.has_bare_concrete_function())
            methods.push_back(parent);
        // A resource's functions make and fill it, and are derived with it.
        else if (!object.has_resource())
            for (const auto& child : object.children())
                if (seen.insert(child.node_id()).second)
                    reached.push_back(
                        {child.node_id(), cat(parent.path, parent.path.empty() ? "" : ".", child.local_name())});
    }
    return methods;
}

std::vector<TracedMethod> tracedMethodsOf(const Model& model)
{
    if (!model.meta || !isWellFormed(model.meta->object_graph_def()))
        return {};
    const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
    std::vector<TracedMethod> traced;
    for (const auto& [object, path] : methodsOf(objects)) {
        for (const std::string& trace : tracesOf(objects.nodes(object))) {
            const Function* function = model.library.find(trace);
            if (function && function->header->signature().output_arg_size() > 0)
                traced.push_back(describeTrace(path, *function, objects.concrete_functions().at(trace)));
        }
    }
    return traced;
}

std::string mainMethodFunction(const Model& model)
{
    const std::vector<TracedMethod> methods =
        servingSignatureKey(model).empty() ? tracedMethodsOf(model) : std::vector<TracedMethod>();
    if (methods.empty())
        return {};
    const auto called = std::ranges::find(methods, "__call__", &TracedMethod::path);
    const std::string& function = (called == methods.end() ? methods.front() : *called).function;
    const std::vector<std::string> below = servingPath(model, function);
    return below.empty() ? function : below.back();
}

Refusal lackOfSignature(const Model& model)
{
    const std::vector<TracedMethod> methods = tracedMethodsOf(model);
    return Refusal("the model has no signature",
                   methods.empty()
                       ? Remedy{"name its outputs with", {"--to"}}
                       : Remedy{"make one of a method with", {"serve-method " + methods[0].path}, Remedy::Kind::Step});
}
} // namespace graft
