#include "model/eval/constant_folder.h"

namespace graft {
namespace {
bool carriesValue(const Op& op)
{
    return isSwitch(op) || (isEnter(op) && op.attr("is_constant").b());
}
} // namespace

std::vector<Tensor> operandsOfValue(const Op& op)
{
    std::vector<Tensor> inputs = op.dataInputs();
    const bool passesOn = carriesValue(op) || op.has(Trait::GivesVariableValue);
    inputs.resize(passesOn ? std::min<std::size_t>(inputs.size(), 1) : hasKernel(op) ? inputs.size() : 0);
    return inputs;
}

const Array* ConstantFolder::known(Tensor tensor) const
{
    const auto found = m_values.find(tensor.op);
    return found != m_values.end() && tensor.port >= 0 && tensor.port < std::ssize(found->second)
               ? &found->second[tensor.port]
               : nullptr;
}

Arrays ConstantFolder::compute(OpId id, const std::vector<Tensor>& operands) const
{
    const Op& op = m_graph.op(id);
    Arrays inputs;
    for (const Tensor operand : operands)
        inputs.push_back(*known(operand));
    if (carriesValue(op) || op.has(Trait::GivesVariableValue))
        return Arrays(isSwitch(op) ? 2 : 1, inputs[0]);
    return evaluate(op, inputs, m_mostElements).value_or(Arrays());
}

const Array* ConstantFolder::valueOf(Tensor tensor)
{
    struct Visit {
        OpId id;
        std::vector<Tensor> operands;
        std::size_t next = 0;
    };

    std::vector<Visit> path;
    const auto enter = [&](OpId id) {
        const bool isNew = m_values.try_emplace(id).second;
        if (!isNew)
            return false;
        const std::optional<Array> given = isConst(m_graph.op(id)) ? constantValue(m_graph.op(id), m_mostElements)
                                           : m_source              ? m_source(id)
                                                                   : std::nullopt;
        if (given && given->size() <= m_mostElements)
            m_values[id] = {*given};
        else if (std::vector<Tensor> operands = operandsOfValue(m_graph.op(id)); !operands.empty())
            path.push_back({id, std::move(operands)});
        return true;
    };
    for (enter(tensor.op); !path.empty();) {
        Visit& visit = path.back();
        if (visit.next == visit.operands.size()) {
            m_values[visit.id] = compute(visit.id, visit.operands);
            path.pop_back();
        } else if (const Tensor operand = visit.operands[visit.next]; known(operand)) {
            ++visit.next;
        } else if (!enter(operand.op)) {
            path.pop_back();
        }
    }
    return known(tensor);
}
} // namespace graft
