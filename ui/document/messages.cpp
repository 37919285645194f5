#include "ui/document/messages.h"

#include "model/base/text.h"
#include "ui/painting/lettering.h"

#include <QStringList>

#include <map>

namespace graft {
namespace {
/// A dialog labels each flag's field with its name.
std::string quotedFieldLabel(const std::string& flag)
{
    QString label = toQt(flag).sliced(2).replace('-', ' ');
    label[0] = label[0].toUpper();
    return cat("“", label.toStdString(), "”");
}

/// Empty where the window offers a button, or has no such way.
std::string windowAdvice(const Diagnostic& diagnostic)
{
    // By a diagnostic's code, or else by its remedy's first word.
    static const std::map<std::string, std::string> ownWays{
        {"needs-top-level", "go to the top level first"},
        {"in-several-functions", "go into one of them first"},
        {"unfit-for-target", "File > Export For adapts it"},
        {"--all-functions", "Model > Bypass by Type can reach those too"},
        {"--cut", "bypass instead, or choose in the Delete dialog what becomes of the consumers"},
        {"made-up-feeds", "Graft made inputs up, which may be the cause, so give real ones in the Run panel"},
        {"--fetch", "select a tensor first"},
        {"--import", "for a custom op, name its module or library in Run > Choose Python"},
        {"--python", "name a Python that has TensorFlow in Run > Choose Python"},
        {"convert", "open it by itself, to convert it"},
        {"set-batch", "if that is the batch size, give it a number"},
        {"--as", ""},
        {"--custom", ""},
        {"--force", ""},
        {"--if-connected", ""},
        {"--trust", ""},
    };
    if (!diagnostic.remedy)
        return {};
    const Remedy& remedy = *diagnostic.remedy;
    for (const std::string& key : {diagnostic.code, remedy.words.at(0)})
        if (ownWays.contains(key))
            return ownWays.at(key);
    return cat(remedy.advice, ' ',
               remedy.kind == Remedy::Kind::Flags ? join(remedy.words, " or ", quotedFieldLabel)
                                                  : "the step " + joinWords(remedy.words));
}

QString windowLine(const Diagnostic& diagnostic)
{
    Diagnostic plain{
        .cause = diagnostic.cause, .ops = diagnostic.ops, .step = diagnostic.step, .stepSource = diagnostic.stepSource};
    // The step's own flags say nothing that its dialog did not.
    plain.step.erase(std::ranges::find_if(plain.step, [](const std::string& word) { return word.starts_with("--"); }),
                     plain.step.end());
    std::ranges::transform(plain.ops, plain.ops.begin(), shortOpName);
    const std::string advice = windowAdvice(diagnostic);
    return labelText(commandLineText(plain)) + toQt(advice.empty() ? "" : cat(" (", advice, ')'));
}
} // namespace

std::string shortOpName(const std::string& name)
{
    constexpr std::size_t mostParts = 3;
    const Words parts = split(name, '/');
    return parts.size() <= mostParts ? name : "…/" + join(std::span(parts).last(mostParts), "/");
}

QString asSentence(QString text)
{
    // Only words of Graft's own are capitalised, never a name at the start.
    for (const char* opening : {"cannot ", "there ", "the ", "no ", "a ", "an ", "this ", "these ", "it ", "its ",
                                "dropped ", "took ", "removed ", "all ", "choose ", "name ", "tick "})
        if (text.startsWith(opening))
            text[0] = text[0].toUpper();
    return text.endsWith('.') || text.endsWith('?') || text.endsWith("?)") ? text : text + '.';
}

QString windowText(const Diagnostic& diagnostic)
{
    QString text = asSentence(windowLine(diagnostic));
    if (!diagnostic.details.empty())
        text.back() = ':';
    for (const Diagnostic& detail : diagnostic.details)
        text += "\n•  " + windowLine(detail);
    return text;
}

QString windowTextWithoutStep(Diagnostic diagnostic)
{
    diagnostic.step.clear();
    return windowText(diagnostic);
}

QStringList windowTexts(const Diagnostics& diagnostics)
{
    QStringList texts;
    std::ranges::transform(diagnostics, std::back_inserter(texts), windowText);
    return texts;
}
} // namespace graft
