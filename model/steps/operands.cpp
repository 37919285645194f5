#include "model/steps/operands.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/op_set.h"
#include "model/graph/ports.h"

namespace graft {
namespace {
std::string suggestScope(const Graph& graph, std::string_view wanted)
{
    std::set<std::string_view> scopes;
    for (const OpId id : graph.nodes())
        scopes.insert(scopePrefix(graph.op(id).name));
    scopes.erase("");
    return suggest(wanted, {scopes.begin(), scopes.end()});
}
} // namespace

OpId resolveNode(const Graph& graph, std::string_view name)
{
    const OpId id = resolveOp(graph, name);
    switch (graph.op(id).kind) {
    case OpKind::Node: return id;
    case OpKind::Missing: throw Refusal(cat("there is no op named ", name, ", only inputs that read it"));
    default: throw Refusal(cat(name, " is part of the function's signature, which its callers rely on"));
    }
}

std::vector<OpId> resolveSelection(const Graph& graph, const Words& names)
{
    OpSet chosen;
    // For each scope, whether it has turned out to hold a node.
    std::map<std::string_view, bool> wanted;
    for (const std::string& name : names) {
        if (name.ends_with('/') && graph.find(name) == noOp)
            wanted[name] = false;
        else
            chosen.insert(resolveNode(graph, name));
    }
    for (const OpId id : wanted.empty() ? std::vector<OpId>() : graph.nodes()) {
        const std::string_view name = graph.op(id).name;
        for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/', slash + 1))
            if (const auto scope = wanted.find(name.substr(0, slash + 1)); scope != wanted.end()) {
                scope->second = true;
                chosen.insert(id);
            }
    }
    for (const auto& [scope, isFound] : wanted)
        if (!isFound)
            throw Refusal(cat("there is no scope named ", scope, suggestScope(graph, scope)));
    return chosen.ids();
}

std::vector<OpId> producersOf(const std::set<Tensor>& tensors)
{
    std::vector<OpId> ops(tensors.size());
    std::ranges::transform(tensors, ops.begin(), &Tensor::op);
    return ops;
}

DType evidentType(const Graph& graph, Tensor tensor)
{
    DType type = graph.dtype(tensor);
    for (const Use& use : graph.uses(tensor))
        if (type == tf::DT_INVALID)
            type = inputType(graph.op(use.op), use.slot);
    return type;
}

std::vector<std::pair<Tensor, Tensor>> replacementPairs(const Graph& graph, const Arguments& arguments)
{
    std::vector<std::pair<Tensor, Tensor>> pairs;
    std::map<Tensor, Tensor> seen;
    for (const auto& [oldName, newName] : arguments.pairs("OLD=NEW")) {
        const Tensor old = resolveTensor(graph, oldName);
        const Tensor replacement = resolveTensor(graph, newName);
        const auto [entry, isNew] = seen.emplace(old, replacement);
        if (entry->second != replacement)
            throw Refusal(cat(tensorName(graph, old), " is given two replacements"));
        if (isNew)
            pairs.emplace_back(old, replacement);
    }
    return pairs;
}

void removeUnreachedFunctions(PatchBuilder& patch)
{
    patch.commit();
    const std::set<std::string> reached = reachOf(patch.model(), patch.model().top).functions;
    patch.removeFunctionsIf([&](const Function& function) { return !reached.contains(function.name()); });
}

void runInside(PatchBuilder& patch, const StepKind& kind, const Words& words)
{
    Step step;
    kind.run(patch, StepInput(parseArguments(kind.syntax, words), step));
    patch.commit();
}
} // namespace graft
