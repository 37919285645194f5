#include "model/graph/model.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/containers.pb.h"

namespace graft {
const Graph& Model::graph(std::string_view function) const
{
    if (function.empty())
        return top;
    if (const Function* found = library.find(function))
        return found->body;
    std::vector<std::string_view> known;
    for (const FunctionPtr& candidate : library.functions())
        known.emplace_back(candidate->name());
    throw Refusal(cat("there is no function named ", function, suggest(function, known)));
}

OpDefPtr Model::definition(std::string_view type) const
{
    if (OpDefPtr builtin = builtinOps().find(type))
        return builtin;
    if (const Function* function = library.find(type))
        return {function->header, &function->header->signature()};
    const OpDefPtr listed = origin.listedOps ? origin.listedOps->find(type) : nullptr;
    return listed && listed->input_arg_size() + listed->output_arg_size() > 0 ? listed : nullptr;
}

Reach reachOf(const Model& model, const Graph& graph)
{
    Reach reach;
    std::vector<const Graph*> pending{&graph};
    const auto visit = [&](const std::string& name) {
        const Function* function = model.library.find(name);
        if (!function)
            reach.opTypes.insert(name);
        else if (reach.functions.insert(name).second)
            pending.push_back(&function->body);
    };
    while (!pending.empty()) {
        const Graph& body = *pending.back();
        pending.pop_back();
        for (const OpId id : body.nodes()) {
            visit(body.op(id).type);
            for (const std::string& name : functionsInAttrs(body.op(id)))
                visit(name);
        }
    }
    return reach;
}

tf::OpList strippedOpList(const Model& model)
{
    tf::OpList list;
    for (const std::string& type : reachOf(model, model.top).opTypes) {
        tf::OpDef& entry = *list.add_op();
        if (const OpDefPtr definition = model.definition(type))
            entry = *definition;
        entry.set_name(type);
        entry.clear_summary();
        entry.clear_description();
        for (auto* arguments : {entry.mutable_input_arg(), entry.mutable_output_arg()})
            for (auto& argument : *arguments)
                argument.clear_description();
        for (auto& attr : *entry.mutable_attr())
            attr.clear_description();
    }
    return list;
}
} // namespace graft
