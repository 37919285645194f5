#include "model/graph/roles.h"

#include "model/graph/names.h"

#include <algorithm>
#include <ranges>

namespace graft {
namespace {
/// Whether a scope of the name is `word`, or `word_1` and so on.
bool liesIn(std::string_view name, std::string_view word)
{
    for (std::size_t at = name.find(word); at != std::string_view::npos; at = name.find(word, at + 1)) {
        const std::size_t end = name.find_first_not_of("_0123456789", at + word.size());
        if ((at == 0 || name[at - 1] == '/') && end != std::string_view::npos && name[end] == '/')
            return true;
    }
    return false;
}

Role evidentRole(const Op& op)
{
    const std::string_view type = op.type;
    if (op.kind != OpKind::Node)
        return Role::Main;
    if (type.ends_with("Summary") || type.ends_with("SummaryV2") || type.starts_with("InitializeTable") ||
        op.is({"Save", "SaveV2", "SaveSlices", "Restore", "RestoreV2", "RestoreSlice", "MergeV2Checkpoints",
               "ShardedFilename", "IsVariableInitialized", "VarIsInitializedOp", "LookupTableImportV2"}) ||
        liesIn(op.name, "save") || liesIn(op.name, "Initializer") ||
        liesIn(op.name, "report_uninitialized_variables") || op.name == "saver_filename")
        return Role::Housekeeping;
    if (type.starts_with("Apply") || type.starts_with("ResourceApply") || type.starts_with("SparseApply") ||
        type.starts_with("ResourceSparseApply") || liesIn(op.name, "gradients") || liesIn(op.name, "gradient_tape"))
        return Role::Training;
    return Role::Main;
}

bool isUnreadWrite(const Graph& graph, OpId id)
{
    return graph.op(id).is({"Assign", "AssignVariableOp"}) && std::ranges::all_of(graph.uses(id), [&](const Use& use) {
               return use.isControl() && graph.op(use.op).type == "NoOp";
           });
}
} // namespace

std::vector<Role> rolesOf(const Graph& graph)
{
    return rolesOf(graph, topologicalOrder(graph));
}

std::vector<Role> rolesOf(const Graph& graph, std::span<const OpId> order)
{
    std::vector<Role> roles(graph.idLimit(), Role::Main);
    // What reads gradients, or only waits for side work, is side work.
    for (const OpId id : order) {
        const Op& op = graph.op(id);
        roles[id] = evidentRole(op);
        if (roles[id] != Role::Main || op.kind != OpKind::Node)
            continue;
        const auto has = [&](Role role) { return [&roles, role](Tensor input) { return roles[input.op] == role; }; };
        const bool readsSaverName = !op.inputs.empty() && graph.op(op.inputs[0].op).name == "saver_filename";
        const bool isIdleRead = op.is({"ReadVariableOp", "Identity"}) && graph.uses(id).empty() && !op.inputs.empty() &&
                                isVariable(graph.op(op.inputs[0].op));
        if (std::ranges::any_of(op.inputs, has(Role::Training)) && !isMerge(op))
            roles[id] = Role::Training;
        else if (readsSaverName || isIdleRead || isUnreadWrite(graph, id) ||
                 (op.type == "NoOp" && std::ranges::all_of(op.inputs, has(Role::Housekeeping))))
            roles[id] = Role::Housekeeping;
    }
    // So is what serves only side work and needs no input of the model. A loss stays, though only training reads it.
    std::vector<bool> fed(graph.idLimit());
    for (const OpId id : order) {
        const Op& op = graph.op(id);
        fed[id] = roles[id] == Role::Main &&
                  (isPlaceholder(op) || op.kind == OpKind::Argument || op.type == "IteratorGetNext" ||
                   op.type.starts_with("QueueDequeue") ||
                   std::ranges::any_of(op.inputs, [&](Tensor input) { return !input.isControl() && fed[input.op]; }));
    }
    for (const OpId id : std::views::reverse(order)) {
        if (roles[id] != Role::Main || fed[id] || graph.uses(id).empty())
            continue;
        Role nearest = Role::Housekeeping;
        for (const Use& use : graph.uses(id))
            nearest = std::min(nearest, roles[use.op]);
        roles[id] = nearest;
    }
    return roles;
}
} // namespace graft
