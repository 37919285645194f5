#include "model/formats/spelling.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"

#include <algorithm>

namespace graft {
InputName parseInput(std::string_view stored, Spelling spelling)
{
    if (stored.starts_with('^'))
        return {stored.substr(1), controlPort};
    if (spelling == Spelling::TopLevel) {
        const auto [name, port] = splitPort(stored);
        return {name, port.value_or(0)};
    }
    const std::size_t colon = stored.find(':');
    return {stored.substr(0, colon), 0,
            colon == std::string_view::npos ? std::string_view() : stored.substr(colon + 1)};
}

std::optional<std::pair<int, int>> portsOfOutput(const Op& producer, std::string_view output)
{
    if (const auto opaque = std::ranges::find(producer.opaqueOutputs, output); opaque != producer.opaqueOutputs.end())
        return std::pair(static_cast<int>(opaque - producer.opaqueOutputs.begin()), 1);
    if (producer.kind == OpKind::Argument)
        return output.empty() || output == "0" ? std::optional(std::pair(0, 1)) : std::nullopt;
    if (!outputCount(producer))
        return std::nullopt;
    const auto [name, index] = splitPort(output);
    int first = 0;
    for (const auto& argument : producer.definition->output_arg()) {
        const int size = *argumentSize(producer, argument);
        if (argument.name() == name && index.value_or(-1) < size)
            return index ? std::pair(first + *index, 1) : std::pair(first, size);
        first += size;
    }
    return std::nullopt;
}

std::string spellInput(const Graph& graph, Tensor input, Spelling spelling)
{
    const Op& producer = graph.op(input.op);
    if (input.isControl())
        return '^' + producer.name;
    if (spelling == Spelling::Function) {
        if (input.port < std::ssize(producer.opaqueOutputs))
            return cat(producer.name, ':', producer.opaqueOutputs[input.port]);
        if (const auto [argument, index] = outputPlace(producer, input.port); argument)
            return cat(producer.name, ':', argument->name(), ':', index);
    }
    return input.port == 0 ? producer.name : cat(producer.name, ':', input.port);
}

void resolveInput(const Graph& graph, std::string_view stored, Spelling spelling, std::vector<Tensor>& tensors)
{
    const InputName name = parseInput(stored, spelling);
    const OpId id = graph.find(name.op);
    if (id == noOp)
        return;
    if (spelling == Spelling::TopLevel || name.port == controlPort) {
        tensors.push_back({id, name.port});
    } else if (const auto ports = portsOfOutput(graph.op(id), name.output)) {
        for (int at = 0; at < ports->second; ++at)
            tensors.push_back({id, ports->first + at});
    }
}
} // namespace graft
