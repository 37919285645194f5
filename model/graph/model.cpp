#include "model/graph/model.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/containers.pb.h"

#include <filesystem>

namespace graft {
std::string Holder::modelPath() const
{
    return isArchive || member.empty() ? path : (std::filesystem::path(path) / member).string();
}

namespace {
constexpr int maxDefinitionWidth = 2048;
}

std::string_view plainFunctionName(std::string_view name)
{
    constexpr std::string_view prefix = "__inference_";
    const std::size_t last = name.find_last_not_of("0123456789");
    const bool isTraced =
        name.starts_with(prefix) && last > prefix.size() && name[last] == '_' && last + 1 < name.size();
    return isTraced ? name.substr(prefix.size(), last - prefix.size()) : name;
}

std::string Model::functionMeantBy(const std::string& name) const
{
    const auto stemOf = [](std::string_view whole) {
        return whole.substr(0, whole.find_last_not_of("0123456789") + 1);
    };
    if (name.empty() || library.find(name))
        return name;
    std::vector<std::string> alike;
    for (const FunctionPtr& function : library.functions())
        if (stemOf(name) == name ? plainFunctionName(function->name()) == name
                                 : stemOf(function->name()) == stemOf(name))
            alike.push_back(function->name());
    return alike.size() == 1 ? alike[0] : name;
}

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
    OpDefPtr found;
    if (const Function* function = library.find(type))
        found = {function->header, &function->header->signature()};
    else if (const OpDefPtr listed = origin.listedOps ? origin.listedOps->find(type) : nullptr;
             listed && listed->input_arg_size() + listed->output_arg_size() > 0)
        found = listed;
    // Each op of the type, and each of its edges, costs a search of the definition.
    const bool isTooWide =
        found && found->input_arg_size() + found->output_arg_size() + found->attr_size() > maxDefinitionWidth;
    return isTooWide ? nullptr : found;
}

Reach reachOf(const Model& model, const Graph& graph)
{
    Reach reach;
    std::vector<const Graph*> pending{&graph};
    // SymbolicGradient and tf.gradients look a function's gradient up in the library.
    std::multimap<std::string_view, const std::string*> gradients;
    for (const tf::GradientDef& entry : model.graphHeader->library().gradient())
        gradients.emplace(entry.function_name(), &entry.gradient_func());
    const auto visit = [&](const std::string& first) {
        for (std::vector names{&first}; !names.empty();) {
            const std::string& name = *names.back();
            names.pop_back();
            const Function* function = model.library.find(name);
            if (!function && &name == &first)
                reach.opTypes.insert(name);
            if (!function || !reach.functions.insert(name).second)
                continue;
            pending.push_back(&function->body);
            for (auto [entry, end] = gradients.equal_range(name); entry != end; ++entry)
                names.push_back(entry->second);
        }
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

std::int64_t reachedOpCount(const Model& model)
{
    std::int64_t count = std::ssize(model.top.nodes());
    for (const std::string& name :
         model.library.functions().empty() ? std::set<std::string>() : reachOf(model, model.top).functions)
        count += std::ssize(model.graph(name).nodes());
    return count;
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
