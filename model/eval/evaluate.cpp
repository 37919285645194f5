#include "model/eval/evaluate.h"

#include "model/eval/kernels/arithmetic.h"
#include "model/eval/kernels/casts.h"
#include "model/eval/kernels/joining.h"
#include "model/eval/kernels/products.h"
#include "model/eval/kernels/reductions.h"
#include "model/eval/kernels/reshaping.h"
#include "model/eval/kernels/slicing.h"
#include "model/eval/kernels/sources.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
const KernelTable& allKernels()
{
    static const KernelTable kernels = [] {
        KernelTable table;
        for (const auto addFamily : {addArithmeticKernels, addCastKernels, addReductionKernels, addReshapingKernels,
                                     addSlicingKernels, addJoiningKernels, addSourceKernels, addProductKernels})
            addFamily(table);
        return table;
    }();
    return kernels;
}

/// Whether TensorFlow 2.19 has no kernel on the CPU for a dtype that the op's definition allows.
bool lacksCpuKernel(const Op& op, DType type)
{
    const bool isWhole = elementKind(type) == ElementKind::Signed || elementKind(type) == ElementKind::Unsigned;
    const bool isSmall = type == tf::DT_HALF || type == tf::DT_BFLOAT16;
    if (op.type == "Dequantize")
        return type == tf::DT_QINT32;
    if (isQuantised(type))
        return !op.has(Trait::PassesInputs) && !op.has(Trait::KeepsValue) && !op.has(Trait::MeasuresInput) &&
               !op.is(
                   {"Reshape", "Squeeze", "ExpandDims", "ConcatV2", "Pack", "Gather", "GatherV2", "Equal", "NotEqual"});
    // Round has one, which gives zeros.
    if (op.is({"RealDiv", "Reciprocal", "Inv", "Round"}))
        return isWhole;
    if (op.is({"Mod", "TruncateMod", "Rint", "LinSpace"}))
        return isSmall;
    if (op.type == "Where")
        return isSmall || type == tf::DT_UINT32 || type == tf::DT_UINT64;
    if (op.type == "Tile")
        return type == tf::DT_UINT16;
    if (op.type == "Range")
        return isWhole && type != tf::DT_INT32 && type != tf::DT_INT64;
    if (op.has(Trait::MatrixProduct))
        return elementKind(type) == ElementKind::Unsigned;
    return op.type == "MatrixBandPart" && type == tf::DT_STRING;
}

bool fitsDefinition(const Op& op, std::span<const Array> inputs)
{
    if (!op.definition || inputs.empty() || inputCount(op) != std::ssize(inputs) || !outputCount(op))
        return false;
    for (int slot = 0; slot < std::ssize(inputs); ++slot)
        if (inputType(op, slot) != inputs[slot].dtype() || lacksCpuKernel(op, inputs[slot].dtype()))
            return false;
    return std::ranges::all_of(op.definition->attr(), [&](const tf::OpDef::AttrDef& declared) {
        const tf::AttrValue& value = op.attr(declared.name());
        const tf::AttrValue::ListValue& allowed = declared.allowed_values().list();
        return value.value_case() != tf::AttrValue::VALUE_NOT_SET &&
               (!value.has_type() || allowed.type().empty() || std::ranges::count(allowed.type(), value.type()) > 0) &&
               (!value.has_s() || allowed.s().empty() || std::ranges::count(allowed.s(), value.s()) > 0) &&
               (!value.has_i() || !declared.has_minimum() || value.i() >= declared.minimum());
    });
}
} // namespace

bool hasKernel(const Op& op)
{
    return op.kind == OpKind::Node && allKernels().find(op.type) != nullptr;
}

std::optional<Arrays> evaluate(const Op& op, std::span<const Array> inputs, std::int64_t mostElements)
try {
    if (!hasKernel(op) || !fitsDefinition(op, inputs))
        return std::nullopt;
    std::int64_t given = 0;
    for (const Array& input : inputs)
        given += input.size();
    Arrays results = (*allKernels().find(op.type))(KernelCall(op, inputs, std::max(mostElements, given)));
    return std::ssize(results) == outputCount(op) ? std::optional(std::move(results)) : std::nullopt;
} catch (const Declined&) {
    return std::nullopt;
}

std::optional<Array> evaluate(std::string type, std::initializer_list<Array> inputs)
{
    Op op = makeOp({}, std::move(type));
    op.attrs.set("T", typeAttr(inputs.begin()->dtype()));
    const std::optional<Arrays> results = evaluate(op, inputs);
    return results ? std::optional(results->front()) : std::nullopt;
}

std::optional<Array> constantValue(const Op& op, std::int64_t mostElements)
{
    for (const auto& [key, value] : op.attrs)
        if (key == "value" && op.kind == OpKind::Node && isConst(op) && value->has_tensor() &&
            value->tensor().dtype() == op.attr("dtype").type() && op.dataInputs().empty())
            return Array::of({value, &value->tensor()}, mostElements);
    return std::nullopt;
}

Array scalarArray(DType type, double number)
{
    Array array(type, {});
    if (array.kind() == ElementKind::Real || array.kind() == ElementKind::Complex)
        array.set(0, number);
    else
        array.set(0, array.kind() == ElementKind::Bool ? std::int64_t{number != 0} : static_cast<std::int64_t>(number));
    return array;
}
} // namespace graft
