#include "model/eval/packed_weights.h"

#include "model/base/error.h"
#include "model/eval/evaluate.h"

#include <cmath>

namespace graft {
std::optional<PackedBytes> packedBytesAt(const Graph& graph, OpId id)
{
    constexpr double steps = 255;
    const Op& op = graph.op(id);
    if (op.type != "Dequantize" || op.dataInputs().size() != 3 || op.attr("T").type() != tf::DT_QUINT8 ||
        op.attr("dtype").type() != tf::DT_FLOAT || op.attr("mode").s() == "SCALED" ||
        !isConst(graph.op(op.inputs[0].op)))
        return std::nullopt;
    const std::optional<Array> least = constantValue(graph.op(op.inputs[1].op));
    const std::optional<Array> most = constantValue(graph.op(op.inputs[2].op));
    if (!least || !most || least->size() != 1 || most->size() != 1)
        return std::nullopt;
    PackedBytes packed{op.inputs[0].op, least->at<double>(0), (most->at<double>(0) - least->at<double>(0)) / steps};
    if (op.attr("mode").s() == "MIN_FIRST" && packed.step > 0)
        packed.least = std::round(packed.least / packed.step) * packed.step;
    return packed;
}

bool exceedsInt32(const tf::TensorProto& value)
try {
    if (value.dtype() != tf::DT_INT64 && value.dtype() != tf::DT_UINT64 && value.dtype() != tf::DT_UINT32)
        return false;
    const Elements elements(value);
    for (std::int64_t index = 0; index < elements.storedSize(); ++index)
        if (elements.real(index) < INT32_MIN || elements.real(index) > INT32_MAX)
            return true;
    return false;
} catch (const Refusal&) {
    return false; // The plain check reports a damaged constant.
}
} // namespace graft
