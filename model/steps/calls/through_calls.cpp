#include "model/steps/calls/through_calls.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"
#include "model/steps/calls/inliner.h"

// A step whose names are all in one function runs in that function. One that changes what is fed or fetched, or whose
// names lie in several graphs, runs at the top level, once the calls that lead to its names have been inlined. Those
// ops keep their names there, so the user can go on with the names that were on screen.

namespace graft {
namespace {
/// The arguments, with each name of an op, a tensor or a scope mapped.
Arguments withMappedNames(const Syntax& syntax, const Arguments& arguments,
                          const std::function<std::string(const std::string&)>& map)
{
    const auto mapName = [&](const std::string& word) {
        return word.starts_with('^') ? '^' + map(word.substr(1)) : map(word);
    };
    std::vector<Arguments::Entry> entries = arguments.entries();
    for (auto& [name, value] : entries) {
        const Takes takes = std::ranges::find(syntax.parameters, name, &Parameter::name)->takes;
        const std::size_t equals = value.find('=');
        if (takes == Takes::Op || takes == Takes::Tensor) {
            value = mapName(value);
        } else if ((takes == Takes::TensorPair || takes == Takes::KeyedTensor) && equals != std::string::npos) {
            const std::string left = value.substr(0, equals);
            value = cat(takes == Takes::TensorPair ? mapName(left) : left, '=', mapName(value.substr(equals + 1)));
        }
    }
    return {syntax, std::move(entries)};
}

/// Brings the ops of some functions to the top level, by inlining just the calls that lead to them.
class Lifter {
public:
    Lifter(PatchBuilder& patch, const std::set<std::string>& functions, const std::string& signature)
        : m_patch(patch)
        , m_model(patch.original())
        , m_functions(functions)
    {
        const OpSet served = servedOps(m_model, signature);
        const std::set<std::string> run = functionsRunBy(m_model, served);
        const bool isServed = std::ranges::includes(run, functions);
        findCalls(isServed ? served : OpSet(m_model.top.nodes()));
    }

    void lift()
    {
        Inliner inliner(m_patch);
        std::vector<std::pair<std::string, OpId>> pending;
        for (const OpId call : m_calls[{}])
            pending.emplace_back(plainCallee(m_model, m_model.top.op(call))->name(), call);
        while (!pending.empty()) {
            const auto [function, call] = std::move(pending.back());
            pending.pop_back();
            const Graph& body = m_model.graph(function);
            const std::vector<Tensor> inputs = m_patch.graph().op(call).dataInputs();
            const std::vector<OpId> copies = inliner.inlineCalls(
                {call}, m_functions.contains(function) ? CopyNames::Unchanged : CopyNames::InCallsScope);
            std::map<OpId, Tensor>& places = m_places[function];
            for (std::size_t at = 0; const OpId id : body.nodes())
                places[id] = {copies[at++], 0};
            for (std::size_t at = 0; const OpId id : body.ops(OpKind::Argument))
                places[id] = inputs[at++];
            for (const OpId inner : m_calls[function])
                pending.emplace_back(plainCallee(m_model, body.op(inner))->name(), places[inner].op);
        }
        inliner.removeInlinedFunctions();
    }

