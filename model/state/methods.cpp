#include "model/state/methods.h"

#include "model/graph/calls.h"
#include "model/graph/summary.h"

#include <algorithm>
#include <numeric>

namespace graft {
namespace {
/// A function that does nothing but call another.
struct Wrapping {
    std::string callee;
    /// For each of the callee's arguments, the wrapper's that it is given.
    std::vector<int> arguments;
    /// For each of the wrapper's results, the callee's that it is.
    std::vector<int> results;
};

std::optional<Wrapping> wrappingOf(const Model& model, const std::string& name)
{
    const Function* function = model.library.find(name);
    if (!function)
        return std::nullopt;
    const FunctionInterface ends(*function);
    const Graph& body = function->body;
    Wrapping wrapping;
    OpId call = noOp;
    for (const OpId result : ends.results) {
        if (result == noOp || body.op(result).inputs.empty())
            return std::nullopt;
        const Tensor source = behindIdentities(body, body.op(result).inputs[0]);
        if (!plainCallee(model, body.op(source.op)) || (call != noOp && call != source.op))
            return std::nullopt;
        call = source.op;
        wrapping.results.push_back(source.port);
    }
    if (call == noOp)
        return std::nullopt;
    wrapping.callee = plainCallee(model, body.op(call))->name();
    for (const Tensor input : body.op(call).dataInputs()) {
        const auto argument = std::ranges::find(ends.arguments, behindIdentities(body, input).op);
        if (argument == ends.arguments.end())
            return std::nullopt;
        wrapping.arguments.push_back(static_cast<int>(argument - ends.arguments.begin()));
    }
    return wrapping;
}

/// The ends at these positions, leaving out those past the last: they are bound objects.
std::vector<End> endsAt(const std::vector<End>& ends, const std::vector<int>& positions)
{
    std::vector<End> chosen;
    for (const int position : positions)
        if (position < std::ssize(ends))
            chosen.push_back(ends[position]);
    return chosen;
}

/// The reverse: each end goes to its position. A position that gets none holds an end that matches nothing.
std::vector<End> endsPlacedAt(const std::vector<End>& ends, const std::vector<int>& positions)
{
    std::vector<End> placed;
    for (std::size_t at = 0; at < std::min(ends.size(), positions.size()); ++at) {
        placed.resize(std::max<std::size_t>(placed.size(), positions[at] + 1));
        placed[positions[at]] = ends[at];
    }
    return placed;
}

/// In the order of the signature's function.
Ends endsAsCalled(const Model& model, const std::string& key)
{
    const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
    const auto& keywords = objects.nodes(childOf(objects, childOf(objects, rootObject, "signatures"), key))
                               .bare_concrete_function()
                               .argument_keywords();
    Ends ends = signatureEnds(model.top, model.meta->signature_def().at(key));
    std::ranges::stable_sort(ends.inputs, {},
                             [&](const End& end) { return std::ranges::find(keywords, end.key) - keywords.begin(); });
    return ends;
}

/// Where each old end is among the new, by key or else by tensor. Nothing if one is missing.
std::optional<std::vector<int>> positionsAmong(const std::vector<End>& old, const std::vector<End>& now)
{
    std::vector<int> positions;
    for (const End& end : old) {
        auto found = std::ranges::find(now, end.key, &End::key);
        if (found == now.end())
            found = std::ranges::find(now, end.tensor, &End::tensor);
        if (found == now.end())
            return old.size() == 1 && now.size() == 1 ? std::optional(std::vector{0}) : std::nullopt;
        // The parts of a composite tensor share their key.
        const int position = static_cast<int>(found - now.begin());
        positions.push_back(position + static_cast<int>(std::count_if(
                                           old.data(), &end, [&](const End& other) { return other.key == end.key; })));
    }
    return std::ranges::all_of(positions, [&](int position) { return position < std::ssize(now); })
               ? std::optional(positions)
               : std::nullopt;
}

std::vector<int> allPositions(const std::vector<End>& ends)
{
    std::vector<int> positions(ends.size());
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
}

/// Takes the callee's inputs in the order `inputs`, then its bound objects, and gives the results `outputs`.
Function makeWrapper(std::string name, const Function& callee, const std::vector<TensorSpec>& specs,
                     const std::vector<int>& inputs, const std::vector<int>& outputs)
{
    const tf::OpDef& signature = callee.header->signature();
    FunctionBuilder builder(std::move(name));
    Op call = makeCall("call", callee, std::vector<Tensor>(signature.input_arg_size()));
    for (const int position : inputs)
        call.inputs[position] = builder.addArgument(specs[position].name, specs[position].dtype, specs[position].shape);
    for (int position = std::ssize(inputs); position < signature.input_arg_size(); ++position) {
        const tf::OpDef::ArgDef& bound = signature.input_arg(position);
        call.inputs[position] = builder.addArgument(
            bound.name(), bound.type(),
            shapeFromProto(callee.header->arg_attr().at(position).attr().at("_output_shapes").list().shape(0)));
        for (const auto& content : bound.handle_data())
            builder.describeResource(content.dtype(), shapeFromProto(content.shape()));
    }
    const OpId id = builder.add(std::move(call));
    builder.addEffect(id);
    for (const int port : outputs)
        builder.addResult({id, port}, signature.output_arg(port).type());
    return builder.finish();
}

/// The method takes the signature's inputs one by one, under their names.
void takePlainArguments(tf::SavedFunction& method, tf::SavedConcreteFunction& described,
                        const std::vector<TensorSpec>& inputs)
{
    std::vector<std::string> names(inputs.size());
    std::ranges::transform(inputs, names.begin(), [](const TensorSpec& spec) { return parameterName(spec.name); });
    *described.mutable_canonicalized_input_signature() = callArguments(inputs);
    const auto compiles = method.function_spec().jit_compile();
    *method.mutable_function_spec() = functionSpecOf(names);
    method.mutable_function_spec()->set_jit_compile(compiles);
    *method.mutable_function_spec()->mutable_input_signature() =
        described.canonicalized_input_signature().tuple_value().values(0);
    method.clear_concrete_functions();
}

Structure plainResults(const std::vector<TensorSpec>& outputs)
{
    std::map<std::string, Structure> byKey;
    for (const TensorSpec& spec : outputs)
        byKey[spec.name] = structureOf(spec);
    return outputs.size() == 1 ? structureOf(outputs[0]) : dictOf(byKey);
}
} // namespace

std::string signatureFunction(const tf::SavedObjectGraph& objects, const std::string& key)
{
    const int object = childOf(objects, childOf(objects, rootObject, "signatures"), key);
    return object < 0 ? std::string() : objects.nodes(object).bare_concrete_function().concrete_function_name();
}

std::vector<TensorSpec> specsOf(const Graph& graph, const std::vector<End>& ends)
{
    std::vector<TensorSpec> specs(ends.size());
    std::ranges::transform(ends, specs.begin(), [&](const End& end) {
        return TensorSpec{end.key, baseType(graph.dtype(end.tensor)), end.declaredShape};
    });
    return specs;
}

std::vector<MethodLink> findMethodLinks(const Model& edited)
{
    const Model& model = edited.origin.opened->model();
    const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
    std::multimap<std::string, std::string> keysByFunction;
    std::multimap<std::string, std::pair<std::string, Wrapping>> keysByCallee;
    for (const std::string& key : signatureKeys(model)) {
        const std::string function = signatureFunction(objects, key);
        keysByFunction.emplace(function, key);
        if (const std::optional<Wrapping> wrapping = wrappingOf(model, function))
            keysByCallee.emplace(wrapping->callee, std::pair(key, *wrapping));
    }
    std::vector<MethodLink> links;
    for (int object = 0; object < objects.nodes_size(); ++object) {
        std::vector<MethodLink> own;
        for (const std::string& trace : objects.nodes(object).function().concrete_functions()) {
            for (auto [entry, end] = keysByCallee.equal_range(trace); entry != end; ++entry) {
                const auto& [key, wrapping] = entry->second;
                const Ends ends = endsAsCalled(model, key);
                own.push_back(
                    {object,
                     trace,
                     key,
                     {endsAt(ends.inputs, wrapping.arguments), endsPlacedAt(ends.outputs, wrapping.results)}});
            }
            const std::optional<Wrapping> wrapping = wrappingOf(model, trace);
            for (auto [entry, end] = keysByFunction.equal_range(wrapping ? wrapping->callee : trace);
                 wrapping && entry != end; ++entry) {
                const Ends ends = endsAsCalled(model, entry->second);
                own.push_back(
                    {object,
                     trace,
                     entry->second,
                     {endsPlacedAt(ends.inputs, wrapping->arguments), endsAt(ends.outputs, wrapping->results)}});
            }
        }
        const auto rank = [&](const MethodLink& link) {
            return std::tuple(!edited.meta->signature_def().contains(link.signature),
                              childOf(objects, rootObject, link.signature) != object,
                              link.signature != "serving_default");
        };
        if (!own.empty())
            links.push_back(*std::ranges::min_element(own, {}, rank));
    }
    return links;
}

void relinkMethod(const Model& model, Outliner& outliner, ObjectGraph& objects, const MethodLink& link,
                  const std::string& function, const Ends& ends)
{
    tf::SavedFunction& method = *objects[link.object].mutable_function();
    tf::SavedConcreteFunction described = objects.proto().concrete_functions().at(link.trace);
    const auto specsAt = [&](const std::vector<End>& side, const std::vector<int>& positions) {
        return specsOf(model.top, endsAt(side, positions));
    };

    std::optional<std::vector<int>> inputs = positionsAmong(link.ends.inputs, ends.inputs);
    if (inputs && std::ranges::is_permutation(*inputs, allPositions(ends.inputs)) &&
        retypeTensors(*described.mutable_canonicalized_input_signature(), specsAt(ends.inputs, *inputs))) {
        retypeTensors(*method.mutable_function_spec()->mutable_input_signature(), specsAt(ends.inputs, *inputs));
    } else {
        inputs = allPositions(ends.inputs);
        takePlainArguments(method, described, specsAt(ends.inputs, *inputs));
    }
    std::optional<std::vector<int>> outputs = positionsAmong(link.ends.outputs, ends.outputs);
    const bool isComposite = !tensorsIn(*described.mutable_output_signature());
    if (!outputs ||
        (!isComposite && !retypeTensors(*described.mutable_output_signature(), specsAt(ends.outputs, *outputs)))) {
        outputs = allPositions(ends.outputs);
        *described.mutable_output_signature() = plainResults(specsAt(ends.outputs, *outputs));
    }

    const std::string name = outliner.freeFunctionName("method");
    const auto& bound = objects.proto().concrete_functions().at(function).bound_inputs();
    *described.mutable_bound_inputs() = bound;
    outliner.addFunction(
        makeWrapper(name, *model.library.find(function), specsOf(model.top, ends.inputs), *inputs, *outputs), {}) =
        described;
    auto& traces = *method.mutable_concrete_functions();
    traces.erase(std::ranges::remove(traces, link.trace).begin(), traces.end());
    method.add_concrete_functions(name);
    objects[link.object].clear_children();
    objects[link.object].clear_dependencies();
}
} // namespace graft
