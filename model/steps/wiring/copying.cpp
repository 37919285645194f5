#include "model/steps/wiring/copying.h"

#include "model/base/text.h"
#include "model/graph/colocation.h"
#include "model/graph/names.h"
#include "model/state/resource_flow.h"

#include <algorithm>

namespace graft {
namespace {
std::string withoutEndSlashes(const std::string& scope)
{
    return scope.substr(0, scope.find_last_not_of('/') + 1);
}
} // namespace

FreshLabels::FreshLabels(const Model& model, std::string_view attr)
{
    const auto collect = [&](const Graph& graph) {
        for (const OpId id : graph.nodes())
            if (const tf::AttrValue* label = graph.op(id).attrs.find(attr))
                m_used.insert(label->s());
    };
    collect(model.top);
    for (const FunctionPtr& function : model.library.functions())
        collect(function->body);
}

bool holdsWholeLoop(const Graph& graph, std::span<const OpId> ops)
{
    return std::ranges::any_of(ops, [&](OpId id) { return isNextIteration(graph.op(id)); });
}

std::optional<Attrs> withOwnResource(const Op& op, FreshLabels& sharedNames, const std::string& prefix)
{
    const std::string& label = op.attr("shared_name").s();
    // Other ops fall back on their own name, but all VarHandleOps without a label are one variable.
    if (label == unsharedName || (label.empty() && !isResourceVariable(op)))
        return std::nullopt;
    const std::string& fresh = sharedNames.insteadOf(label.empty() ? "unnamed_variable" : label, prefix);
    if (fresh == label)
        return std::nullopt;
    Attrs attrs = op.attrs;
    attrs.set("shared_name", stringAttr(fresh));
    return attrs;
}

const std::string& FreshLabels::insteadOf(const std::string& label, const std::string& prefix)
{
    const auto [entry, isNew] = m_given.emplace(label, prefix + label);
    for (int suffix = 1; isNew && !m_used.insert(entry->second).second; ++suffix)
        entry->second = cat(prefix, label, '_', suffix);
    return entry->second;
}

std::unordered_map<OpId, OpId> copyOps(PatchBuilder& patch, std::span<const OpId> ops, const CopyNaming& naming)
{
    const Graph& graph = patch.graph();
    std::string prefix = withoutEndSlashes(naming.scope);
    if (!prefix.empty())
        prefix = (naming.reuseScope ? prefix : freeScope(graph, prefix)) + '/';
    const std::string dropped = withoutEndSlashes(naming.fromScope) + '/';

    std::unordered_map<OpId, OpId> copies;
    copies.reserve(ops.size());
    for (const OpId id : ops) {
        const std::string& name = graph.op(id).name;
        copies[id] =
            patch.copy(id, patch.freeName(prefix + (name.starts_with(dropped) ? name.substr(dropped.size()) : name)));
    }
    const auto copiedName = [&](const std::string& name) {
        const auto copy = copies.find(graph.find(name));
        return copy == copies.end() ? name : patch.op(copy->second).name;
    };
    FreshLabels frames(patch.model(), "frame_name");
    const bool ownFrames = holdsWholeLoop(graph, ops);
    for (const OpId id : ops) {
        Op& copy = patch.edit(copies[id]);
        for (Tensor& input : copy.inputs)
            if (const auto source = copies.find(input.op); source != copies.end())
                input.op = source->second;
        if (std::optional<Attrs> attrs = mapColocation(copy, copiedName))
            copy.attrs = std::move(*attrs);
        if (ownFrames && isEnter(copy))
            copy.attrs.set("frame_name", stringAttr(frames.insteadOf(copy.attr("frame_name").s(), prefix)));
        for (const char* key : {"tensor_array_name", "stack_name"})
            if (copy.attrs.contains(key) && !copy.attr(key).s().empty())
                copy.attrs.set(key, stringAttr(copy.name));
    }
    return copies;
}
} // namespace graft
