
#include "ui/inspector/selection_properties.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/graph/argument_origins.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/walk/walk.h"
#include "ui/document/descriptions.h"
#include "ui/inspector/op_properties.h"

namespace graft {
namespace {
PropertySection typeSection(const Graph& graph, std::span<const OpId> ops)
{
    std::map<std::string_view, std::vector<OpId>> byType;
    for (const OpId op : ops)
        if (graph.op(op).kind == OpKind::Node)
            byType[graph.op(op).type].push_back(op);
    std::vector<std::pair<std::string_view, std::vector<OpId>>> types(byType.begin(), byType.end());
    std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second.size(); });
    PropertySection section{"Op types"};
    section.addSome(types.size(), [&](std::size_t index) -> PropertyRow {
        return {withCommas(std::ssize(types[index].second)),
                std::string(types[index].first),
                {},
                [ops = types[index].second](Focus& focus) { focus.select({ops}); }};
    });
    return section;
}

PropertySection endSection(const Inspected& inspected, std::string title, const std::vector<End>& ends)
{
    const Graph& graph = inspected.graph();
    const auto origins = argumentOrigins(*inspected.model, inspected.function);
    PropertySection section{std::move(title)};
    section.addSome(ends.size(), [&](std::size_t index) {
        const End& end = ends[index];
        const auto origin = origins.find(end.tensor.op);
        PropertyRow row = inspected.tensorRow(end.key.empty() ? graph.op(end.tensor.op).type : end.key, end.tensor);
        if (origin != origins.end())
            row.label = origin->second;
        return row;
    });
    return section;
}

PropertySection signatureSection(const Model& model)
{
    PropertySection section{"Signatures"};
    for (const std::string& key : signatureKeys(model)) {
        const Ends ends = signatureEnds(model.top, model.meta->signature_def().at(key));
        Selection selection;
        for (const End& end : ends.outputs)
            selection.ops.push_back(end.tensor.op);
        section.rows.push_back(
            {"", key, cat(counted(std::ssize(ends.inputs), "input"), ", ", counted(std::ssize(ends.outputs), "output")),
             [selection](Focus& focus) {
                 focus.enter("");
                 focus.goTo(selection);
             }});
    }
    return section;
}

PropertySection callerSection(const Model& model, const std::string& function)
{
    const std::vector<Caller> callers = function.empty() ? std::vector<Caller>() : callersOf(model, function);
    PropertySection section{"Called by"};
    section.addSome(callers.size(), [&](std::size_t index) -> PropertyRow {
        const Caller& caller = callers[index];
        return {caller.callee.label, model.graph(caller.function).op(caller.op).name,
                caller.function.empty() ? "top level" : caller.function,
                [caller](Focus& focus) { focus.goTo(caller.function, caller.op); }};
    });
    return section;
}

PropertyList graphProperties(const Inspected& inspected)
{
    const Model& model = *inspected.model;
    const std::vector<OpId> nodes = inspected.graph().nodes();
    PropertySection about{inspected.function.empty() ? "Model" : "Function"};
    if (!inspected.function.empty())
        about.rows.push_back({"Name", inspected.function});
    about.rows.push_back({"Format", describeFormat(model.origin.format)});
    about.rows.push_back({"Ops", withCommas(std::ssize(nodes))});
    if (inspected.function.empty() && !model.library.functions().empty())
        about.rows.push_back({"Functions", withCommas(std::ssize(model.library.functions()))});
    std::ranges::move(costSection(totalCost(*inspected.costs)).rows, std::back_inserter(about.rows));
    const Ends ends = endsOf(model, inspected.function);
    return {about,
            endSection(inspected, "Inputs", ends.inputs),
            endSection(inspected, "Outputs", ends.outputs),
            signatureSection(model),
            callerSection(model, inspected.function),
            typeSection(inspected.graph(), nodes)};
}

PropertyList groupProperties(const Inspected& inspected)
{
    const Selection& selection = inspected.selection;
    PropertySection about{selection.isScope() ? "Scope" : "Selection"};
    if (selection.isScope()) {
        const auto rename = [old = selection.group](const std::string& name) -> Words {
            return {"rename", old, name.ends_with('/') ? name : name + '/'};
        };
        about.rows.push_back({.label = "Name", .value = selection.group, .editor = {rename, selection.group}});
    }
    about.rows.push_back({"Ops", withCommas(std::ssize(selection.ops))});
    std::ranges::move(costSection(totalCost(*inspected.costs, selection.ops)).rows, std::back_inserter(about.rows));
    const Boundary boundary = boundaryOf(inspected.graph(), OpSet(selection.ops));
    const auto side = [&](std::string title, const std::vector<Tensor>& tensors) {
        PropertySection section{std::move(title)};
        section.addSome(tensors.size(), [&](std::size_t index) {
            return inspected.tensorRow(inspected.graph().op(tensors[index].op).type, tensors[index]);
        });
        return section;
    };
    return {about, side("Reads", boundary.inputs), side("Gives", boundary.outputs),
            typeSection(inspected.graph(), selection.ops)};
}

PropertyList edgeProperties(const Inspected& inspected)
{
    constexpr std::size_t mostEdges = 50;
    const std::vector<Edge>& edges = inspected.selection.edges;
    PropertyList properties;
    for (const Edge& edge : std::span(edges).first(std::min(mostEdges, edges.size()))) {
        const std::string title = edge.source.isControl() ? "Control edge" : "Edge";
        properties.push_back({edges.size() == 1 ? title : cat(title, ' ', properties.size() + 1, " of ", edges.size()),
                              {inspected.tensorRow("From", edge.source), inspected.opRow("To", edge.consumer)}});
        if (!edge.source.isControl())
            properties.back().rows.push_back({"As input", inputName(inspected.graph().op(edge.consumer), edge.slot)});
    }
    return properties;
}
} // namespace

PropertyList propertiesOf(const Inspected& inspected)
{
    const Selection& selection = inspected.selection;
    PropertyList properties = selection.isEmpty()            ? graphProperties(inspected)
                              : selection.ops.empty()        ? edgeProperties(inspected)
                              : selection.singleOp() == noOp ? groupProperties(inspected)
                                                             : opProperties(inspected, selection.singleOp());
    std::erase_if(properties, [](const PropertySection& section) { return section.rows.empty(); });
    return properties;
}
} // namespace graft
