#include "model/steps/calls/compiled_calls.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/shapes/shapes.h"

#include <algorithm>

namespace graft {
namespace {
bool isCompiled(const Op& call, const Function& callee)
{
    const std::string key = "_XlaMustCompile";
    const auto& marks = callee.header->attr();
    return call.attr(key).b() || (marks.contains(key) && marks.at(key).b());
}

bool drawsRandomNumbers(const Op& op)
{
    return std::ranges::any_of(std::array{"Random", "Rng", "TruncatedNormal", "Multinomial", "StatelessShuffle",
                                          "StatefulUniform", "StatefulStandardNormal"},
                               [&](const char* part) { return op.type.find(part) != std::string::npos; });
}

bool isPlainConvolution(const Op& op)
{
    return !op.has(Trait::Depthwise) && (op.has(Trait::Convolution) || op.has(Trait::ConvolutionInputGradient) ||
                                         op.has(Trait::ConvolutionFilterGradient));
}

/// Whether it may be grouped: its filter is not known to take all the channels of its image, which come last.
bool mayBeGrouped(const Op& op, OpId id, const Shapes& shapes)
{
    if (op.inputs.size() < 2)
        return false;
    const Shape& image = shapes.of(op.has(Trait::ConvolutionInputGradient) ? Tensor{id, 0} : op.inputs[0]);
    const Shape& filter = shapes.of(op.has(Trait::ConvolutionFilterGradient) ? Tensor{id, 0} : op.inputs[1]);
    return !image || image->empty() || image->back() < 0 || !filter || filter->size() < 2 ||
           image->back() != (*filter)[filter->size() - 2];
}

/// What the first op of the body that needs the compiler does. Empty if there is none.
std::string needOfBody(const Model& model, const Function& function)
{
    std::optional<Shapes> shapes;
    for (const OpId id : function.body.nodes()) {
        const Op& op = function.body.op(id);
        if (model.library.find(op.type))
            continue;
        if (drawsRandomNumbers(op))
            return cat(op.name, " would draw other random numbers");
        if (op.type.starts_with("Xla"))
            return cat(op.name, " is an op that only XLA runs");
        const std::string& format = op.attr("data_format").s();
        const bool isWindowed = op.attrs.contains("strides");
        if (isWindowed && (format.starts_with("NC") || format == "CHANNELS_FIRST"))
            return cat(op.name, " has its channels first, which a CPU may not run");
        if (!isPlainConvolution(op))
            continue;
        if (op.type != "Conv2D" &&
            std::ranges::any_of(op.attr("dilations").list().i(), [](std::int64_t rate) { return rate > 1; }))
            return cat(op.name, " is dilated, which a CPU may not run");
        if (!shapes)
            shapes = declaredShapesOf(model, function.name());
        if (mayBeGrouped(op, id, *shapes))
            return cat(op.name, " may be a grouped convolution, which a CPU may not run");
    }
    return {};
}

std::map<std::string, std::string> needsOfFunctions(const Model& model)
{
    std::map<std::string, std::string> needs;
    std::vector<std::string> pending;
    for (const FunctionPtr& function : model.library.functions())
        if (std::string need = needOfBody(model, *function); !need.empty())
            needs.emplace(pending.emplace_back(function->name()), std::move(need));

    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        for (const Caller& caller : callersOf(model, name))
            if (needs.emplace(caller.function, needs.at(name)).second)
                pending.push_back(caller.function);
    }
    return needs;
}
} // namespace

std::optional<std::string> CompiledCalls::reasonToKeep(const Op& call, const Function& callee)
{
    if (!isCompiled(call, callee))
        return std::nullopt;
    if (!m_needs)
        m_needs = needsOfFunctions(m_model);
    const auto need = m_needs->find(callee.name());
    if (need == m_needs->end())
        return std::nullopt;
    return cat("it is compiled with XLA, and ", need->second);
}
} // namespace graft
