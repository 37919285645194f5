#include "model/state/name_lookup.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/state/serving.h"

namespace graft {
OpSet servedOps(const Model& model, const std::string& signature)
{
    const std::string key = signature.empty() ? servingSignatureKey(model) : signature;
    if (key.empty())
        return OpSet(model.top.nodes());
    requireSignature(model, key);
    return opsBehind(model.top, signatureEnds(model.top, model.meta->signature_def().at(key)));
}

std::set<std::string> functionsRunBy(const Model& model, const OpSet& ops)
{
    std::vector<std::string> called;
    for (const OpId id : ops.ids())
        for (Callee& callee : calleesOf(model, model.top.op(id)))
            called.push_back(std::move(callee.function));
    return functionsReachedFrom(model, std::move(called));
}

bool hasName(const Graph& graph, std::string_view name)
{
    // What follows a # tells ops of one name apart, or names a function's result.
    const std::string_view stem = splitPort(name).first;
    if (graph.find(name) != noOp || graph.find(stem.substr(0, stem.rfind('#'))) != noOp)
        return true;
    return name.ends_with('/') &&
           std::ranges::any_of(graph.nodes(), [&](OpId id) { return graph.op(id).name.starts_with(name); });
}

std::optional<std::string> graphWithName(const Model& model, std::string_view name, const std::string& signature)
{
    if (hasName(model.top, name))
        return std::string();
    std::vector<std::string> homes;
    std::ranges::copy_if(functionsRunBy(model, servedOps(model, signature)), std::back_inserter(homes),
                         [&](const std::string& function) { return hasName(model.graph(function), name); });
    if (homes.size() > 1)
        throw Refusal({cat(name, " is in several functions: ", listSome(homes, 20)),
                       Remedy{"choose one with", {"--function"}}, "in-several-functions"});
    return homes.empty() ? std::nullopt : std::optional(homes[0]);
}
} // namespace graft
