#include "model/diff/diff.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/diff/generated_names.h"
#include "model/diff/op_diff.h"
#include "model/diff/renames.h"
#include "model/diff/saver_diff.h"
#include "model/diff/value_diff.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/name_lookup.h"
#include "model/state/resource_flow.h"
#include "model/state/variable_names.h"
#include "model/state/variables.h"
#include "model/walk/walk.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

namespace graft {
namespace {
using google::protobuf::util::MessageDifferencer;

/// The checkpoints of both models.
struct StoredPair {
    StoredVariables before;
    StoredVariables after;
    /// Variables of the second model whose values do not count.
    OpSet ignored;
};

/// The variables that no signature reads, and whose values say nothing: Keras draws a new seed for each layer that
/// could drop out, and keeps a second copy of each weight.
OpSet idleVariablesOf(const Model& model)
{
    const ModelState state(model);
    OpSet served = servedOps(model);
    for (const std::string& key : signatureKeys(model))
        served = unionOf(std::move(served), servedOps(model, key));
    std::set<ResourceId> read;
    std::set<int> readObjects;
    for (const auto& [resource, access] : state.flow().accessesOf(served)) {
        if (access.reads) {
            read.insert(resource);
            readObjects.insert(state.binding(resource).object);
        }
    }
    readObjects.erase(noObject);
    OpSet idle;
    for (const auto& [variable, name] : shownVariableNames(model))
        if (const ResourceId resource = state.flow().carriedBy({variable, 0});
            resource != noResource && !read.contains(resource) &&
            (name.find("seed_generator_state") != std::string::npos ||
             readObjects.contains(state.binding(resource).object)))
            idle.insert(variable);
    return idle;
}

std::optional<StoredPair> openCheckpoints(const Model& a, const Model& b, ModelDiff& diff)
{
    try {
        if (a.values && b.values && a.values != b.values)
            return StoredPair{StoredVariables(a), StoredVariables(b), idleVariablesOf(b)};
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

void markRenames(const GraphComparison& graphs, std::vector<OpDifference>& differences)
{
    std::map<OpId, OpDifference*> removed;
    std::map<OpId, OpDifference*> added;
    for (OpDifference& difference : differences)
        if (difference.change == Change::Removed)
            removed[difference.before] = &difference;
        else if (difference.change == Change::Added)
            added[difference.after] = &difference;
    if (removed.empty() || added.empty())
        return;
    for (const auto& [before, after] : findRenames(graphs)) {
        removed.at(before)->otherName = added.at(after)->name;
        added.at(after)->otherName = removed.at(before)->name;
    }
}

std::vector<OpDifference> diffGraphs(const GraphComparison& graphs, ModelDiff& diff,
                                     const std::optional<StoredPair>& stored = {})
{
    const Graph& a = graphs.a;
    const Graph& b = graphs.b;
    std::vector<OpDifference> differences;
    for (const OpId id : a.ops())
        if (a.op(id).kind != OpKind::Missing && graphs.ops.after(id) == noOp)
            differences.push_back({Change::Removed, {}, opName(a, id), id, noOp});
    for (const OpId id : b.ops()) {
        graphs.progress.throwIfCancelled();
        if (b.op(id).kind == OpKind::Missing)
            continue;
        const OpId earlier = graphs.ops.before(id);
        if (earlier == noOp) {
            differences.push_back({Change::Added, {}, opName(b, id), noOp, id});
            continue;
        }
        std::optional<OpDifference> changed = opDifference(graphs, earlier, id);
        const bool bothStored =
            stored && isVariable(a.op(earlier)) && isVariable(b.op(id)) && !stored->ignored.contains(id);
        if (const auto line =
                bothStored ? storedDifference(*stored, earlier, id, diff, graphs.progress) : std::nullopt) {
            changed = changed.value_or(OpDifference{Change::Changed, {}, opName(b, id), earlier, id});
            changed->details.push_back("stored value: " + *line);
            changed->isMinor = changed->isOnlyShapes = false;
        }
        if (changed)
            differences.push_back(std::move(*changed));
    }
    markRenames(graphs, differences);
    return differences;
}

/// For each key whose message only one map has, or that differs: "added", "removed" or "changed".
template <typename Map>
std::map<std::string, std::string> mapChanges(const Map& a, const Map& b)
{
    std::map<std::string, std::string> changes;
    for (const auto& [key, value] : a)
        if (!b.contains(key) || !MessageDifferencer::Equals(value, b.at(key)))
            changes[key] = b.contains(key) ? "changed" : "removed";
    for (const auto& [key, value] : b)
        if (!a.contains(key))
            changes[key] = "added";
    return changes;
}

using HeaderAttrs = google::protobuf::Map<std::string, tf::AttrValue>;

void noteAttrChanges(const HeaderAttrs& a, const HeaderAttrs& b, const std::string& owner, ModelDiff& diff)
{
    for (const auto& [key, change] : mapChanges(a, b)) {
        if (change == "changed" && isSameGeneratedName(key, a.at(key).s(), b.at(key).s()) && a.at(key).has_s())
            continue;
        const bool isShape = key == "_input_shapes" || key == "_output_shapes";
        (isShape ? diff.shapeNotes : diff.notes).push_back(cat(owner, "attr ", key, ' ', change));
    }
}

const HeaderAttrs& argumentAttrs(const Function& function, std::size_t index)
{
    const auto found = function.header->arg_attr().find(static_cast<std::uint32_t>(index));
    return (found == function.header->arg_attr().end() ? tf::FunctionDef::ArgAttrs::default_instance() : found->second)
        .attr();
}

/// Those that came or went are listed as ops. This is about the ones that both have.
void noteInterfaceChanges(const Function& a, const Function& b, const OpPairs& pairs, ModelDiff& diff)
{
    const std::string owner = cat("function ", b.name(), ": ");
    for (const auto& [kind, noun] : {std::pair(OpKind::Argument, "arguments"), std::pair(OpKind::Result, "results")}) {
        std::vector<OpId> were = a.body.ops(kind);
        std::vector<OpId> are = b.body.ops(kind);
        std::erase_if(were, [&](OpId id) { return isControlResult(a.body.op(id)) || pairs.after(id) == noOp; });
        std::erase_if(are, [&](OpId id) { return isControlResult(b.body.op(id)) || pairs.before(id) == noOp; });
        if (!std::ranges::equal(were, are, {}, [&](OpId id) { return pairs.after(id); }))
            diff.notes.push_back(cat(owner, noun, " (", listSome(opNames(a.body, were)), ") -> (",
                                     listSome(opNames(b.body, are)), "), in another order"));
    }
    noteAttrChanges(a.header->attr(), b.header->attr(), owner, diff);
    const std::vector<OpId> were = a.body.ops(OpKind::Argument);
    for (std::size_t index = 0; const OpId id : b.body.ops(OpKind::Argument)) {
        if (const OpId earlier = pairs.before(id); earlier != noOp)
            noteAttrChanges(argumentAttrs(a, std::ranges::lower_bound(were, earlier) - were.begin()),
                            argumentAttrs(b, index), cat(owner, "argument ", b.body.op(id).name, ": "), diff);
        ++index;
    }
}

/// Whether `b` was made from `a` by edits.
bool sharesOps(const Graph& a, const Graph& b)
{
    return std::ranges::any_of(b.nodes(), [&](OpId id) { return a.record(id) == b.record(id); });
}

void diffFunctions(const Function& a, const Function& b, ModelDiff& diff, const Progress& progress)
{
    if (isTracedSaver(a.name()) && isTracedSaver(b.name()) && !sharesOps(a.body, b.body)) {
        if (const std::optional<std::string> line = saverDifference(a, b))
            diff.notes.push_back(cat("function ", b.name(), ": ", *line));
        return;
    }
    const OpPairs pairs(a.body, b.body);
    for (OpDifference& difference : diffGraphs({a.body, b.body, pairs, diff.pairedFunctions, progress}, diff)) {
        difference.function = b.name();
        difference.functionBefore = a.name();
        diff.ops.push_back(std::move(difference));
    }
    noteInterfaceChanges(a, b, pairs, diff);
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
    diff.pairedFunctions = pairFunctions(a, b, progress);
    const OpPairs pairs(a.top, b.top);
    diff.ops = diffGraphs({a.top, b.top, pairs, diff.pairedFunctions, progress}, diff, openCheckpoints(a, b, diff));
    std::set<std::string> kept;
    for (double done = 0; const FunctionPtr& function : b.library.functions()) {
        progress.report(++done / static_cast<double>(b.library.functions().size() + 1));
        const auto pair = diff.pairedFunctions.find(function->name());
        if (pair == diff.pairedFunctions.end())
            diff.addedFunctions.push_back(function->name());
        else if (const Function* earlier = a.library.find(pair->second);
                 kept.insert(pair->second).second && earlier != function.get())
            diffFunctions(*earlier, *function, diff, progress);
    }
    for (const FunctionPtr& function : a.library.functions())
        if (!kept.contains(function->name()))
            diff.removedFunctions.push_back(function->name());
    if (versionsText(a) != versionsText(b))
        diff.notes.push_back(cat("versions: ", versionsText(a), " -> ", versionsText(b)));
    if (a.meta && b.meta && a.meta != b.meta)
        for (const auto& [key, change] : mapChanges(a.meta->signature_def(), b.meta->signature_def()))
            diff.notes.push_back(cat("signature ", key, ' ', change));
    return diff;
}
} // namespace graft
