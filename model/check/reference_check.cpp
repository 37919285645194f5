#include "model/check/reference_check.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/colocation.h"
#include "model/graph/names.h"

#include <algorithm>

namespace graft {
namespace {
/// The graph version of the TensorFlow that the op table was exported from.
constexpr int knownGraphVersion = 2129;

/// One part between slashes, as either TensorFlow's C++ or its Python reads it.
bool isDevicePart(std::string_view part)
{
    const std::vector<std::string> fields = split(part, ':');
    const std::string& key = fields[0];
    const auto endsInIndex = [&] { return fields.back() == "*" || parseNumber<unsigned>(fields.back()).has_value(); };
    if (key == "job")
        return fields.size() == 2;
    if (key == "replica" || key == "task")
        return fields.size() == 2 && endsInIndex();
    if (key == "device")
        return fields.size() > 1 && !fields[1].empty() && (fields.size() == 2 || (fields.size() == 3 && endsInIndex()));
    constexpr std::array<std::string_view, 6> bareTypes{"cpu", "CPU", "gpu", "GPU", "tpu", "TPU"};
    return std::ranges::count(bareTypes, key) > 0 && (fields.size() == 1 || (fields.size() == 2 && endsInIndex()));
}

void checkDevice(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    if (std::ranges::all_of(split(op.device, '/'),
                            [](const std::string& part) { return part.empty() || isDevicePart(part); }))
        return;
    inspection
        .error(id, "device", cat(op.name, " has the malformed device ", op.device, " (write /job:a/device:GPU:0)"))
        .fix = fixIn(inspection, "Clear the device", {{"set-device", "", opName(inspection.graph, id)}});
}

void checkColocation(Inspection& inspection, OpId id)
{
    const Graph& graph = inspection.graph;
    const Op& op = graph.op(id);
    const auto isGone = [&](const std::string& name) {
        const OpId anchor = graph.find(name);
        return anchor == noOp || graph.op(anchor).kind == OpKind::Missing;
    };
    std::vector<std::string> gone = colocatedWith(op);
    std::erase_if(gone, std::not_fn(isGone));
    if (gone.empty())
        return;
    const Attrs mended = *mapColocation(op, [&](const std::string& name) { return isGone(name) ? "" : name; });
    const tf::AttrValue* rest = mended.find("_class");
    inspection
        .error(id, "colocation", cat(op.name, " is colocated with ", listSome(gone), ", which is not in the graph"))
        .fix = fixIn(inspection, "Drop the colocation",
                     {rest ? Words{"set-attr", opName(graph, id), "_class=" + attrText(*rest)}
                           : Words{"unset-attr", opName(graph, id), "_class"}});
}

/// The dtypes that a call passes or expects, against the callee's own.
void checkCallTypes(Inspection& inspection, OpId id, const Function& callee)
{
    const Op& op = inspection.graph.op(id);
    const tf::OpDef& signature = callee.header->signature();
    for (const auto& [key, arguments] :
         {std::pair("Tin", &signature.input_arg()), std::pair("Tout", &signature.output_arg())}) {
        const bool isGeneric = std::ranges::any_of(*arguments, [](const tf::OpDef::ArgDef& argument) {
            return argument.type() == tf::DT_INVALID || !argument.number_attr().empty();
        });
        const tf::AttrValue& declared = op.attr(key);
        if (isGeneric || !declared.has_list() ||
            std::ranges::equal(declared.list().type(), *arguments, {}, {},
                               [](const tf::OpDef::ArgDef& argument) { return static_cast<int>(argument.type()); }))
            continue;
        inspection.error(
            id, cat("call/", key),
            cat(op.name, " has ", key, '=', attrText(declared), ", and the function ", callee.name(), " has [",
                join(*arguments, ",", [](const auto& argument) { return dtypeName(argument.type()); }), ']'));
    }
}

void checkCalledFunctions(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    const std::vector<std::string> names = functionsInAttrs(op);
    if (names.empty())
        return;
    for (const std::string& name : std::set(names.begin(), names.end())) {
        if (inspection.model.library.find(name) || inspection.model.definition(name))
            continue;
        Problem& problem = inspection.error(
            id, "function/" + name, cat(op.name, " refers to the function ", name, ", which is not in the library"));
        // Nothing is known to look up a function that only a private attr or a custom op names.
        if (!op.definition || std::ranges::none_of(op.definition->attr(), [](const auto& declared) {
                return declared.type() == "func" || declared.type() == "list(func)";
            }))
            problem.severity = Severity::Warning;
    }
    if (isPartitionedCall(op) || op.has(Trait::If))
        for (const Callee& callee : calleesOf(inspection.model, op))
            checkCallTypes(inspection, id, *inspection.model.library.find(callee.function));
}

void checkVersions(Inspection& inspection)
{
    const tf::VersionDef& versions = inspection.model.graphHeader->versions();
    if (versions.producer() < 0)
        inspection.error(noOp, "producer", cat("the graph's version ", versions.producer(), " is negative"));
    if (versions.min_consumer() > knownGraphVersion)
        inspection.error(noOp, "min-consumer",
                         cat("the graph asks for a reader of version ", versions.min_consumer(),
                             ", and TensorFlow 2.19 has ", knownGraphVersion));
    if (std::ranges::count(versions.bad_consumers(), knownGraphVersion) > 0)
        inspection.error(noOp, "bad-consumer", "the graph lists TensorFlow 2.19 among its bad_consumers");
}
} // namespace

void checkOpReferences(Inspection& inspection, OpId id)
{
    if (!inspection.graph.op(id).device.empty())
        checkDevice(inspection, id);
    // In a function, TensorFlow lets colocation dangle, and its own exports do.
    if (inspection.function.empty())
        checkColocation(inspection, id);
    checkCalledFunctions(inspection, id);
}

void checkVersionsAndLibrary(Inspection& inspection)
{
    checkVersions(inspection);
    const Model& model = inspection.model;
    for (const FunctionPtr& function : model.library.functions()) {
        const std::string& name = function->name();
        if (model.library.isShadowed(*function))
            inspection.error(noOp, "two-functions/" + name, cat("two different functions are named ", name));
        if (builtinOps().find(name))
            inspection.error(noOp, "function-name/" + name, cat("the function ", name, " is named like an op type"));
    }
    for (const tf::GradientDef& entry : model.graphHeader->library().gradient())
        for (const std::string* name : {&entry.function_name(), &entry.gradient_func()})
            if (!model.library.find(*name) && !model.library.functions().empty())
                inspection.error(noOp, "gradient/" + *name,
                                 cat("a gradient entry names the function ", *name, ", which is not in the library"));
}
} // namespace graft
