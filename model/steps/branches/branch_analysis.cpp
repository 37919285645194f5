#include "model/steps/branches/branch_analysis.h"

#include "model/walk/walk.h"

#include <algorithm>

namespace graft {
namespace {
constexpr std::int64_t mostKnownElements = 1 << 16;

bool isSelect(const Op& op)
{
    return op.has(Trait::Select) && op.dataInputs().size() == 3;
}

bool isLogic(const Op& op)
{
    return op.is({"LogicalAnd", "LogicalOr", "LogicalNot"}) ||
           (op.type == "Cast" && op.attr("DstT").type() == tf::DT_BOOL);
}
} // namespace

std::optional<double> BranchAnalysis::Known::selector() const
{
    return value.rank() == 0 && value.kind() <= ElementKind::Real ? std::optional(value.at<double>(0)) : std::nullopt;
}

BranchAnalysis::BranchAnalysis(const Graph& graph, const KnownValues& values, BranchOptions options)
    : m_graph(graph)
    , m_options(std::move(options))
    , m_constants(graph, mostKnownElements)
    , m_order(topologicalOrder(graph))
{
    for (const OpId id : m_order) {
        const auto given = values.find(id);
        if (diesWithInputs(id)) {
            m_dead.insert(id);
        } else if (std::optional<Known> result = given != values.end() ? Known{given->second} : follow(id)) {
            result->guarded = result->guarded || std::ranges::any_of(graph.op(id).inputs, [this](Tensor input) {
                                  return input.isControl() && !isIdle(input);
                              });
            m_known.emplace(id, std::move(*result));
        }
    }
}

const BranchAnalysis::Known* BranchAnalysis::known(Tensor tensor) const
{
    const auto found = m_known.find(tensor.op);
    const bool carries = tensor.port == 0 || (tensor.port == 1 && isSwitch(m_graph.op(tensor.op)));
    return found != m_known.end() && carries ? &found->second : nullptr;
}

const BranchAnalysis::Known* BranchAnalysis::decision(OpId id) const
{
    const Op& op = m_graph.op(id);
    const Known* predicate = nullptr;
    if (isSwitch(op) && op.inputs.size() >= 2 && !op.inputs[0].isControl())
        predicate = known(op.inputs[1]);
    else if (isIfOrCase(op) && !op.inputs.empty())
        predicate = known(op.inputs[0]);
    return predicate && predicate->selector() && !m_options.fed.contains(id) ? predicate : nullptr;
}

std::optional<int> BranchAnalysis::selectedSlot(OpId id) const
{
    const Op& op = m_graph.op(id);
    const Known* condition =
        m_options.resolvesSelects && isSelect(op) && !m_options.fed.contains(id) ? known(op.inputs[0]) : nullptr;
    if (!condition || !condition->value.isUniform() || isDead(id))
        return std::nullopt;
    return condition->value.isAll(0) ? 2 : 1;
}

bool BranchAnalysis::isDead(Tensor tensor) const
{
    if (isDead(tensor.op))
        return true;
    const Known* predicate = isSwitch(m_graph.op(tensor.op)) ? decision(tensor.op) : nullptr;
    return predicate && !tensor.isControl() && tensor.port != (predicate->selector() != 0 ? 1 : 0);
}

bool BranchAnalysis::isIdle(Tensor edge) const
{
    const Known* source = edge.isControl() ? known({edge.op, 0}) : nullptr;
    return source && !source->guarded;
}

bool BranchAnalysis::diesWithInputs(OpId id) const
{
    const Op& op = m_graph.op(id);
    if (!isMerge(op))
        return op.kind == OpKind::Node && op.type != "ControlTrigger" &&
               std::ranges::any_of(op.inputs, [this](Tensor input) { return isDead(input); });
    std::vector<Tensor> entries = op.dataInputs();
    std::erase_if(entries, [&](Tensor input) { return isBackEdge(m_graph, input, id); });
    return !entries.empty() && std::ranges::all_of(entries, [this](Tensor input) { return isDead(input); });
}

std::optional<BranchAnalysis::Known> BranchAnalysis::settledLogic(const Op& op, std::span<const Tensor> inputs) const
{
    if (!op.is({"LogicalAnd", "LogicalOr"}))
        return std::nullopt;
    const double settling = op.type == "LogicalOr" ? 1 : 0;
    for (const Tensor input : inputs)
        if (const Known* operand = known(input); operand && operand->selector() == settling)
            return Known{operand->value, true, true};
    return std::nullopt;
}

std::optional<BranchAnalysis::Known> BranchAnalysis::computed(const Op& op, std::span<const Tensor> inputs)
{
    Arrays values;
    bool guarded = false;
    bool lacksShape = false;
    for (const Tensor input : inputs) {
        if (const Known* operand = known(input)) {
            values.push_back(operand->value);
            guarded = guarded || operand->guarded;
            lacksShape = lacksShape || operand->lacksShape;
        } else if (const Array* constant = m_options.folds ? m_constants.valueOf(input) : nullptr) {
            values.push_back(*constant);
            guarded = guarded || std::ranges::any_of(walkBackward(m_graph, {&input.op, 1}, {}).ids(), [&](OpId id) {
                          return m_graph.op(id).has(Trait::RoutesControl) || !m_graph.op(id).controlInputs().empty();
                      });
        } else {
            return std::nullopt;
        }
    }
    const bool needsShape = !op.has(Trait::Elementwise) && op.type != "Squeeze";
    const std::optional<Arrays> results =
        lacksShape && needsShape ? std::nullopt : evaluate(op, values, mostKnownElements);
    return results && results->size() == 1 ? std::optional(Known{results->front(), guarded, lacksShape}) : std::nullopt;
}

std::optional<BranchAnalysis::Known> BranchAnalysis::follow(OpId id)
{
    const Op& op = m_graph.op(id);
    if (m_options.fed.contains(id) ||
        std::ranges::none_of(op.inputs, [this](Tensor input) { return known(input) != nullptr; }))
        return std::nullopt;
    std::vector<Tensor> live = op.dataInputs();
    std::erase_if(live, [this](Tensor input) { return isDead(input); });
    if (live.empty())
        return std::nullopt;
    const Known* first = known(live[0]);
    if (first && (op.has(Trait::KeepsValue) || (isMerge(op) && live.size() == 1)))
        return *first;
    if (first && (isEnter(op) || isSwitch(op)))
        return Known{first->value, isEnter(op) || first->guarded || !decision(id) || decision(id)->guarded,
                     first->lacksShape};
    if (!m_options.folds && !isLogic(op) && op.type != "Squeeze")
        return std::nullopt;
    if (std::optional<Known> result = computed(op, live))
        return result;
    return settledLogic(op, live);
}

KnownValues decidingConstants(const Graph& graph, const OpSet& fed)
{
    KnownValues constants;
    OpSet seen;
    for (const OpId id : graph.nodes()) {
        const Op& op = graph.op(id);
        const std::size_t slot = isSwitch(op) ? 1 : 0;
        if ((!isSwitch(op) && !isIfOrCase(op) && !isSelect(op)) || slot >= op.inputs.size())
            continue;
        for (OpId at = op.inputs[slot].op; seen.insert(at) && !fed.contains(at);) {
            const Op& carrier = graph.op(at);
            if (std::optional<Array> value = constantValue(carrier, mostKnownElements))
                constants.emplace(at, std::move(*value));
            else if ((carrier.has(Trait::KeepsValue) || isEnter(carrier) || isSwitch(carrier)) &&
                     !carrier.inputs.empty())
                at = carrier.inputs[0].op;
        }
    }
    return constants;
}
} // namespace graft
