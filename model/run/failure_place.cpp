#include "model/run/failure_place.h"

#include "model/base/text.h"

#include <QRegularExpression>

namespace graft {
namespace {
OpId opNamedIn(const Graph& graph, const QString& message)
{
    static const QRegularExpression named(
        R"(\{\{node ([^}]+)\}\}|\[\[([^{\]]+)\]\]|[Nn]ode:? '([^']+)'|'([^']+)' \(op:)");
    for (const QRegularExpressionMatch& match : named.globalMatch(message)) {
        // An op inside a loop has a name that starts with the loop's.
        for (QString name = match.captured(match.lastCapturedIndex()); !name.isEmpty(); name = name.section('/', 0, -2))
            if (const OpId id = graph.find(name.toStdString()); id != noOp)
                return id;
    }
    static const QRegularExpression unknown("Op type not registered '([^']+)'");
    const std::string type = unknown.match(message).captured(1).toStdString();
    for (const OpId id : graph.nodes())
        if (graph.op(id).type == type)
            return id;
    return noOp;
}
} // namespace

std::string tidyReason(const std::string& message)
{
    constexpr int longest = 1200;
    static const QRegularExpression clutter(
        R"(\[\[\{\{node [^}]+\}\}\]\]|\{\{function_node [^}]+\}\}|Hint: If you want to see a list of allocated.*)"
        R"(| in binary running on .*)");
    const QString reason = toQt(message).remove(clutter).simplified();
    return (reason.size() > longest ? reason.left(longest) + "…" : reason).toStdString();
}

RunFailure placeFailure(const FlatModel& flat, const std::string& message)
{
    const OpId id = opNamedIn(flat.graph(), toQt(message));
    const bool isUnknownType = message.find("Op type not registered") != std::string::npos;
    return {
        RunFailure::Kind::Refused,
        {cat("TensorFlow failed", id == noOp ? "" : " at " + flat.describe(id), ": ", tidyReason(message)),
         isUnknownType ? std::optional(Remedy{"for a custom op, use", {"--import", "--load-library"}}) : std::nullopt},
        id == noOp ? std::nullopt : flat.sourceOf(id)};
}
} // namespace graft
