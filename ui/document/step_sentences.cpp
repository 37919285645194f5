#include "ui/document/step_sentences.h"

#include "model/base/text.h"
#include "model/steps/step_table.h"
#include "ui/document/messages.h"

#include <QRegularExpression>

namespace graft {
namespace {
/// `{1}` is the step's first positional, and `{--to}` that option. Of several, the first whose names are all given is
/// taken.
const std::multimap<std::string_view, std::string_view>& sentenceForms()
{
    static const std::multimap<std::string_view, std::string_view> forms{
        {"adapt", "adapted the model for {1}"},
        {"add", "added the {2} {1}"},
        {"add-control", "made {1} wait for {2}"},
        {"add-defaults", "wrote out the default attrs"},
        {"add-output", "added the output {2}"},
        {"append", "appended the model {1}"},
        {"bypass", "bypassed {1}"},
        {"bypass", "bypassed {--block}"},
        {"bypass", "bypassed every {--type}"},
        {"channels-first", "put the channels first"},
        {"clear-devices", "cleared the devices"},
        {"compress", "stored the weights as {1}"},
        {"const", "added the constant {1}"},
        {"cut", "put a new input in place of {1}"},
        {"decode-images", "made {1} take encoded pictures"},
        {"delete", "deleted {1}"},
        {"discard", "removed {1}, with what only that needed"},
        {"duplicate", "duplicated {1}"},
        {"expose-state", "turned the state into inputs and outputs"},
        {"extract", "kept the part from {--stop} to {--to}"},
        {"extract", "kept only what computes {--to}"},
        {"for-inference", "removed what only training needs"},
        {"freeze", "froze the variables"},
        {"import", "imported {1}"},
        {"inline", "inlined {1}"},
        {"inline", "inlined all calls"},
        {"insert", "inserted ops after {1}"},
        {"move-output", "made the output {1} give {2}"},
        {"name-output", "named the output {2}"},
        {"paste", "pasted ops"},
        {"pin", "pinned {1} to {2}"},
        {"remove-control", "stopped {1} waiting for {2}"},
        {"remove-output", "removed the output {1}"},
        {"remove-signature", "removed the signature {1}"},
        {"rename", "renamed {1} to {2}"},
        {"rename-key", "renamed {1} to {2}"},
        {"replace", "copied the ops up to {--target}, with new inputs"},
        {"reroute", "replaced {1}"},
        {"rewrite", "replaced every {1} by {2}"},
        {"serve-method", "made a signature of {1}"},
        {"set-attr", "changed the attrs of {1}"},
        {"set-batch", "set the batch size to {1}"},
        {"set-classes", "changed the classes"},
        {"set-device", "changed the device of {2}"},
        {"set-input", "made {1} read {3}"},
        {"set-outputs", "set the outputs to {1}"},
        {"set-shape", "gave {1} the shape {2}"},
        {"set-signature", "set the signature {1}"},
        {"set-type", "changed the type of {1} to {2}"},
        {"set-value", "changed the value of {1}"},
        {"simplify", "simplified the model"},
        {"strip-defaults", "dropped the default attrs"},
        {"swap", "swapped {1} and {2}"},
        {"unset-attr", "removed attrs from {1}"},
    };
    return forms;
}

std::string briefValue(const Parameter& parameter, const std::string& value)
{
    constexpr int longest = 48;
    const auto brief = [&](std::string_view word) {
        if (word.ends_with(":0") || word.ends_with('/'))
            word.remove_suffix(word.ends_with('/') ? 1 : 2);
        const QString text = toQt(parameter.takes == Takes::Expression ? word : shortOpName(std::string(word)));
        return (text.size() > longest ? text.left(longest / 2) + u'…' + text.right(longest / 2) : text).toStdString();
    };
    return parameter.takes == Takes::TensorPair ? join(split(value, '='), " by ", brief) : brief(value);
}

/// Nothing if the form has a name that the step does not give.
std::optional<std::string> filledForm(std::string_view form, const Syntax& syntax, const Arguments& arguments)
{
    static const QRegularExpression blank("[{](.+?)[}]");
    std::map<std::string, const Parameter*> parameters;
    for (int position = 0; const Parameter& parameter : syntax.parameters)
        parameters[parameter.name.starts_with('-') ? parameter.name : cat(++position)] = &parameter;

    std::string text;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : blank.globalMatch(toQt(form))) {
        const Parameter& parameter = *parameters.at(match.captured(1).toStdString());
        Words values = arguments.all(parameter.name);
        if (values.empty())
            return std::nullopt;
        for (std::string& value : values)
            value = briefValue(parameter, value);
        text += cat(form.substr(done, match.capturedStart() - done), listSome(values, 2));
        done = match.capturedEnd();
    }
    return cat(text, form.substr(done));
}

std::string clauseFor(const Step& step)
{
    const Syntax& syntax = allSteps().kind(step.words[0]).syntax;
    const Arguments arguments = parseArguments(syntax, {step.words.begin() + 1, step.words.end()});
    for (auto [form, end] = sentenceForms().equal_range(syntax.name); form != end; ++form)
        if (const std::optional<std::string> text = filledForm(form->second, syntax, arguments))
            return *text;
    return "applied " + syntax.name;
}
} // namespace

std::string sentenceFor(std::span<const Step> steps)
{
    constexpr std::size_t mostClauses = 3;
    const std::size_t told = steps.size() <= mostClauses ? steps.size() : 1;
    std::string text;
    for (std::size_t at = 0; at < told; ++at)
        text += (at == 0 ? "" : at + 1 == told ? ", and " : ", ") + clauseFor(steps[at]);
    if (told < steps.size())
        text += cat(", and ", counted(steps.size() - told, "more step"));
    if (!text.empty())
        text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
}
} // namespace graft
