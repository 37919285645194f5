#include "model/base/diagnostic.h"

#include "model/base/text.h"

namespace graft {
namespace {
std::string remedyText(const Remedy& remedy)
{
    switch (remedy.kind) {
    case Remedy::Kind::Flags: return cat(remedy.advice, ' ', join(remedy.words, " or "));
    case Remedy::Kind::Step: return cat(remedy.advice, " the step ", joinWords(remedy.words));
    case Remedy::Kind::Command: return cat(remedy.advice, " graft ", joinWords(remedy.words));
    }
    return {};
}
} // namespace

std::string commandLineText(const Diagnostic& diagnostic)
{
    std::string text = diagnostic.stepSource.empty() ? "" : diagnostic.stepSource + ": ";
    if (const Words& step = diagnostic.step; !step.empty()) {
        // A step on a large selection would bury the cause.
        constexpr std::size_t mostWords = 16;
        const Words shown(step.begin(), step.begin() + std::min(step.size(), mostWords));
        text += cat("cannot ", joinWords(shown), shown.size() < step.size() ? " ..." : "", ": ");
    }
    if (!diagnostic.ops.empty())
        text += listSome(diagnostic.ops) + ' ';
    text += diagnostic.cause;
    if (!diagnostic.details.empty())
        text += ": " + join(diagnostic.details, "; ", commandLineText);
    if (diagnostic.remedy)
        text += cat(" (", remedyText(*diagnostic.remedy), ')');
    return text;
}
} // namespace graft
