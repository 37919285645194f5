// Where TensorFlow's importer knows less than Graft's inference, whatever the op's rule.
#include "model/shapes/import_limits.h"

#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
/// Empty if the importer finds no values. It computes a tensor whose inputs are all constant. Failing that, it can
/// still read a shape, or one size, through the few ops with which programs take shapes apart and put them together.
std::optional<ImportFolding> foldingOf(const ShapeContext& context, const Fact& output)
{
    const Op& op = context.op();
    if (op.is({"Const", "HostConst", "Shape", "ShapeN", "Rank", "Size"}))
        return ImportFolding::Computed;
    if (op.type == "VariableShape")
        return ImportFolding::ShapeOnly;
    if (isEnter(op) || isExit(op) || isMerge(op) || isSwitch(op) || context.inputCount() == 0 || !op.definition ||
        op.definition->is_stateful())
        return std::nullopt;
    bool isConstant = true;
    bool isPacked = op.type == "Pack";
    for (int slot = 0; slot < context.inputCount(); ++slot) {
        isConstant = isConstant && context.fact(slot).isConstant();
        isPacked = isPacked || context.fact(slot).folding == ImportFolding::Packed;
    }
    const bool buildsShape = op.is({"Pack", "Concat", "ConcatV2", "StridedSlice", "Cast"});
    if (isConstant)
        return buildsShape && isPacked ? ImportFolding::Packed : ImportFolding::Computed;
    if (output.shape->empty() && op.is({"StridedSlice", "Unpack"}) &&
        context.fact(0).folding == ImportFolding::Computed)
        return ImportFolding::Computed;
    return buildsShape && output.shape->size() == 1 ? std::optional(ImportFolding::ShapeOnly) : std::nullopt;
}
} // namespace

void keepFoldedValues(const ShapeContext& context, std::span<Fact> outputs)
{
    for (Fact& output : outputs) {
        if (output.values.empty() && elementCount(output.shape) != 0)
            continue;
        const std::optional<ImportFolding> folding = foldingOf(context, output);
        output.folding = folding.value_or(ImportFolding::ShapeOnly);
        if (!folding)
            output.values.clear();
    }
}

void importCall(ShapeContext& context)
{
    const bool isLoop = context.op().has(Trait::While);
    if (!isLoop && !context.op().has(Trait::If) && !context.op().has(Trait::Case))
        return;
    const auto& declared = context.op().attr("output_shapes").list().shape();
    if (!declared.empty() && declared.size() != context.outputCount())
        ShapeContext::refuseAttr("output_shapes", cat("has ", counted(declared.size(), "shape"), " for ",
                                                      counted(context.outputCount(), "output")));
    for (int port = 0; port < context.outputCount(); ++port)
        context.set(port, !declared.empty() ? shapeFromProto(declared[port]) : isLoop ? context.in(port) : Shape());
}

std::vector<Fact> importedArguments(const Function& function)
{
    const tf::FunctionDef& header = *function.header;
    const auto listed = [](const auto& attrs, const char* key, int index) -> const tf::TensorShapeProto* {
        const auto found = attrs.find(key);
        return found != attrs.end() && index < found->second.list().shape_size() ? &found->second.list().shape(index)
                                                                                 : nullptr;
    };
    std::vector<Fact> arguments(header.signature().input_arg_size());
    const Op none;
    ShapeContext context(none, {}, arguments, 0);
    for (int at = 0; at < context.outputCount(); ++at) {
        const tf::OpDef::ArgDef& argument = header.signature().input_arg(at);
        const tf::TensorShapeProto* shape =
            header.arg_attr().contains(at) ? listed(header.arg_attr().at(at).attr(), "_output_shapes", 0) : nullptr;
        if (!shape && (argument.type() != tf::DT_RESOURCE || argument.handle_data().empty()))
            shape = listed(header.attr(), "_input_shapes", at);
        Fact fact{.shape = shape ? shapeFromProto(*shape) : Shape()};
        if (argument.type() == tf::DT_RESOURCE && argument.handle_data_size() == 1)
            fact.contents = shapeFromProto(argument.handle_data(0).shape());
        context.setFact(at, std::move(fact));
    }
    return arguments;
}
} // namespace graft
