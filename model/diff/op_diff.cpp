#include "model/diff/op_diff.h"

#include "model/base/text.h"
#include "model/diff/value_diff.h"
#include "model/graph/names.h"

#include <algorithm>

namespace graft {
namespace {
using DetailLines = std::vector<std::string>;

std::string shortAttrText(const tf::AttrValue* value)
{
    constexpr std::size_t most = 100;
    const QString text = value ? toQt(attrText(*value)) : "unset";
    return (text.size() > most ? text.left(most) + "..." : text).toStdString();
}

std::set<std::string> controlInputNames(const Graph& graph, const Op& op)
{
    std::set<std::string> names;
    for (const OpId id : op.controlInputs())
        names.insert(graph.op(id).name);
    return names;
}

void describeInputChanges(const Graph& a, const Op& before, const Graph& b, const Op& after, DetailLines& lines)
{
    const auto same = [&](Tensor x, Tensor y) { return x.port == y.port && a.op(x.op).name == b.op(y.op).name; };
    if (std::ranges::equal(before.inputs, after.inputs, same))
        return;
    const std::vector<Tensor> was = before.dataInputs();
    const std::vector<Tensor> now = after.dataInputs();
    for (std::size_t slot = 0; slot < std::max(was.size(), now.size()); ++slot)
        if (slot >= was.size() || slot >= now.size() || !same(was[slot], now[slot]))
            lines.push_back(cat("input ", slot, ": ", slot < was.size() ? tensorName(a, was[slot]) : "none", " -> ",
                                slot < now.size() ? tensorName(b, now[slot]) : "none"));
    const auto describeExtra = [&](const auto& names, const auto& others, std::string_view verb) {
        std::vector<std::string> extra;
        std::ranges::set_difference(names, others, std::back_inserter(extra));
        if (!extra.empty())
            lines.push_back(cat("control inputs ", verb, ": ", listSome(extra)));
    };
    const std::set<std::string> waited = controlInputNames(a, before);
    const std::set<std::string> waits = controlInputNames(b, after);
    describeExtra(waited, waits, "removed");
    describeExtra(waits, waited, "added");
}

/// Returns how many of the lines that it added are minor.
std::size_t describeAttrChanges(const Op& before, const Op& after, DetailLines& lines, const Progress& progress)
{
    std::size_t minor = 0;
    const auto compare = [&](const std::string& key, const tf::AttrValue* was, const tf::AttrValue* now) {
        if (was == now)
            return;
        if (was && now && was->has_tensor() && now->has_tensor()) {
            if (const auto line = valueDifference(was->tensor(), now->tensor(), progress))
                lines.push_back(cat(key, ": ", *line));
        } else if (!was || !now || !sameAttr(*was, *now)) {
            const bool isDefault = !key.starts_with('_') && sameAttr(before.attr(key), after.attr(key));
            lines.push_back(
                cat(key, ": ", shortAttrText(was), " -> ", shortAttrText(now), isDefault ? " (the default)" : ""));
            minor += isDefault || key == "_output_shapes" ? 1 : 0;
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

std::optional<OpDifference> opDifference(const Graph& a, OpId before, const Graph& b, OpId after,
                                         const Progress& progress)
{
    const Op& was = a.op(before);
    const Op& now = b.op(after);
    DetailLines lines;
    if (was.type != now.type)
        lines.push_back(cat("type: ", was.type, " -> ", now.type));
    if (was.device != now.device)
        lines.push_back(cat("device: ", was.device.empty() ? "none" : was.device, " -> ",
                            now.device.empty() ? "none" : now.device));
    // Even a shared record reads something else once its producer has been renamed.
    describeInputChanges(a, was, b, now, lines);
    const std::size_t minor = &was == &now ? 0 : describeAttrChanges(was, now, lines, progress);
    if (lines.empty())
        return std::nullopt;
    const bool isMinor = minor == lines.size();
    return OpDifference{Change::Changed, {}, opName(b, after), before, after, std::move(lines), isMinor};
}
} // namespace graft
