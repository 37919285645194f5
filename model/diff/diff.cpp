#include "model/diff/diff.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/diff/op_diff.h"
#include "model/diff/value_diff.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"
#include "model/proto/containers.pb.h"
#include "model/state/variables.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <deque>

namespace graft {
namespace {
using google::protobuf::util::MessageDifferencer;

/// Finds the ops of one graph that have the names of another's. Ops that share a name are paired in order.
class Namesakes {
public:
    explicit Namesakes(const Graph& graph) : m_graph(graph)
    {
        for (const OpId id : graph.ops())
            if (graph.op(id).kind == OpKind::Result)
                m_unlisted[{graph.op(id).type, graph.op(id).name}].push_back(id);
        for (const OpId id : graph.shadowed())
            m_unlisted[{"", graph.op(id).name}].push_back(id);
    }

    /// `id` is the op's id in its own graph. Returns noOp if no namesake is left.
    OpId take(const Op& op, OpId id)
    {
        const bool isResult = op.kind == OpKind::Result;
        const bool keptItsId = m_graph.shadowed().empty() && m_graph.contains(id) && &m_graph.op(id) == &op;
        const OpId first = isResult ? noOp : keptItsId ? id : m_graph.find(op.name);
        if (first != noOp && m_graph.op(first).kind != OpKind::Missing && m_taken.insert(first))
            return first;
        const auto others = m_unlisted.find({isResult ? std::string_view(op.type) : "", op.name});
        if (others == m_unlisted.end() || others->second.empty())
            return noOp;
        const OpId next = others->second.front();
        others->second.pop_front();
        m_taken.insert(next);
        return next;
    }

    [[nodiscard]] bool isTaken(OpId id) const { return m_taken.contains(id); }

private:
    const Graph& m_graph;
    /// What Graph::find does not find, by a Result's type and by name.
    std::map<std::pair<std::string_view, std::string_view>, std::deque<OpId>> m_unlisted;
    OpSet m_taken;
};

/// The checkpoints of both models.
struct StoredPair {
    StoredVariables before;
    StoredVariables after;
};

std::optional<StoredPair> openCheckpoints(const Model& a, const Model& b, ModelDiff& diff)
{
    try {
        if (a.values && b.values && a.values != b.values)
            return StoredPair{StoredVariables(a), StoredVariables(b)};
    } catch (const Error& error) {
        diff.warnings.push_back(cat("the stored variables were not compared: ", error.what()));
    }
    return std::nullopt;
}

std::optional<std::string> storedDifference(const StoredPair& stored, OpId before, OpId after, ModelDiff& diff,
                                            const Progress& progress)
{
    try {
        if (stored.before.nameOf(before) || stored.after.nameOf(after))
            return valueDifference(stored.before.read(before, {progress.stop}),
                                   stored.after.read(after, {progress.stop}), progress);
    } catch (const Error& error) {
        diff.warnings.push_back(cat("a stored variable was not compared: ", error.what()));
    }
    return std::nullopt;
}

void diffGraphs(const Graph& a, const Graph& b, const std::string& function, ModelDiff& diff, const Progress& progress,
                const std::optional<StoredPair>& stored = {})
{
    Namesakes namesakes(a);
    std::vector<OpDifference> present;
    for (const OpId id : b.ops()) {
        progress.throwIfCancelled();
        if (b.op(id).kind == OpKind::Missing)
            continue;
        const OpId earlier = namesakes.take(b.op(id), id);
        if (earlier == noOp) {
            present.push_back({Change::Added, function, opName(b, id), noOp, id});
            continue;
        }
        std::optional<OpDifference> changed = opDifference(a, earlier, b, id, progress);
        const bool bothStored = stored && isVariable(a.op(earlier)) && isVariable(b.op(id));
        if (const auto line = bothStored ? storedDifference(*stored, earlier, id, diff, progress) : std::nullopt) {
            changed = changed.value_or(OpDifference{Change::Changed, {}, opName(b, id), earlier, id});
            changed->details.push_back("stored value: " + *line);
            changed->isMinor = false;
        }
        if (changed) {
            changed->function = function;
            present.push_back(std::move(*changed));
        }
    }
    for (const OpId id : a.ops())
        if (a.op(id).kind != OpKind::Missing && !namesakes.isTaken(id))
            diff.ops.push_back({Change::Removed, function, opName(a, id), id, noOp});
    std::ranges::move(present, std::back_inserter(diff.ops));
}

/// Adds a note for each key whose message only one map has, or that differs.
template <typename Map>
void noteMapChanges(const Map& a, const Map& b, const std::string& what, std::vector<std::string>& notes)
{
    std::set<std::string> lines;
    for (const auto& [key, value] : a)
        if (!b.contains(key) || !MessageDifferencer::Equals(value, b.at(key)))
            lines.insert(cat(what, ' ', key, b.contains(key) ? " changed" : " removed"));
    for (const auto& [key, value] : b)
        if (!a.contains(key))
            lines.insert(cat(what, ' ', key, " added"));
    notes.insert(notes.end(), lines.begin(), lines.end());
}

void diffFunctions(const Function& a, const Function& b, ModelDiff& diff, const Progress& progress)
{
    diffGraphs(a.body, b.body, b.name(), diff, progress);
    const auto order = [](const Graph& body, OpKind kind) {
        std::vector<OpId> ids = body.ops(kind);
        std::erase_if(ids, [&](OpId id) { return isControlResult(body.op(id)); });
        return join(ids, ", ", [&](OpId id) { return body.op(id).name; });
    };
    for (const auto& [kind, noun] : {std::pair(OpKind::Argument, "arguments"), std::pair(OpKind::Result, "results")})
        if (order(a.body, kind) != order(b.body, kind))
            diff.notes.push_back(
                cat("function ", b.name(), ": ", noun, " (", order(a.body, kind), ") -> (", order(b.body, kind), ')'));
    noteMapChanges(a.header->attr(), b.header->attr(), cat("function ", b.name(), ": attr"), diff.notes);
    noteMapChanges(a.header->arg_attr(), b.header->arg_attr(), cat("function ", b.name(), ": attrs of argument"),
                   diff.notes);
}

std::string versionsText(const Model& model)
{
    const tf::VersionDef& versions = model.graphHeader->versions();
    return cat("producer ", versions.producer(), ", min_consumer ", versions.min_consumer(),
               versions.bad_consumers().empty() ? "" : ", bad_consumers ", join(versions.bad_consumers(), " "));
}
} // namespace

ModelDiff diffModels(const Model& a, const Model& b, const Progress& progress)
{
    ModelDiff diff;
    diffGraphs(a.top, b.top, {}, diff, progress, openCheckpoints(a, b, diff));
    for (const FunctionPtr& function : a.library.functions())
        if (!b.library.find(function->name()))
            diff.removedFunctions.push_back(function->name());
    for (double done = 0; const FunctionPtr& function : b.library.functions()) {
        progress.report(++done / static_cast<double>(b.library.functions().size() + 1));
        const Function* earlier = a.library.find(function->name());
        if (!earlier)
            diff.addedFunctions.push_back(function->name());
        else if (earlier != function.get() && b.library.find(function->name()) == function.get())
            diffFunctions(*earlier, *function, diff, progress);
    }
    if (versionsText(a) != versionsText(b))
        diff.notes.push_back(cat("versions: ", versionsText(a), " -> ", versionsText(b)));
    if (a.meta && b.meta && a.meta != b.meta)
        noteMapChanges(a.meta->signature_def(), b.meta->signature_def(), "signature", diff.notes);
    return diff;
}
} // namespace graft
