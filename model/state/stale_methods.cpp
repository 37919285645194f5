#include "model/state/stale_methods.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/summary.h"
#include "model/state/bindings.h"
#include "model/state/methods.h"
#include "model/state/same_computation.h"
#include "model/state/serving.h"

#include <ranges>

namespace graft {
namespace {
/// It stands on an op, since Python refuses a function with an attr that it does not know.
constexpr const char* inlinedTracesAttr = "_inlined_traces";

Ends endsOfSignature(const Model& model, const std::string& key)
{
    return signatureEnds(model.top, model.meta->signature_def().at(key));
}

/// For each function that a signature runs, the number of ops that call it.
std::map<std::string, int> callCountsIn(const Model& model, const std::string& key)
{
    std::map<std::string, int> counts;
    Words pending;
    const auto count = [&](const Graph& graph, const std::vector<OpId>& ops) {
        for (const OpId id : ops)
            for (const Callee& callee : calleesOf(model, graph.op(id)))
                if (counts[callee.function]++ == 0)
                    pending.push_back(callee.function);
    };
    count(model.top, opsBehind(model.top, endsOfSignature(model, key)).ids());
    while (!pending.empty()) {
        const Graph& body = model.graph(pending.back());
        pending.pop_back();
        count(body, body.nodes());
    }
    return counts;
}

/// The same in a file as it was opened, with those that an earlier save inlined.
std::map<std::string, int> openedCallCountsIn(const Model& opened, const std::string& key)
{
    std::map<std::string, int> counts = callCountsIn(opened, key);
    const Function* own = opened.library.find(signatureFunction(opened.meta->object_graph_def(), key));
    for (const OpId id : own ? own->body.nodes() : std::vector<OpId>())
        for (const std::string& trace : own->body.op(id).attr(inlinedTracesAttr).list().s())
            ++counts[trace];
    return counts;
}

/// An op that has only lost its recorded shapes is shared no longer, but has its inputs and no attr more.
bool isRecomputed(const Function& opened, const Function& now)
{
    return &opened != &now && std::ranges::any_of(opened.body.ops(), [&](OpId id) {
        if (!now.body.contains(id))
            return true;
        const Op& before = opened.body.op(id);
        const Op& after = now.body.op(id);
        const auto differs = [&](const Attrs::Entry& entry) {
            return !entry.first.starts_with('_') && !sameAttr(before.attr(entry.first), after.attr(entry.first));
        };
        return before.type != after.type || before.inputs != after.inputs ||
               std::ranges::any_of(after.attrs, differs) || std::ranges::any_of(before.attrs, differs);
    });
}

/// What two traces of one Python function have in common. On saving, TensorFlow traces a method without an input
/// signature anew, so the function that a signature calls is often none of the method's own.
std::string outlineOf(const Model& model, const std::string& name)
{
    const Function* function = model.library.find(name);
    if (!function)
        return name;
    std::string outline = name.substr(0, name.find_last_not_of("0123456789"));
    for (const OpId id : function->body.nodes())
        outline += cat(' ', function->body.op(id).name);
    return outline;
}

std::string methodsNamed(const Words& paths)
{
    return (paths.size() == 1 ? "the method " : "the methods ") + listSome(paths, 12);
}
} // namespace

StaleMethods::StaleMethods(const Model& model) : m_model(model), m_opened(model.origin.opened->model())
{
    m_methods = methodsOf(m_opened.meta->object_graph_def());
    if (!stateEditsOf(model).changesResults)
        return;
    for (const std::string& key : signatureKeys(m_opened))
        noteSignature(key);
    for (const MethodLink& link : m_edits.empty() ? std::vector<MethodLink>() : findMethodLinks(m_model))
        if (!m_edits.contains(link.signature) && m_model.meta->signature_def().contains(link.signature))
            m_soundTraces.insert(link.trace);
}

void StaleMethods::noteSignature(const std::string& key)
{
    const bool isKept = m_model.meta->signature_def().contains(key);
    const auto isNew = [this](const std::string& each) { return !m_opened.meta->signature_def().contains(each); };
    // One that is gone may live on under another key.
    if (!isKept && std::ranges::none_of(signatureKeys(m_model), isNew))
        return;
    SignatureEdit edit;
    edit.isRewired = !isKept || !sameComputation({m_opened, endsOfSignature(m_opened, key)},
                                                 {m_model, endsOfSignature(m_model, key)}, Depth::TopLevel);
    std::map<std::string, int> now = isKept ? callCountsIn(m_model, key) : std::map<std::string, int>();
    for (const auto& [name, count] : openedCallCountsIn(m_opened, key)) {
        edit.called.emplace(outlineOf(m_opened, name), name);
        if (now[name] < count)
            edit.replaced.insert(name);
        if (now[name] > 0 && m_opened.library.find(name) &&
            isRecomputed(*m_opened.library.find(name), *m_model.library.find(name)))
            edit.edited.insert(name);
    }
    if (edit.isRewired || !edit.edited.empty())
        m_edits[key] = std::move(edit);
}

bool StaleMethods::runsAll(const std::string& trace, const std::set<std::string>& functions) const
{
    return functions.empty() || std::ranges::includes(functionsReachedFrom(m_opened, {trace}), functions);
}

std::set<std::string> StaleMethods::staleTracesOf(const Method& method) const
{
    const tf::SavedObjectGraph& objects = m_opened.meta->object_graph_def();
    const Words traces = tracesOf(objects.nodes(method.object));
    const bool isTheModel = method.object == childOf(objects, rootObject, "__call__");
    std::set<std::string> outlines;
    for (const std::string& trace : m_edits.empty() ? Words() : traces)
        outlines.insert(outlineOf(m_opened, trace));
    std::set<std::string> stale;
    for (const auto& [key, edit] : m_edits) {
        Words called;
        for (const std::string& outline : outlines)
            for (auto [alike, end] = edit.called.equal_range(outline); alike != end; ++alike)
                called.push_back(alike->second);
        // Two objects of one class have traces that look alike.
        if (std::ranges::find_first_of(called, traces) != called.end())
            std::erase_if(called, [&](const std::string& name) { return std::ranges::count(traces, name) == 0; });
        if (called.empty() && !isTheModel)
            continue;
        const bool isBypassed =
            edit.isRewired || std::ranges::any_of(called, [&replaced = edit.replaced](const std::string& trace) {
                return replaced.contains(trace);
            });
        // A part of the model need only have the edits that were made within it.
        std::set<std::string> needed;
        std::ranges::set_intersection(edit.edited, isTheModel ? edit.edited : functionsReachedFrom(m_opened, called),
                                      std::inserter(needed, needed.end()));
        for (const std::string& trace : traces)
            if (!m_soundTraces.contains(trace) && (isBypassed || !runsAll(trace, needed)))
                stale.insert(trace);
    }
    return stale;
}

void StaleMethods::dropFrom(ObjectGraph& objects) const
{
    std::set<int> signatures;
    for (const auto& child : objects[objects.child(rootObject, "signatures")].children())
        signatures.insert(child.node_id());
    for (const Method& method : m_methods) {
        const std::set<std::string> stale = staleTracesOf(method);
        const auto isStale = [&](const std::string& trace) { return stale.contains(trace); };
        const auto dropIfStale = [&](int id) {
            if (!signatures.contains(id) && std::ranges::all_of(tracesOf(objects[id]), isStale))
                objects.drop(id);
        };
        if (stale.empty())
            continue;
        // A method has each of its traces as a child too.
        for (const auto& child : objects[method.object].children())
            if (objects[child.node_id()].has_bare_concrete_function())
                dropIfStale(child.node_id());
        dropIfStale(method.object);
        if (objects[method.object].has_function()) {
            auto& traces = *objects[method.object].mutable_function()->mutable_concrete_functions();
            traces.erase(std::ranges::remove_if(traces, isStale).begin(), traces.end());
        }
    }
}

Diagnostics StaleMethods::warningsFor(ObjectGraph& objects) const
{
    const auto lacksAnEdit = [this](const std::string& trace) {
        return m_opened.library.find(trace) &&
               std::ranges::any_of(std::views::values(m_edits), [&](const SignatureEdit& edit) {
                   return edit.isRewired || !runsAll(trace, edit.edited);
               });
    };
    Words gone;
    Words narrowed;
    Words missed;
    for (const auto& [object, path] : m_methods) {
        const Words traces = tracesOf(objects[object]);
        if (objects.isDropped(object))
            gone.push_back(path);
        else if (std::ranges::any_of(traces, lacksAnEdit))
            missed.push_back(path);
        else if (traces.size() < tracesOf(m_opened.meta->object_graph_def().nodes(object)).size())
            narrowed.push_back(path);
    }
    Diagnostics warnings;
    if (!gone.empty())
        warnings.push_back({cat("The object that Python loads loses ", methodsNamed(gone),
                                ", which would give the old numbers or need what is gone")});
    if (!narrowed.empty())
        warnings.push_back(
            {cat("In Python, only the arguments that a signature passes still work for ", methodsNamed(narrowed))});
    if (!missed.empty())
        warnings.push_back({cat("The edit does not reach ", methodsNamed(missed),
                                " of the object that Python loads; the signatures have it")});
    return warnings;
}

void noteInlinedTraces(Model& model, ObjectGraph& objects)
{
    const Model& opened = model.origin.opened->model();
    std::multimap<std::string, std::string> live;
    for (const std::string& trace : objects.liveTraces())
        live.emplace(outlineOf(opened, trace), trace);
    for (const std::string& key : signatureKeys(opened)) {
        const FunctionPtr function = model.library.share(signatureFunction(objects.proto(), key));
        if (!function || opened.library.find(function->name()))
            continue;
        std::map<std::string, int> now = callCountsIn(model, key);
        tf::AttrValue inlined;
        for (const auto& [name, count] : openedCallCountsIn(opened, key))
            for (auto [trace, end] = live.equal_range(outlineOf(opened, name)); now[name] < count && trace != end;
                 ++trace)
                inlined.mutable_list()->add_s(trace->second);
        if (!inlined.has_list() || function->body.nodes().empty())
            continue;
        const OpId id = function->body.nodes().back();
        const auto noted = std::make_shared<Op>(function->body.op(id));
        noted->attrs.set(inlinedTracesAttr, std::move(inlined));
        Function changed = *function;
        changed.body.apply(std::array{OpChange{id, changed.body.record(id), noted}}, Direction::Forward);
        model.library.set(std::make_shared<const Function>(std::move(changed)));
    }
}
} // namespace graft
