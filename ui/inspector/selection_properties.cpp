#include "ui/inspector/selection_properties.h"

#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/method_list.h"
#include "model/walk/walk.h"
#include "ui/document/data_flow.h"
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

/// A function's arguments without its weights, or the top level's inputs.
PropertySection graphInputSection(const Inspected& inspected, std::vector<End> ends)
{
    const Graph& graph = inspected.graph();
    const Captions& captions = inspected.captions;
    std::erase_if(ends, [&](const End& end) { return captions.weight(end.tensor.op); });
    PropertySection section{"Inputs"};
    section.addSome(ends.size(), [&](std::size_t index) {
        const OpId op = ends[index].tensor.op;
        PropertyRow row = inspected.tensorRow(ends[index].key, ends[index].tensor);
        if (const SignatureKey* key = captions.keyOfEnd(graph, op);
            key && row.label.empty() && key->name != graph.op(op).name)
            row.label = key->name;
        if (row.label.empty())
            row.label = captions.origins.contains(op)           ? captions.origins.at(op)
                        : graph.op(op).kind == OpKind::Argument ? "argument"
                                                                : graph.op(op).type;
        return row;
    });
    return section;
}

PropertySection graphOutputSection(const Inspected& inspected, std::vector<End> ends)
{
    const Graph& graph = inspected.graph();
    // A function's ends have the names of its results, and mostly come from an Identity that says nothing.
    std::map<std::string_view, std::string_view> keysOfResults;
    for (const auto& [tensor, key] : inspected.captions.keys)
        if (graph.op(tensor.op).kind == OpKind::Result)
            keysOfResults[graph.op(tensor.op).name] = key.name;
    for (End& end : ends)
        if (const auto key = keysOfResults.find(end.key); key != keysOfResults.end())
            end = {behindIdentities(graph, end.tensor), std::string(key->second)};
    PropertySection section{"Outputs"};
    section.addSome(ends.size(), [&](std::size_t index) {
        const End& end = ends[index];
        return inspected.tensorRow(end.key.empty() ? graph.op(end.tensor.op).type : end.key, end.tensor);
    });
    return section;
}

/// The variables that these ops are or read, and their constants that count as parameters.
PropertySection weightSection(const Inspected& inspected, const std::vector<OpId>& ops)
{
    const Graph& graph = inspected.graph();
    std::vector<OpId> weights;
    for (const OpId op : ops) {
        const bool holdsParameters = op < std::ssize(*inspected.costs) && (*inspected.costs)[op].parameters.value > 1 &&
                                     (isConst(graph.op(op)) || isVariable(graph.op(op)));
        if (inspected.captions.weight(op) || (inspected.captions.weights.empty() && holdsParameters))
            weights.push_back(op);
        for (const Tensor input : graph.op(op).inputs)
            weights.push_back(inspected.weightBehind(input));
    }
    std::erase(weights, noOp);
    sortDistinct(weights);
    PropertySection section{"Weights"};
    section.addSome(weights.size(), [&](std::size_t index) {
        PropertyRow row = inspected.tensorRow({}, {weights[index], 0});
        if (!inspected.captions.weight(weights[index]))
            row.value = inspected.withinSelection(graph.op(weights[index]).name);
        // The shape leads, and the name has the whole width of its column.
        row.label = std::exchange(row.note, {});
        if (row.label.starts_with("float32 "))
            row.label.erase(0, row.label.find(' ') + 1);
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
                caller.function.empty() ? "top level" : std::string(plainFunctionName(caller.function)),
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
        about.rows.push_back({"Name", inspected.function == mainMethodFunction(model)
                                          ? std::string(plainFunctionName(inspected.function))
                                          : inspected.function});
    about.rows.push_back({"Format", describeFormat(model.origin.format)});
    about.rows.push_back({"Ops", withCommas(inspected.function.empty() ? inspected.opCount : std::ssize(nodes))});
    if (inspected.function.empty() && !model.library.functions().empty())
        about.rows.push_back({"Functions", withCommas(std::ssize(model.library.functions()))});
    if (const auto& weights = inspected.captions.weights; !inspected.function.empty() && !weights.empty()) {
        Selection all;
        for (const auto& [argument, weight] : weights)
            all.ops.push_back(argument);
        about.rows.push_back(
            {"Weights", counted(std::ssize(weights), "tensor"), {}, [all](Focus& focus) { focus.select(all); }});
    }
    if (const std::string key = servingSignatureKey(model); inspected.function.empty() && !key.empty())
        about.rows.push_back({"Totals of", key});
    std::ranges::move(costSection(graphCost(model, inspected.function, *inspected.costs)).rows,
                      std::back_inserter(about.rows));
    const Ends ends = endsOf(model, inspected.function);
    return {about,
            graphInputSection(inspected, ends.inputs),
            graphOutputSection(inspected, ends.outputs),
            signatureSection(model),
            callerSection(model, inspected.function),
            typeSection(inspected.graph(), nodes)};
}

PropertyList groupProperties(const Inspected& inspected)
{
    const Selection& selection = inspected.selection;
    PropertySection about{!inspected.layerLines.empty() ? "Layer" : selection.isScope() ? "Scope" : "Selection"};
    if (selection.isScope()) {
        const auto rename = [old = selection.group](const std::string& name) -> Words {
            return {"rename", old, name.ends_with('/') ? name : name + '/'};
        };
        about.rows.push_back({.label = "Name", .value = selection.group, .editor = {rename, selection.group}});
    }
    for (bool isFirst = true; const std::string& line : inspected.layerLines)
        about.rows.push_back({std::exchange(isFirst, false) ? "Computes" : "", line});
    PropertySection size{"Size"};
    const auto isNode = [&](OpId op) { return inspected.graph().op(op).kind == OpKind::Node; };
    if (const auto count = std::ranges::count_if(selection.ops, isNode); count > 0)
        size.rows.push_back({"Ops", withCommas(count)});
    std::ranges::move(costSection(totalCost(*inspected.costs, selection.ops)).rows, std::back_inserter(size.rows));
    const Boundary boundary = boundaryOf(inspected.graph(), OpSet(selection.ops));
    const OpSet fed = opsFedByInputs(*inspected.model, inspected.function);
    const auto side = [&](std::string title, std::vector<Tensor> tensors) {
        // What follows from weights alone is of interest only where nothing else passes.
        const bool hasData = std::ranges::any_of(tensors, [&](Tensor tensor) { return fed.contains(tensor.op); });
        std::erase_if(tensors, [&](Tensor tensor) {
            return (hasData && !fed.contains(tensor.op)) || inspected.weightBehind(tensor) != noOp ||
                   isControlResult(inspected.graph().op(tensor.op));
        });
        PropertySection section{std::move(title)};
        section.addSome(tensors.size(), [&](std::size_t index) {
            const OpId op = tensors[index].op;
            const SignatureKey* key = inspected.captions.keyOfEnd(inspected.graph(), op);
            PropertyRow row =
                inspected.tensorRow(key && key->isInput ? "input" : inspected.graph().op(op).type, tensors[index]);
            row.value = inspected.withinSelection(row.value);
            return row;
        });
        return section;
    };
    return {about,
            side("Reads", boundary.inputs),
            side("Gives", selection.results.empty() ? boundary.outputs : selection.results),
            weightSection(inspected, selection.ops),
            size,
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
