#include "model/base/text.h"
#include "model/graph/calls.h"
#include "ui/actions/shell.h"
#include "ui/document/descriptions.h"

namespace graft {
namespace {
/// What now stands for other tensors, or else the ops added at the top level, if they are few.
std::vector<OpId> newcomersOf(const Focus& focus, std::span<const StepOutcome> outcomes)
{
    constexpr std::size_t mostSelected = 2000;
    std::vector<OpId> standIns;
    std::vector<OpId> added;
    for (const StepOutcome& outcome : outcomes) {
        for (const auto& [from, to] : outcome.report.moved)
            standIns.push_back(focus.graph().find(splitPort(to).first));
        for (const OpChange& change : outcome.patch.ops)
            if (!change.before && focus.function().empty())
                added.push_back(change.id);
        const Function* before = outcome.patch.before.library.find(focus.function());
        for (const OpId op : before ? focus.graph().ops() : std::vector<OpId>())
            if (!before->body.contains(op))
                added.push_back(op);
    }
    const std::vector<OpId> ops = OpSet(added).ids();
    std::erase(standIns, noOp);
    return !standIns.empty() ? standIns : ops.size() <= mostSelected ? ops : std::vector<OpId>();
}

void tellOutcomes(Shell& shell, std::span<const StepOutcome> outcomes)
{
    Focus& focus = shell.workspace.focus;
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
    if (const auto callers = focus.function().empty() ? 0 : std::ssize(callersOf(focus.model(), focus.function()));
        callers > 1)
        warnings.push_back(cat("This function has ", callers, " callers, and the edit holds for all of them."));
    if (const std::vector<OpId> newcomers = newcomersOf(focus, outcomes); !newcomers.empty())
        focus.bringIntoSight({newcomers});
    if (!path.empty())
        shell.workspace.walk.spotlight("The path that the warning speaks of.", path);
    if (!moves.empty())
        warnings.insert(warnings.begin(), listSome(moves, 4));
    if (warnings.empty())
        shell.banner.hide();
    else
        shell.banner.post(warnings.size() > (moves.empty() ? 0 : 1) ? Tone::Warning : Tone::Info,
                          toQt(join(warnings, "\n")));
}
} // namespace

void reportOutcomes(Shell& shell)
{
    const Document& document = shell.workspace.document;
    const auto complain = [&shell](const QString& message) { shell.banner.post(Tone::Error, asSentence(message)); };
    QObject::connect(&document, &Document::failed, &shell.actions, complain);
    QObject::connect(&shell.workspace.jobs, &JobBoard::failed, &shell.actions, complain);
    QObject::connect(&document, &Document::changed, &shell.banner, &Banner::hide);
    QObject::connect(&document, &Document::applied, &shell.actions,
                     [&shell](const std::vector<StepOutcome>& outcomes) { tellOutcomes(shell, outcomes); });
}

Job& Shell::errand()
{
    const auto idle = std::ranges::find_if_not(errands, &Job::isBusy);
    return idle == errands.end() ? errands.emplace_back(workspace.jobs) : *idle;
}

void Shell::exportFile(const std::string& path, std::function<void(const Progress&)> write)
{
    const auto work = [path, write = std::move(write)](const Progress& progress) {
        write(progress);
        return path;
    };
    errand().run("Writing " + fileLabel(path), work,
                 [this](const std::string& written) { banner.post(Tone::Info, "Wrote " + toQt(written)); });
}
} // namespace graft
