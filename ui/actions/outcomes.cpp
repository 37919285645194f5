#include "ui/actions/outcomes.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "model/steps/step_table.h"
#include "ui/actions/action_context.h"
#include "ui/actions/cut_off.h"
#include "ui/dialogs/forecast.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"

namespace graft {
namespace {
/// What now stands for other tensors, or else the ops that were added, if they are few.
std::vector<OpId> newcomersOf(const Focus& focus, std::span<const StepOutcome> outcomes)
{
    constexpr std::size_t mostSelected = 2000;
    std::vector<OpId> standIns;
    for (const StepOutcome& outcome : outcomes)
        for (const auto& [from, to] : outcome.report.moved)
            standIns.push_back(focus.graph().find(splitPort(to).first));
    std::vector<OpId> added = focus.graph().nodes();
    std::erase_if(added, [&](OpId op) { return focus.formerGraph().contains(op); });
    // What inlining adds is not new to the user.
    const std::vector<OpId> ops = focus.wasMovedByEdit() ? std::vector<OpId>() : added;
    std::erase(standIns, noOp);
    return !standIns.empty() ? standIns : ops.size() <= mostSelected ? ops : std::vector<OpId>();
}

/// How many callers an edit of the function in focus reaches.
std::int64_t callersReached(const Focus& focus, std::span<const StepOutcome> outcomes)
{
    const Function* edited = focus.model().library.find(focus.function());
    const bool isEdited = edited && outcomes.front().patch.before.library.find(focus.function()) != edited;
    return isEdited && !focus.view()->offsets.contains(focus.function())
               ? std::ssize(callersOf(focus.model(), focus.function()))
               : 0;
}

bool changesSignatures(const StepOutcome& outcome)
{
    const std::string& name = outcome.step.words[0];
    return name == "add-output" || name == "append" || name == "extract" || name == "expose-state" ||
           name == "decode-images" || (name == "insert" && std::ranges::count(outcome.step.words, "--scope") > 0);
}

/// The action that gets past the diagnostic, or the form of the step that does. Nothing if there is neither.
std::optional<Choice> remedyButton(ActionContext& context, const Diagnostic& diagnostic)
{
    // By a diagnostic's code, or else by its remedy's first word.
    static const std::map<std::string, const char*> actionIds{
        {"needs-top-level", "view.up"},      {"unfit-for-target", "file.exportFor"},
        {"made-up-feeds", "panel.run"},      {"--all-functions", "model.bypass"},
        {"--import", "run.python"},          {"--python", "run.python"},
        {"for-inference", "model.inference"}};
    if (!diagnostic.remedy)
        return std::nullopt;
    const std::string word = split(diagnostic.remedy->words.at(0), ' ')[0];
    for (const std::string& key : {diagnostic.code, word})
        if (QAction* action = actionIds.contains(key) ? context.actions.action(actionIds.at(key)) : nullptr)
            return Choice{action->text().remove('&'), [action] { action->trigger(); }};
    const auto isNamed = [&](const StepKind& kind) { return kind.syntax.name == word; };
    if (diagnostic.remedy->kind != Remedy::Kind::Step || std::ranges::none_of(allSteps().kinds(), isNamed))
        return std::nullopt;
    const QString title = toQt(word).replace('-', ' ').replace(0, 1, toQt(word)[0].toUpper());
    return Choice{title + u'…', [&context, title, word] { askStep(context.workspace, &context.window, title, word); }};
}

std::vector<Choice> choicesFor(ActionContext& context, const Diagnostic& diagnostic)
{
    if (const std::optional<Choice> remedy = remedyButton(context, diagnostic))
        return {*remedy, {"Close"}};
    return {};
}

/// All that the steps have to say beyond their warnings, a line each.
QStringList detailsOf(const Focus& focus, std::span<const StepOutcome> outcomes)
{
    std::vector<std::string> moves;
    QStringList lines;
    for (const StepOutcome& outcome : outcomes) {
        for (const auto& [from, to] : outcome.report.moved)
            if (from != to)
                moves.push_back(cat(from, " → ", to));
        if (!outcome.report.summary.empty())
            lines += asSentence(toQt(join(outcome.report.summary, "; ")));
    }
    if (std::ranges::any_of(outcomes, changesSignatures) && !servingSignatureKey(focus.model()).empty())
        lines += toQt(signatureLines(focus.model()));
    else if (!moves.empty())
        lines += toQt(listSome(moves, 4));
    return lines;
}

void tellOutcomes(ActionContext& context, std::span<const StepOutcome> outcomes)
{
    Focus& focus = context.workspace.focus;
    Document& document = context.workspace.document;
    QStringList details = detailsOf(focus, outcomes);
    Diagnostics warnings;
    std::vector<OpId> path;
    for (const StepOutcome& outcome : outcomes) {
        for (const Diagnostic& warning : outcome.report.warnings) {
            if (warning.code == bookkeepingCode)
                details += windowText(warning);
            else
                warnings.push_back(warning);
        }
        for (const std::string& name : outcome.report.path)
            path.push_back(focus.graph().find(name));
    }
    if (const std::int64_t callers = callersReached(focus, outcomes); callers > 1)
        warnings.push_back({cat("this function has ", callers, " callers, and the edit holds for all of them")});

    // A step that sums itself up has worked all over the model.
    const bool isSweeping = !outcomes.back().report.summary.empty();
    if (const std::vector<OpId> newcomers = newcomersOf(focus, outcomes); !newcomers.empty() && !isSweeping)
        focus.bringIntoSight({newcomers});
    if (!path.empty())
        context.workspace.walk.spotlight("The path that the warning speaks of.", path);

    const QString done = document.sentence(document.history().index() - 1) + '.';
    QStringList lines = (warnings.empty() ? QStringList{done} : windowTexts(warnings)) + details;
    lines.removeDuplicates();
    const Tone tone = warnings.empty() ? Tone::Info : Tone::Warning;
    if (warnings.empty() && details.empty())
        context.banner.hide();
    else
        context.banner.post(tone, lines.join('\n'),
                            warnings.empty() ? std::vector<Choice>() : choicesFor(context, warnings[0]));
    if (path.empty())
        offerToRemoveCutOff(context, tone, context.banner.text());
}
} // namespace

void reportOutcomes(ActionContext& context)
{
    const Document& document = context.workspace.document;
    const auto complain = [&context](const Diagnostic& failure) {
        context.banner.post(Tone::Error, windowText(failure), choicesFor(context, failure));
    };
    QObject::connect(&document, &Document::failed, &context.actions, complain);
    QObject::connect(&context.workspace.jobs, &JobBoard::failed, &context.actions, complain);
    QObject::connect(&document, &Document::changed, &context.banner, &Banner::hide);
    QObject::connect(&document, &Document::applied, &context.actions,
                     [&context](const std::vector<StepOutcome>& outcomes) { tellOutcomes(context, outcomes); });
}

} // namespace graft
