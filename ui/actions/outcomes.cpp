#include "ui/actions/outcomes.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "ui/actions/action_context.h"
#include "ui/actions/cut_off.h"
#include "ui/dialogs/forecast.h"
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

void tellOutcomes(ActionContext& context, std::span<const StepOutcome> outcomes)
{
    Focus& focus = context.workspace.focus;
    std::vector<std::string> moves;
    std::vector<std::string> warnings;
    if (const QString summary = warningSummary(outcomes, 4); !summary.isEmpty())
        warnings.push_back(summary.toStdString());
    std::vector<OpId> path;
    for (const StepOutcome& outcome : outcomes) {
        for (const auto& [from, to] : outcome.report.moved)
            if (from != to)
                moves.push_back(cat(from, " → ", to));
        for (const std::string& name : outcome.report.path)
            path.push_back(focus.graph().find(name));
    }
    if (const std::int64_t callers = callersReached(focus, outcomes); callers > 1)
        warnings.push_back(cat("This function has ", callers, " callers, and the edit holds for all of them."));
    // A step that sums itself up has worked all over the model.
    const bool isSweeping = !outcomes.back().report.summary.empty();
    if (const std::vector<OpId> newcomers = newcomersOf(focus, outcomes); !newcomers.empty() && !isSweeping)
        focus.bringIntoSight({newcomers});
    if (!path.empty())
        context.workspace.walk.spotlight("The path that the warning speaks of.", path);
    std::vector<std::string> lines;
    if (std::ranges::any_of(outcomes, changesSignatures) && !servingSignatureKey(focus.model()).empty())
        lines.push_back(signatureLines(focus.model()));
    else if (!moves.empty())
        lines.push_back(listSome(moves, 4));
    for (const StepOutcome& outcome : outcomes)
        if (!outcome.report.summary.empty())
            lines.push_back(asSentence(toQt(join(outcome.report.summary, "; "))).toStdString());
    std::erase(lines, "");
    lines.insert(lines.end(), warnings.begin(), warnings.end());
    const Tone tone = warnings.empty() ? Tone::Info : Tone::Warning;
    if (lines.empty())
        context.banner.hide();
    else
        context.banner.post(tone, toQt(join(lines, "\n")));
    if (path.empty())
        offerToRemoveCutOff(context, tone, context.banner.text());
}
} // namespace

void reportOutcomes(ActionContext& context)
{
    const Document& document = context.workspace.document;
    const auto complain = [&context](const Diagnostic& failure) {
        context.banner.post(Tone::Error, windowText(failure));
    };
    QObject::connect(&document, &Document::failed, &context.actions, complain);
    QObject::connect(&context.workspace.jobs, &JobBoard::failed, &context.actions, complain);
    QObject::connect(&document, &Document::changed, &context.banner, &Banner::hide);
    QObject::connect(&document, &Document::applied, &context.actions,
                     [&context](const std::vector<StepOutcome>& outcomes) { tellOutcomes(context, outcomes); });
}

} // namespace graft
