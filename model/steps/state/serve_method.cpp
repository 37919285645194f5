#include "model/steps/state/serve_method.h"

#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/edit/signatures.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/method_list.h"
#include "model/state/model_state.h"
#include "model/state/serving.h"

namespace graft {
namespace {
TracedMethod chosenTrace(const Model& model, const StepInput& input)
{
    const std::string path = input.one("PATH");
    std::vector<TracedMethod> traces = tracedMethodsOf(model);
    Words paths;
    for (const TracedMethod& trace : traces)
        if (paths.empty() || paths.back() != trace.path)
            paths.push_back(trace.path);
    std::erase_if(traces, [&](const TracedMethod& trace) { return trace.path != path; });
    if (traces.empty())
        throw Refusal(paths.empty() ? "the model has no traced methods"
                                    : cat("there is no method ", path, " (there are ", listSome(paths, 10), ')'));
    const std::optional<int> number = input.has("--trace") ? parseNumber<int>(input.one("--trace")) : 1;
    if (number && *number >= 1 && *number <= std::ssize(traces) && (input.has("--trace") || traces.size() == 1))
        return traces[*number - 1];
    // They may differ in no more than a flag for training, so none is taken unasked.
    Diagnostic refusal{cat(path, " has ", counted(std::ssize(traces), "trace")),
                       Remedy{"choose one with", {"--trace"}}};
    const auto describe = [](const TensorSpec& spec) {
        return cat(spec.name, ' ', dtypeName(spec.dtype), ' ', shapeText(spec.shape));
    };
    for (int at = 0; const TracedMethod& trace : traces)
        refusal.details.push_back(
            {cat(++at, " takes ", trace.inputs.empty() ? "nothing" : join(trace.inputs, ", ", describe))});
    throw Refusal(std::move(refusal));
}

/// Where the top level has an object that a trace is bound to.
Tensor tensorOfObject(const Model& model, const ModelState& state, int id)
{
    for (ResourceId resource = 0; resource < std::ssize(state.resources()); ++resource)
        if (state.binding(resource).object == id && state.resources()[resource].handle.op != noOp)
            return state.resources()[resource].handle;
    const tf::SavedObject& object = model.meta->object_graph_def().nodes(id);
    OpId op = object.has_constant() ? model.top.find(object.constant().operation()) : noOp;
    if (const int asset = object.asset().asset_file_def_index();
        object.has_asset() && asset >= 0 && asset < model.meta->asset_file_def_size())
        op = assetOp(model.top, model.meta->asset_file_def(asset));
    if (op == noOp)
        throw Refusal("the method reads an object that the graph does not have (export the model with a signature)");
    return {op, 0};
}

void serveMethod(PatchBuilder& patch, const StepInput& input)
{
    const Model& model = patch.original();
    const TracedMethod method = chosenTrace(model, input);
    const std::string key = input.optional("--key").value_or("serving_default");
    if (key.empty() || key.starts_with("__saved_model_") || model.meta->signature_def().contains(key))
        throw Refusal(cat("the key \"", key, "\" is not free"), {"choose another with", {"--key"}});
    std::vector<Tensor> arguments;
    arguments.reserve(method.inputs.size());
    for (const TensorSpec& spec : method.inputs)
        arguments.push_back({patch.add(makePlaceholder(patch.freeName(parameterName(cat(key, '_', spec.name))),
                                                       spec.dtype, spec.shape)),
                             0});
    const ModelState state(model);
    for (const int object : model.meta->object_graph_def().concrete_functions().at(method.function).bound_inputs())
        arguments.push_back(tensorOfObject(model, state, object));
    const OpId call =
        patch.add(makeCall(patch.freeName("StatefulPartitionedCall"), *model.library.find(method.function), arguments));

    tf::SignatureDef& signature = (*patch.editMeta().mutable_signature_def())[key];
    signature.set_method_name("tensorflow/serving/predict");
    for (std::size_t at = 0; const TensorSpec& spec : method.inputs)
        (*signature.mutable_inputs())[spec.name] = tensorInfoOf(patch.graph(), arguments[at++], spec.shape);
    for (int port = 0; const TensorSpec& spec : method.outputs)
        (*signature.mutable_outputs())[spec.name] = tensorInfoOf(patch.graph(), {call, port++}, spec.shape);
    patch.partTwins();
    patch.keepShapes();
    patch.sumUp(cat("signature ", key, " runs ", method.path));
}
} // namespace

StepKind serveMethodStep()
{
    return {{"serve-method",
             "Makes a signature of a method that Python has traced.",
             "serve-method __call__ --trace 2",
             {{"PATH", Arity::One, "The method, such as __call__ or net.encode."},
              {"--trace", Arity::Optional, "Which of its traces, from 1, if it has several.", "N"},
              {"--key", Arity::Optional, "The signature's. Default: serving_default.", "KEY"}}},
            serveMethod,
            WorksIn::TopLevel};
}
} // namespace graft
