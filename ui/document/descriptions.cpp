#include "ui/document/descriptions.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "ui/document/messages.h"
#include "ui/painting/lettering.h"

namespace graft {
std::string tensorType(const Graph& graph, const Shapes& shapes, Tensor tensor)
{
    if (tensor.isControl())
        return "control";
    const DType type = graph.dtype(tensor);
    const Shape& shape = shapes.of(tensor);
    return std::string(trimmed(cat(type == tf::DT_INVALID ? "" : dtypeName(type), ' ', shape ? shapeText(shape) : "")));
}

std::string misfit(const Graph& graph, OpId consumer, int slot, Tensor tensor)
{
    const DType wanted = inputType(graph.op(consumer), slot);
    return accepts(wanted, graph.dtype(tensor))
               ? ""
               : cat("needs ", dtypeName(wanted), ", not ", dtypeName(graph.dtype(tensor)));
}

std::string costSummary(const Cost& cost)
{
    std::vector<std::string> parts;
    if (cost.parameters.value > 0)
        parts.push_back(figureText(cost.parameters) + " parameters");
    if (cost.multiplyAdds.value > 0)
        parts.push_back(figureText(cost.multiplyAdds) + " multiply-adds");
    return join(parts, ", ");
}

Step readableStep(const Model& model, Step step)
{
    const Ends ends = servingSignatureKey(model).empty() ? Ends() : endsOf(model);
    for (std::string_view previous; std::string & word : step.words) {
        const std::string plain(plainFunctionName(word));
        if (previous == "--function" && model.functionMeantBy(plain) == word)
            word = plain;
        for (const std::vector<End>* side : {&ends.inputs, &ends.outputs})
            for (const End& end : *side)
                if (word == tensorName(model.top, end.tensor) && !hasName(model.top, end.key) &&
                    tensorWithKey(model, end.key) == end.tensor)
                    word = end.key;
        previous = word;
    }
    return step;
}

QString plainTip(const QString& text)
{
    constexpr int longest = 2000;
    constexpr int longestUnwrapped = 120;
    const bool wraps =
        std::ranges::any_of(text.split('\n'), [](const QString& line) { return line.size() > longestUnwrapped; });
    return text.isEmpty() ? text
                          : QString("<p style='white-space:%1'>%2</p>")
                                .arg(wraps ? "pre-wrap" : "pre", text.left(longest).toHtmlEscaped());
}

QString plainCaption(std::string_view text)
{
    constexpr int longest = 64;
    const QString label = labelText(text);
    return QString(label.size() > longest ? label.left(longest / 2) + u'…' + label.right(longest / 2) : label)
        .replace('&', "&&");
}

QString warningSummary(std::span<const StepOutcome> outcomes, int most)
{
    constexpr int longest = 260;
    QStringList lines;
    for (const StepOutcome& outcome : outcomes)
        for (const Diagnostic& warning : outcome.report.warnings)
            if (const QString line = windowText(warning); !lines.contains(line))
                lines += line.size() > longest ? line.left(longest * 3 / 4) + " … " + line.right(longest / 4) : line;
    return lines.mid(0, most).join('\n') +
           (lines.size() > most ? QString(" And %1 more.").arg(lines.size() - most) : QString());
}

} // namespace graft
