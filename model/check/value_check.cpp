#include "model/check/value_check.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/eval/constant_folder.h"
#include "model/graph/argument_origins.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/state/variables.h"

#include <cmath>

namespace graft {
namespace {
/// Enough for the statistics of any layer, and little enough to read after each edit.
constexpr std::int64_t mostCheckedElements = 1 << 14;

bool holdsNaN(const Array& value)
{
    for (std::int64_t index = value.isFinite() ? value.size() : 0; index < value.size(); ++index)
        if (std::isnan(value.at<double>(index)))
            return true;
    return false;
}

class ValueCheck {
public:
    explicit ValueCheck(Inspection& inspection)
        : m_inspection(inspection)
        , m_graph(inspection.graph)
        , m_constants(m_graph, mostCheckedElements)
        , m_statistics(m_graph, mostCheckedElements, [this](OpId id) { return storedVector(id); })
    {
    }

    void check(OpId id)
    {
        const Op& op = m_graph.op(id);
        if (isConst(op))
            checkWeights(id);
        else if (op.has(Trait::FusedBatchNorm) && !op.attr("is_training").b() && op.dataInputs().size() >= 5)
            checkVariance(id);
        else if (op.type == "Dequantize" && op.dataInputs().size() == 3)
            checkRange(id);
        else if (op.is({"Rsqrt", "Sqrt", "Log", "Log1p", "Pow", "RealDiv", "Div"}))
            checkDomain(id, op.type == "Rsqrt" ? m_statistics : m_constants);
    }

private:
    void warn(OpId id, const std::string& cause)
    {
        m_inspection.warning(
            id, "nan", cat(opName(m_graph, id), " (", m_graph.op(id).type, ") gives NaN for every input: ", cause));
    }

    /// Only of the functions behind the default signature, since finding what an argument stands for is slow.
    std::optional<Array> storedVector(OpId id)
    try {
        const Model& model = m_inspection.model;
        if (m_graph.op(id).kind == OpKind::Node && !isVariable(m_graph.op(id)))
            return std::nullopt;
        if (m_graph.op(id).kind == OpKind::Argument) {
            if (!m_captured)
                m_captured = std::ranges::count(servingPath(model), m_inspection.function) > 0
                                 ? capturedWeights(model, m_inspection.function)
                                 : std::map<OpId, OpId>();
            id = m_captured->contains(id) ? m_captured->at(id) : noOp;
        } else if (!m_inspection.function.empty()) {
            return std::nullopt;
        }
        if (id == noOp || !isVariable(model.top.op(id)) || !hasCheckpoint(model))
            return id == noOp ? std::nullopt : constantValue(model.top.op(id), mostCheckedElements);
        const Shape shape = shapeFromProto(model.top.op(id).attr("shape").shape());
        if (!shape || shape->size() != 1 || elementCount(shape).value_or(INT64_MAX) > mostCheckedElements)
            return std::nullopt;
        if (!m_stored)
            m_stored.emplace(model);
        return Array::of(std::make_shared<const tf::TensorProto>(m_stored->read(id)), mostCheckedElements);
    } catch (const Error&) {
        return std::nullopt; // Another check tells of a checkpoint that cannot be read.
    }

    void checkWeights(OpId id)
    {
        // As the filling of a Select or a Pad, a NaN may be meant.
        const auto computesWithIt = [&](const Use& use) {
            const Op& reader = m_graph.op(use.op);
            return !use.isControl() &&
                   (reader.has(Trait::MatrixProduct) || reader.has(Trait::Convolution) ||
                    reader.has(Trait::FusedBatchNorm) || reader.is({"BiasAdd", "Add", "AddV2", "Sub", "Mul"}));
        };
        const auto leadsToArithmetic = [&](const Use& use) {
            return computesWithIt(use) ||
                   (isIdentity(m_graph.op(use.op)) && std::ranges::any_of(m_graph.uses(use.op), computesWithIt));
        };
        const Op& op = m_graph.op(id);
        if (elementKind(op.attr("dtype").type()) != ElementKind::Real ||
            std::ranges::none_of(m_graph.uses(id), leadsToArithmetic))
            return;
        if (const std::optional<Array> value = constantValue(op, mostCheckedElements); value && holdsNaN(*value))
            warn(id, "its value holds one");
    }

    void checkVariance(OpId id)
    {
        const Op& op = m_graph.op(id);
        const Array* variance = m_statistics.valueOf(op.inputs[4]);
        for (std::int64_t channel = 0; variance && variance->kind() == ElementKind::Real && channel < variance->size();
             ++channel) {
            if (const auto value = variance->at<double>(channel); value + op.attr("epsilon").f() < 0) {
                warn(id, cat("the variance of channel ", channel, " is ", static_cast<float>(value)));
                return;
            }
        }
    }

    /// One element stands for all the weights.
    void checkRange(OpId id)
    {
        const Op& op = m_graph.op(id);
        const Array* least = m_constants.valueOf(op.inputs[1]);
        const Array* most = m_constants.valueOf(op.inputs[2]);
        if (!least || !most || !isQuantised(op.attr("T").type()))
            return;
        const std::optional<Arrays> results = evaluate(op, std::array{Array(op.attr("T").type(), {}), *least, *most});
        if (results && holdsNaN(results->front()))
            warn(id, cat("its range, from ", static_cast<float>(least->at<double>(0)), " to ",
                         static_cast<float>(most->at<double>(0)), ", cannot be divided into steps"));
    }

    void checkDomain(OpId id, ConstantFolder& folder)
    {
        const Array* result = folder.valueOf({id, 0});
        const auto isToBlame = [&](Tensor input) { return holdsNaN(*folder.valueOf(input)); };
        if (result && holdsNaN(*result) && std::ranges::none_of(m_graph.op(id).dataInputs(), isToBlame))
            warn(id, m_graph.op(id).has(Trait::Division)
                         ? "it divides 0 by 0, or Inf by Inf"
                         : tensorName(m_graph, m_graph.op(id).inputs[0]) + " holds a negative number");
    }

    Inspection& m_inspection;
    const Graph& m_graph;
    ConstantFolder m_constants;
    /// It also reads stored vectors.
    ConstantFolder m_statistics;
    std::optional<std::map<OpId, OpId>> m_captured;
    std::optional<StoredVariables> m_stored;
};
} // namespace

void checkValues(Inspection& inspection, const Progress& progress)
{
    ValueCheck values(inspection);
    for (const OpId id : inspection.graph.nodes()) {
        progress.throwIfCancelled();
        values.check(id);
    }
}
} // namespace graft
