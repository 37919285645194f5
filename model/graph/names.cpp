#include "model/graph/names.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/ports.h"

#include <algorithm>
#include <set>

namespace graft {
namespace {
/// The ops after the first that have this name, in file order.
std::span<const OpId> namesakes(const Graph& graph, std::string_view name)
{
    return std::ranges::equal_range(graph.shadowed(), name, {},
                                    [&](OpId id) { return std::string_view(graph.op(id).name); });
}

OpId findTyped(const Graph& graph, std::string_view name)
{
    if (const OpId id = graph.find(name); id != noOp)
        return id;
    const std::size_t mark = name.rfind('#');
    if (mark == std::string_view::npos)
        return noOp;
    const std::string_view stem = name.substr(0, mark);
    if (name.substr(mark) == "#result") {
        for (const OpId id : graph.ops(OpKind::Result))
            if (graph.op(id).name == stem)
                return id;
    }
    const int number = parseNumber<int>(name.substr(mark + 1)).value_or(0);
    const std::span<const OpId> later = namesakes(graph, stem);
    return number >= 2 && number - 2 < std::ssize(later) ? later[number - 2] : noOp;
}

void requirePort(const Graph& graph, Tensor tensor)
{
    const std::optional<int> count = outputCount(graph.op(tensor.op));
    if (count && tensor.port >= *count)
        throw Refusal(cat("there is no tensor ", tensorName(graph, tensor), ": that ", graph.op(tensor.op).type,
                          " has ", counted(*count, "output")));
}
} // namespace

std::pair<std::string_view, std::optional<int>> splitPort(std::string_view name)
{
    const std::size_t colon = name.rfind(':');
    if (colon == std::string_view::npos)
        return {name, std::nullopt};
    const std::optional<std::uint64_t> number = parseNumber<std::uint64_t>(name.substr(colon + 1));
    // TensorFlow reads the digits into 32 bits, so that a:4294967296 is a:0.
    const int port = static_cast<std::int32_t>(number.value_or(0));
    if (!number || port < 0)
        return {name, std::nullopt};
    return {name.substr(0, colon), port};
}

OpOrTensor resolveName(const Graph& graph, std::string_view name)
{
    if (const OpId id = findTyped(graph, name); id != noOp)
        return {id, std::nullopt};
    const auto [stem, port] = splitPort(name);
    if (const OpId id = findTyped(graph, stem); id != noOp) {
        requirePort(graph, {id, *port});
        return {id, port};
    }
    std::vector<std::string_view> known;
    for (const OpId id : graph.ops())
        if (graph.op(id).kind != OpKind::Result)
            known.emplace_back(graph.op(id).name);
    throw Refusal(cat("there is no op named ", stem, suggest(stem, known)));
}

OpId resolveOp(const Graph& graph, std::string_view name)
{
    return resolveName(graph, name).op;
}

Tensor resolveTensor(const Graph& graph, std::string_view name)
{
    const Tensor tensor = resolveName(graph, name).tensor();
    requirePort(graph, tensor);
    return tensor;
}

std::vector<OpId> resolveOps(const Graph& graph, const std::vector<std::string>& names)
{
    std::vector<OpId> ids(names.size());
    std::ranges::transform(names, ids.begin(), [&](const std::string& name) { return resolveOp(graph, name); });
    return ids;
}

std::vector<Tensor> resolveTensors(const Graph& graph, const std::vector<std::string>& names)
{
    std::vector<Tensor> tensors(names.size());
    std::ranges::transform(names, tensors.begin(), [&](const std::string& name) { return resolveTensor(graph, name); });
    return tensors;
}

std::string opName(const Graph& graph, OpId id)
{
    const Op& op = graph.op(id);
    if (op.kind == OpKind::Result)
        return op.name + "#result";
    if (graph.shadowed().empty() || graph.find(op.name) == id)
        return op.name;
    const std::span<const OpId> later = namesakes(graph, op.name);
    return cat(op.name, '#', std::ranges::lower_bound(later, id) - later.begin() + 2);
}

std::string tensorName(const Graph& graph, Tensor tensor)
{
    return tensor.isControl() ? '^' + opName(graph, tensor.op) : cat(opName(graph, tensor.op), ':', tensor.port);
}

std::string nameOf(const Graph& graph, OpOrTensor item)
{
    return item.port ? tensorName(graph, item.tensor()) : opName(graph, item.op);
}

std::vector<std::string> opNames(const Graph& graph, std::span<const OpId> ids)
{
    std::vector<std::string> names(ids.size());
    std::ranges::transform(ids, names.begin(), [&](OpId id) { return opName(graph, id); });
    return names;
}

bool isLegalName(std::string_view name)
{
    bool atStart = true;
    for (const char letter : name) {
        const bool mayStart = letter == '.' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
                              (letter >= 'A' && letter <= 'Z');
        const bool mayFollow = letter == '_' || letter == '/' || letter == '-' || letter == '>';
        if (!mayStart && (atStart || !mayFollow))
            return false;
        atStart = letter == '>';
    }
    return !atStart;
}

std::string illegalNameMessage(std::string_view name)
{
    return cat('"', name,
               "\" is not a legal name: it must start with a letter, a digit or a dot, and go on with those or _ - /");
}

std::string freeScope(const Graph& graph, const std::string& wanted)
{
    std::set<std::string_view> used;
    for (const OpId id : graph.ops()) {
        const std::string_view name = graph.op(id).name;
        if (name.starts_with(wanted))
            used.insert(name.substr(0, name.find('/', wanted.size())));
    }
    std::string scope = wanted;
    for (int suffix = 1; used.contains(scope); ++suffix)
        scope = cat(wanted, '_', suffix);
    return scope;
}

std::string_view baseName(std::string_view name)
{
    return name.substr(name.rfind('/') + 1);
}

bool isCallName(std::string_view name)
{
    name = name.substr(0, name.find_last_not_of("_0123456789") + 1);
    return name == "StatefulPartitionedCall" || name == "PartitionedCall";
}

std::string_view withoutCallScopes(std::string_view name)
{
    for (std::size_t slash = name.find('/'); slash != name.npos && isCallName(name.substr(0, slash));
         slash = name.find('/'))
        name.remove_prefix(slash + 1);
    return name;
}

std::vector<std::string_view> namesBeforeInlining(std::string_view name)
{
    std::vector names{name};
    for (std::size_t slash = name.find('/'); slash != std::string_view::npos; slash = name.find('/', slash + 1))
        names.push_back(name.substr(slash + 1));
    return names;
}

std::string_view scopePrefix(std::string_view name)
{
    return name.substr(0, name.rfind('/') + 1);
}
} // namespace graft
