#include "model/graph/roles.h"

#include "model/graph/names.h"

#include <algorithm>
#include <ranges>

namespace graft {
namespace {
constexpr std::string_view saverFileName = "saver_filename";

/// What the conventional scopes around the name say, numbered or not.
Role roleOfScopes(std::string_view name)
{
    Role role = Role::Main;
    for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/')) {
        const auto is = [scope = name.substr(0, slash)](std::string_view word) {
            return scope.starts_with(word) &&
                   scope.find_first_not_of("_0123456789", word.size()) == std::string_view::npos;
        };
        if (is("save") || is("Initializer") || is("report_uninitialized_variables") || is("zero_fraction"))
            return Role::Housekeeping;
        if (is("gradients") || is("gradient_tape"))
            role = Role::Training;
        name.remove_prefix(slash + 1);
    }
    return role;
}

Role evidentRole(const Op& op, Role byScope)
{
    if (op.kind != OpKind::Node)
        return Role::Main;
    if (op.has(Trait::Summary) || op.has(Trait::FillsTable) || op.has(Trait::Saves) || op.has(Trait::Restores) ||
        op.has(Trait::TestsVariable) || byScope == Role::Housekeeping || op.name == saverFileName)
        return Role::Housekeeping;
    if (op.has(Trait::TrainsVariable))
        return Role::Training;
    return byScope;
}

bool isUnreadWrite(const Graph& graph, OpId id)
{
    return graph.op(id).has(Trait::AssignsVariable) && std::ranges::all_of(graph.uses(id), [&](const Use& use) {
               return use.isControl() && isNoOp(graph.op(use.op));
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
    // Neighbours in the file mostly share their scope.
    std::pair<std::string_view, Role> last;
    for (const OpId id : graph.ops()) {
        if (const std::string_view scope = scopePrefix(graph.op(id).name); scope != last.first)
            last = {scope, roleOfScopes(scope)};
        roles[id] = evidentRole(graph.op(id), last.second);
    }
    // What reads gradients, or only waits for side work, is side work.
    for (const OpId id : order) {
        const Op& op = graph.op(id);
        if (roles[id] != Role::Main || op.kind != OpKind::Node)
            continue;
        const auto has = [&](Role role) { return [&roles, role](Tensor input) { return roles[input.op] == role; }; };
        const bool readsSaverName = !op.inputs.empty() && graph.op(op.inputs[0].op).name == saverFileName;
        const bool isIdleRead = op.has(Trait::GivesVariableValue) && graph.uses(id).empty() && !op.inputs.empty() &&
                                isVariable(graph.op(op.inputs[0].op));
        if (std::ranges::any_of(op.inputs, has(Role::Training)) && !isMerge(op))
            roles[id] = Role::Training;
        else if (readsSaverName || isIdleRead || isUnreadWrite(graph, id) ||
                 (isNoOp(op) && std::ranges::all_of(op.inputs, has(Role::Housekeeping))))
            roles[id] = Role::Housekeeping;
    }
    // So is what serves only side work and needs no input of the model. A loss stays, though only training reads it.
    std::vector<bool> fed(graph.idLimit());
    for (const OpId id : order) {
        const Op& op = graph.op(id);
        fed[id] = roles[id] == Role::Main && (bringsData(op) || std::ranges::any_of(op.inputs, [&](Tensor input) {
                                                  return !input.isControl() && fed[input.op];
                                              }));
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