    /// What a name in one of the functions has become.
    [[nodiscard]] std::string nameAtTop(const std::string& function, const std::string& name) const
    {
        const Graph& body = m_model.graph(function);
        if (name.ends_with('/') && body.find(name) == noOp)
            return name;
        OpOrTensor item = resolveName(body, name);
        if (const Op& op = body.op(item.op); isDataResult(op) && !op.inputs.empty())
            item = {op.inputs[0].op, op.inputs[0].port};
        const auto place = m_places.at(function).find(item.op);
        if (place == m_places.at(function).end())
            throw Refusal(cat("the function ", function, " has no op named ", name));
        const bool isArgument = body.op(item.op).kind == OpKind::Argument;
        return isArgument && place->second.port != 0 ? tensorName(m_patch.graph(), place->second)
                                                     : nameOf(m_patch.graph(), {place->second.op, item.port});
    }

private:
    /// Climbs from each function to the top level. On the way there must be one call at each level.
    void findCalls(const OpSet& roots)
    {
        const std::set<std::string> run = functionsRunBy(m_model, roots);

        for (const std::string& wanted : m_functions) {
            for (std::string function = wanted; !function.empty();) {
                std::vector<Caller> own = callersOf(m_model, function);
                std::erase_if(own, [&](const Caller& caller) {
                    return caller.function.empty() ? !roots.contains(caller.op) : !run.contains(caller.function);
                });
                if (own.size() != 1)
                    throw Refusal(cat("the function ", function,
                                      own.empty()
                                          ? " is not called from the top level"
                                          : cat(" is called in ", own.size(),
                                                " places (inline the call that is meant, and name the op there)")));
                const Op& call = m_model.graph(own[0].function).op(own[0].op);
                if (!plainCallee(m_model, call))
                    throw Refusal(cat("the function ", function, " is the ", own[0].callee.label, " of ", call.name,
                                      " (", call.type, "), and nothing can be fed or fetched in there"));
                m_calls[own[0].function].insert(own[0].op);
                function = own[0].function;
            }
        }
    }

    PatchBuilder& m_patch;
    const Model& m_model;
    const std::set<std::string>& m_functions;
    /// By the graph that they are in: the calls to inline.
    std::map<std::string, std::set<OpId>> m_calls;
    /// By function: where each of its ops has come to be.
    std::map<std::string, std::map<OpId, Tensor>> m_places;
};
} // namespace

StepPlace findPlaceThroughCalls(PatchBuilder& preparation, const StepKind& kind, StepPlace asked)
{
    const Model& model = preparation.original();
    // A name that no op has may be a key.
    if (asked.function.empty() && kind.worksIn != WorksIn::WholeModel)
        asked.arguments = withMappedNames(kind.syntax, asked.arguments, [&](const std::string& name) {
            const std::optional<Tensor> end = hasName(model.top, name) ? std::nullopt : tensorWithKey(model, name);
            return end && !graphWithName(model, name) ? tensorName(model.top, *end) : name;
        });
    const Arguments& arguments = asked.arguments;
    const auto option = [&](std::string_view name) {
        return arguments.declares(name) ? arguments.optional(name) : std::nullopt;
    };
    const bool needsTop = kind.worksIn == WorksIn::TopLevel || option("--cut") ||
                          (kind.worksIn == WorksIn::TopLevelByDefault && asked.function.empty());
    const Graph& askedGraph = model.graph(asked.function);
    if (kind.worksIn == WorksIn::WholeModel || model.library.functions().empty() ||
        (!asked.function.empty() && !needsTop))
        return asked;

    // A name that is nowhere is left for the step to refuse, with the nearest names.
    const std::string signature = option("--signature").value_or("");
    std::map<std::string, std::string> homes;
    std::set<std::string> graphs;
    std::ignore = withMappedNames(kind.syntax, arguments, [&](const std::string& name) {
        if (const auto home = hasName(askedGraph, name) ? asked.function : graphWithName(model, name, signature))
            graphs.insert(homes[name] = *home);
        else if (!asked.function.empty())
            std::ignore = resolveName(askedGraph, name);
        return name;
    });
    if (graphs.size() == 1 && !needsTop)
        return {*graphs.begin(), arguments};
    graphs.erase("");
    if (graphs.empty())
        return {{}, arguments};

    Lifter lifter(preparation, graphs, signature);
    lifter.lift();
    return {{}, withMappedNames(kind.syntax, arguments, [&](const std::string& name) {
                return homes[name].empty() ? name : lifter.nameAtTop(homes[name], name);
            })};
}
} // namespace graft
