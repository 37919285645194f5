#include "model/diff/op_diff.h"

#include "model/base/text.h"
#include "model/diff/generated_names.h"
#include "model/diff/saver_diff.h"
#include "model/diff/value_diff.h"
#include "model/graph/names.h"

#include <algorithm>
#include <functional>

namespace graft {
namespace {
using DetailLines = std::vector<std::string>;

std::string shortAttrText(const tf::AttrValue* value)
{
    constexpr std::size_t most = 100;
    const QString text = value ? toQt(attrText(*value)) : "unset";
    return (text.size() > most ? text.left(most) + "..." : text).toStdString();
}

std::string attrChangeText(const tf::AttrValue* was, const tf::AttrValue* now)
{
    const auto length = [](const tf::AttrValue* value) {
        return value ? value->list().type_size() + value->list().i_size() : 0;
    };
    // Long lists, such as a call's `Tin`, would be cut off before they differ.
    constexpr int longList = 8;
    if (length(was) != length(now) && std::min(length(was), length(now)) > longList)
        return cat(length(was), " items -> ", length(now), " items");
    return cat(shortAttrText(was), " -> ", shortAttrText(now));
}

/// An input of the first graph, under the name that the second has for it.
std::string nameInSecond(const GraphComparison& graphs, Tensor input)
{
    const OpId partner = graphs.ops.after(input.op);
    return partner == noOp ? tensorName(graphs.a, input) : tensorName(graphs.b, {partner, input.port});
}

/// Lists the inputs of one kind that only one of the ops has. Returns whether there are any.
bool describeInputSets(const GraphComparison& graphs, const Op& before, const Op& after, bool control,
                       DetailLines& lines)
{
    std::set<std::string> were;
    std::set<std::string> are;
    // A control input is listed without its caret.
    for (const Tensor input : before.inputs)
        if (input.isControl() == control)
            were.insert(nameInSecond(graphs, input).substr(control ? 1 : 0));
    for (const Tensor input : after.inputs)
        if (input.isControl() == control)
            are.insert(tensorName(graphs.b, input).substr(control ? 1 : 0));
    const auto describeExtra = [&](const auto& names, const auto& others, std::string_view verb) {
        std::vector<std::string> extra;
        std::ranges::set_difference(names, others, std::back_inserter(extra));
        if (!extra.empty())
            lines.push_back(cat(control ? "control " : "", "inputs ", verb, ": ", listSome(extra)));
    };
    describeExtra(were, are, "removed");
    describeExtra(are, were, "added");
    return were != are;
}

void describeInputChanges(const GraphComparison& graphs, const Op& before, const Op& after, DetailLines& lines)
{
    const Graph& a = graphs.a;
    const Graph& b = graphs.b;
    const auto same = [&](Tensor x, Tensor y) {
        const OpId partner = graphs.ops.after(x.op);
        return x.port == y.port && (partner == noOp ? a.op(x.op).name == b.op(y.op).name : partner == y.op);
    };
    if (std::ranges::equal(before.inputs, after.inputs, same))
        return;
    const std::vector<Tensor> was = before.dataInputs();
    const std::vector<Tensor> now = after.dataInputs();
    DetailLines bySlot;
    for (std::size_t slot = 0; slot < std::max(was.size(), now.size()); ++slot)
        if (slot >= was.size() || slot >= now.size() || !same(was[slot], now[slot]))
            bySlot.push_back(cat("input ", slot, ": ", slot < was.size() ? tensorName(a, was[slot]) : "none", " -> ",
                                 slot < now.size() ? tensorName(b, now[slot]) : "none"));
    // One more weight in a call shifts all that follow it.
    constexpr std::size_t mostSlots = 4;
    if (callsTracedSaver(before) && callsTracedSaver(after))
        describeInputSets(graphs, before, after, false, lines);
    else if (bySlot.size() <= mostSlots)
        std::ranges::move(bySlot, std::back_inserter(lines));
    else if (!describeInputSets(graphs, before, after, false, lines))
        lines.push_back(cat(bySlot.size(), " inputs changed places, first ", bySlot.front()));
    describeInputSets(graphs, before, after, true, lines);
}

/// Whether the two differ at most in the names that tracing gave.
bool isSameButForTracing(const FunctionPairs& functions, const std::string& key, const tf::AttrValue& was,
                         const tf::AttrValue& now)
{
    if (was.has_s() && now.has_s())
        return was.s() == now.s() || isSameGeneratedName(key, was.s(), now.s());
    if (!now.has_func() && now.list().func().empty())
        return sameAttr(was, now);
    const std::vector<std::string> were = functionsIn(was);
    const std::vector<std::string> are = functionsIn(now);
    if (!std::ranges::equal(were, are, std::bind_front(isSameFunction, std::cref(functions))))
        return false;
    const auto withoutNames = [](tf::AttrValue value) {
        if (value.has_func())
            value.mutable_func()->clear_name();
        for (int at = 0; at < value.list().func_size(); ++at)
            value.mutable_list()->mutable_func(at)->clear_name();
        return value;
    };
    return sameAttr(withoutNames(was), withoutNames(now));
}

/// How many lines are about nothing that changes a result.
struct MinorLines {
    std::size_t defaults = 0;
    std::size_t shapes = 0;
};

MinorLines describeAttrChanges(const GraphComparison& graphs, OpId beforeId, OpId afterId, DetailLines& lines)
{
    const Op& before = graphs.a.op(beforeId);
    const Op& after = graphs.b.op(afterId);
    // What an edit has done to an op counts, whatever the op is for.
    const bool isTracedAnew = before.source != after.source;
    const auto followsSaversOrder = [&](const std::string& key) {
        if (key == "value")
            return isSaversDescription(graphs.a, beforeId) && isSaversDescription(graphs.b, afterId);
        return (key == "Tin" || key == "_read_only_resource_inputs") && callsTracedSaver(before) &&
               callsTracedSaver(after);
    };
    MinorLines minor;
    const auto compare = [&](const std::string& key, const tf::AttrValue* was, const tf::AttrValue* now) {
        if (was == now || (isTracedAnew && followsSaversOrder(key)))
            return;
        if (was && now && was->has_tensor() && now->has_tensor()) {
            if (const auto line = valueDifference(was->tensor(), now->tensor(), graphs.progress))
                lines.push_back(cat(key, ": ", *line));
        } else if (!was || !now || !isSameButForTracing(graphs.functions, key, *was, *now)) {
            const bool isDefault = !key.starts_with('_') && sameAttr(before.attr(key), after.attr(key));
            lines.push_back(cat(key, ": ", attrChangeText(was, now), isDefault ? " (the default)" : ""));
            minor.defaults += isDefault ? 1 : 0;
            minor.shapes += key == "_output_shapes" ? 1 : 0;
        }
    };
    for (const auto& [key, value] : before.attrs)
        compare(key, value.get(), after.attrs.find(key));
    for (const auto& [key, value] : after.attrs)
        if (!before.attrs.contains(key))
            compare(key, nullptr, value.get());
    return minor;
}
} // namespace

std::optional<OpDifference> opDifference(const GraphComparison& graphs, OpId before, OpId after)
{
    const Op& was = graphs.a.op(before);
    const Op& now = graphs.b.op(after);
    DetailLines lines;
    if (!isSameFunction(graphs.functions, was.type, now.type))
        lines.push_back(cat("type: ", was.type, " -> ", now.type));
    if (was.device != now.device)
        lines.push_back(cat("device: ", was.device.empty() ? "none" : was.device, " -> ",
                            now.device.empty() ? "none" : now.device));
    // Even a shared record reads something else once its producer has been renamed.
    describeInputChanges(graphs, was, now, lines);
    const MinorLines minor = &was == &now ? MinorLines() : describeAttrChanges(graphs, before, after, lines);
    if (lines.empty())
        return std::nullopt;
    return OpDifference{.name = opName(graphs.b, after),
                        .before = before,
                        .after = after,
                        .details = lines,
                        .isMinor = minor.defaults + minor.shapes == lines.size(),
                        .isOnlyShapes = minor.shapes == lines.size()};
}
} // namespace graft
