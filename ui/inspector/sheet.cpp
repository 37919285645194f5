#include "ui/inspector/sheet.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ends.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/walk/walk.h"
#include "ui/document/descriptions.h"

namespace graft {
namespace {
SheetSection typeSection(const Graph& graph, std::span<const OpId> ops)
{
    std::map<std::string_view, std::vector<OpId>> byType;
    for (const OpId op : ops)
        if (graph.op(op).kind == OpKind::Node)
            byType[graph.op(op).type].push_back(op);
    std::vector<std::pair<std::string_view, std::vector<OpId>>> types(byType.begin(), byType.end());
    std::ranges::stable_sort(types, std::greater(), [](const auto& type) { return type.second.size(); });
    SheetSection section{"Op types"};
    section.addSome(types.size(), [&](std::size_t index) -> SheetRow {
        return {withCommas(std::ssize(types[index].second)),
                std::string(types[index].first),
                {},
                [ops = types[index].second](Focus& focus) { focus.select({ops}); }};
    });
    return section;
}

SheetSection endSection(const Inspected& inspected, std::string title, const std::vector<End>& ends)
{
    const Graph& graph = inspected.graph();
    const auto origins = argumentOrigins(*inspected.model, inspected.function);
    SheetSection section{std::move(title)};
    section.addSome(ends.size(), [&](std::size_t index) {
        const End& end = ends[index];
        const auto origin = origins.find(end.tensor.op);
        SheetRow row = inspected.tensorRow(end.key.empty() ? graph.op(end.tensor.op).type : end.key, end.tensor);
        if (origin != origins.end())
            row.label = origin->second;
        return row;
    });
    return section;
}

SheetSection signatureSection(const Model& model)
{
    SheetSection section{"Signatures"};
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

SheetSection callerSection(const Model& model, const std::string& function)
{
    const std::vector<Caller> callers = function.empty() ? std::vector<Caller>() : callersOf(model, function);
    SheetSection section{"Called by"};
    section.addSome(callers.size(), [&](std::size_t index) -> SheetRow {
        const Caller& caller = callers[index];
        return {caller.callee.label, model.graph(caller.function).op(caller.op).name,
                caller.function.empty() ? "top level" : caller.function,
                [caller](Focus& focus) { focus.goTo(caller.function, caller.op); }};
    });
    return section;
}

Sheet graphSheet(const Inspected& inspected)
{
    const Model& model = *inspected.model;
    const std::vector<OpId> nodes = inspected.graph().nodes();
    SheetSection about{inspected.function.empty() ? "Model" : "Function"};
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

Sheet groupSheet(const Inspected& inspected)
{
    const Selection& selection = inspected.selection;
    SheetSection about{selection.isScope() ? "Scope" : "Selection"};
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
        SheetSection section{std::move(title)};
        section.addSome(tensors.size(), [&](std::size_t index) {
            return inspected.tensorRow(inspected.graph().op(tensors[index].op).type, tensors[index]);
        });
        return section;
    };
    return {about, side("Reads", boundary.inputs), side("Gives", boundary.outputs),
            typeSection(inspected.graph(), selection.ops)};
}

Sheet edgeSheet(const Inspected& inspected)
{
    constexpr std::size_t mostEdges = 50;
    const std::vector<Link>& links = inspected.selection.links;
    Sheet sheet;
    for (const Link& link : std::span(links).first(std::min(mostEdges, links.size()))) {
        const std::string title = link.source.isControl() ? "Control edge" : "Edge";
        sheet.push_back({links.size() == 1 ? title : cat(title, ' ', sheet.size() + 1, " of ", links.size()),
                         {inspected.tensorRow("From", link.source), inspected.opRow("To", link.consumer)}});
        if (!link.source.isControl())
            sheet.back().rows.push_back({"As input", inputName(inspected.graph().op(link.consumer), link.slot)});
    }
    return sheet;
}
} // namespace

void SheetSection::addSome(std::size_t count, const std::function<SheetRow(std::size_t)>& row)
{
    constexpr std::size_t mostRows = 150;
    for (std::size_t index = 0; index < std::min(count, mostRows); ++index)
        rows.push_back(row(index));
    if (count > mostRows)
        rows.push_back({.value = cat("and ", withCommas(count - mostRows), " more"), .isDefault = true});
}

SheetRow Inspected::opRow(std::string label, OpId op) const
{
    return {std::move(label), opName(graph(), op), graph().op(op).type, [op](Focus& focus) { focus.goTo({{op}}); }};
}

SheetRow Inspected::tensorRow(std::string label, Tensor tensor) const
{
    SheetRow row = opRow(std::move(label), tensor.op);
    row.value = tensorName(graph(), tensor);
    row.note = tensorType(graph(), *shapes, tensor);
    return row;
}

SheetSection costSection(const Cost& cost)
{
    SheetSection section{"Cost"};
    for (const auto& [label, figure] :
         {std::pair("Parameters", cost.parameters), {"Bytes", cost.bytes}, {"Multiply-adds", cost.multiplyAdds}})
        if (figure.value > 0)
            section.rows.push_back(
                {label, figureText(figure), figure.restsOnUnknown ? "unknown sizes taken as 1" : ""});
    return section;
}

Sheet sheetOf(const Inspected& inspected)
{
    const Selection& selection = inspected.selection;
    Sheet sheet = selection.isEmpty()            ? graphSheet(inspected)
                  : selection.ops.empty()        ? edgeSheet(inspected)
                  : selection.singleOp() == noOp ? groupSheet(inspected)
                                                 : opSheet(inspected, selection.singleOp());
    std::erase_if(sheet, [](const SheetSection& section) { return section.rows.empty(); });
    return sheet;
}
} // namespace graft
