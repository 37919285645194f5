#include "model/onnx/indexing.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/reductions.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/spelling.h"

#include <cfloat>

namespace graft::onnx {
namespace {
Values gather(Site& site)
{
    Net& net = site.net;
    const std::int64_t given = site.op.type == "Gather" ? 0 : site.integers(2).at(0);
    const Wire indices = elementSize(site[1].type()) < 4 ? site.indices(1) : site.plain(1);
    if (site.op.attr("batch_dims").i() == 0) {
        if (!site[0].layout || site[1].shape.value_or(Dims()).size() != 1)
            return net.add("Gather", {site.plain(0), indices}, {{"axis", given}});
        const Laid laid(net, site[0]);
        return laid.with(net.add("Gather", {laid.wire, indices}, {{"axis", laid.at(given)}}));
    }
    const std::int64_t batch =
        site.op.attr("batch_dims").i() + (site.op.attr("batch_dims").i() < 0 ? site[1].rank() : 0);
    if (countedFromStart(given, site[0].rank()) != batch)
        throw Unwritable("gathers along an axis that does not follow its batch, which ONNX does not");
    return site.spell(cat("GatherND(a, Unsqueeze(Cast(b, to=int64), [-1]), batch_dims=", batch, ')'));
}

Values oneHot(Site& site)
{
    const std::int64_t axis = site.op.attr("axis").i();
    // The classes lie along that axis, and broadcast over those after it.
    Dims column(axis == -1 ? 1 : site[0].rank() + 1 - countedFromStart(axis, site[0].rank() + 1), 1);
    column[0] = site[1].constant ? site.integers(1).at(0) : -1;
    const Wire classes =
        column[0] >= 0 ? site.net.constant(integerArray(plainLayout(static_cast<int>(column[0]))).reshaped(column))
                       : site.spell(cat("Reshape(Range(0L, Cast(b, to=int64), 1L), [", join(column, ","), "])"));
    const Wire places = site[0].shape ? plain(site.net, expanded(site[0], countedFromStart(axis, site[0].rank() + 1)))
                                      : site.spell("Unsqueeze(a, [-1])");
    return spell(site.net, "Where(Equal(Cast(a, to=int64), b), c, d)", {places, classes, site.plain(2), site.plain(3)});
}

Wire scattered(Net& net, Wire whole, Wire places, Wire updates, const char* reduction)
{
    constexpr int firstWithReduction = 16;
    if (reduction && net.opset < firstWithReduction)
        throw Unwritable("adds into a tensor at given places, which needs opset 16");
    return net.add("ScatterND", {whole, places, updates},
                   reduction ? NodeAttrs{{"reduction", reduction}} : NodeAttrs());
}

Wire zerosOf(const Site& site, Wire shape)
{
    return site.net.filled(shape, Array(site.resultType(), {}));
}

/// Each segment looks at all rows, and takes `neutral` for those of another. `expression` has that as `a`, and the
/// mask as `b`.
Lowering bySegments(const char* expression, double neutral)
{
    return [=](Site& site) {
        Net& net = site.net;
        if (site[1].rank() > site[0].rank())
            throw Unwritable("has more segments than rows");
        const int rest = site[0].rank() - site[1].rank();
        const bool isSorted = site.inputs.size() == 2;
        const Wire ids = spell(net, "Reshape(a, [-1])", {site.indices(1)});
        const Wire count = isSorted ? spell(net, "Add(ReduceMax(a, keepdims=0), 1L)", {ids})
                                    : spell(net, "Reshape(a, [])", {site.indices(2)});
        Dims column(rest + 2, 1);
        column[0] = column[1] = 0;
        const Wire mask = spell(
            net, cat("Reshape(Equal(Unsqueeze(Range(0L, b, 1L), [1]), a), [", join(column, ","), "])"), {ids, count});
        const Wire rows =
            site[1].rank() == 1
                ? site.plain(0)
                : site.spell(cat("Reshape(a, Concat([-1], Slice(Shape(a), [", site[1].rank(), "], [99]), axis=0))"));
        const DType type = site.resultType();
        const double most = type == tf::DT_DOUBLE ? DBL_MAX : type == tf::DT_FLOAT ? FLT_MAX : INT32_MAX;
        if (std::abs(neutral) > 1 && type != tf::DT_DOUBLE && type != tf::DT_FLOAT && type != tf::DT_INT32)
            throw Unwritable(cat("takes extremes of ", dtypeName(type), ", which ONNX Runtime does not"));
        const double filler = neutral > 1 ? most : neutral < -1 ? -most - (type == tf::DT_INT32 ? 1 : 0) : neutral;
        const Wire result = spell(
            net, expression,
            {net.add("Where", {mask, rows, net.constant(converted(scalarArray(tf::DT_DOUBLE, filler), type))}), mask});
        // A sorted segment without rows is 0.
        return isSorted && std::abs(neutral) > 1
                   ? spell(net, "Where(Greater(ReduceSum(Cast(b, to=int32), [1], keepdims=0), 0), a, 0)",
                           {result, mask})
                   : result;
    };
}

/// The keys and the values that go into the table, at the top level or in a function that this calls.
std::optional<std::pair<Array, Array>> entriesOf(const Model& model, const Op& table)
{
    const auto isTable = [&](Tensor handle) {
        const Op& op = model.top.op(behindIdentities(model.top, handle).op);
        const std::string& name = table.attr("shared_name").s();
        return &op == &table || (!name.empty() && op.attr("shared_name").s() == name);
    };
    ConstantFolder folder(model.top);
    for (const OpId outer : model.top.nodes()) {
        const std::vector<Tensor> given = model.top.op(outer).dataInputs();
        const Function* callee = plainCallee(model, model.top.op(outer));
        if (std::ranges::none_of(given, isTable))
            continue;
        const Graph& graph = callee ? callee->body : model.top;
        const std::vector<OpId> arguments = graph.ops(OpKind::Argument);
        const auto atTop = [&](Tensor tensor) -> std::optional<Tensor> {
            const auto slot = std::ranges::find(arguments, behindIdentities(graph, tensor).op) - arguments.begin();
            return !callee ? tensor : slot < std::ssize(given) ? std::optional(given[slot]) : std::nullopt;
        };
        const auto valueAt = [&](Tensor tensor) {
            const Array* value = atTop(tensor) ? folder.valueOf(*atTop(tensor)) : nullptr;
            return value ? *value : constantValue(graph.op(behindIdentities(graph, tensor).op));
        };
        for (const OpId id : callee ? graph.nodes() : std::vector{outer}) {
            const Op& op = graph.op(id);
            if (!op.is({"LookupTableImportV2", "InitializeTableV2", "LookupTableImport", "InitializeTable"}) ||
                op.dataInputs().size() != 3 || !atTop(op.inputs[0]) || !isTable(*atTop(op.inputs[0])))
                continue;
            const std::optional<Array> keys = valueAt(op.inputs[1]);
            const std::optional<Array> values = valueAt(op.inputs[2]);
            return keys && values ? std::optional(std::pair(*keys, *values)) : std::nullopt;
        }
    }
    return std::nullopt;
}

void addEntries(NodeAttrs& attrs, const std::string& role, const Array& entries)
{
    Words strings;
    Dims integers;
    std::vector<float> reals;
    for (std::int64_t index = 0; index < entries.size(); ++index) {
        if (entries.kind() == ElementKind::String)
            strings.push_back(entries.string(index));
        else if (entries.kind() == ElementKind::Real)
            reals.push_back(static_cast<float>(entries.at<double>(index)));
        else
            integers.push_back(entries.at<std::int64_t>(index));
    }
    const bool isDefault = role == "default";
    if (entries.kind() == ElementKind::String)
        attrs.emplace(role + (isDefault ? "_string" : "_strings"),
                      isDefault ? NodeAttr(strings.at(0)) : NodeAttr(strings));
    else if (entries.kind() == ElementKind::Real)
        attrs.emplace(role + (isDefault ? "_float" : "_floats"), isDefault ? NodeAttr(reals.at(0)) : NodeAttr(reals));
    else
        attrs.emplace(role + (isDefault ? "_int64" : "_int64s"),
                      isDefault ? NodeAttr(integers.at(0)) : NodeAttr(integers));
}

Values lookUp(Site& site)
{
    const Graph& graph = site.place.graph;
    const Op& table = graph.op(behindIdentities(graph, site.op.inputs[0]).op);
    const auto entries = table.has(Trait::StaticTable) ? entriesOf(site.place.model, table) : std::nullopt;
    if (!entries || entries->first.size() == 0 || entries->second.dtype() == tf::DT_DOUBLE || !site[2].constant ||
        site[2].constant->size() != 1)
        throw Unwritable("reads a table that is not filled from constants");
    const auto& [keys, values] = *entries;
    NodeAttrs attrs;
    addEntries(attrs, "keys", keys);
    addEntries(attrs, "values", values);
    addEntries(attrs, "default", *site[2].constant);
    const DType type = values.kind() <= ElementKind::Unsigned ? tf::DT_INT64 : values.dtype();
    const Wire asked = keys.kind() == ElementKind::String ? site.plain(1) : site.indices(1);
    return site.net.cast(site.net.addAsItIs({"LabelEncoder", {}, {asked}, {}, attrs}, {{.type = type}})[0],
                         site.resultType());
}

Values counting(Site& site)
{
    Net& net = site.net;
    const bool isWeighted = elementCount(site[2].shape) != 0;
    if (site.op.type == "DenseBincount" && site[0].rank() > 1) {
        const Wire hits = site.spell("Equal(Unsqueeze(Cast(a, to=int64), [-1]), Range(0L, Cast(b, to=int64), 1L))");
        const Wire ones = net.cast(hits, site.resultType());
        const Wire sums = spell(net,
                                isWeighted ? "ReduceSum(Mul(a, Unsqueeze(b, [-1])), [1], keepdims=0)"
                                           : "ReduceSum(a, [1], keepdims=0)",
                                {ones, site.plain(2)});
        return site.op.attr("binary_output").b() ? spell(net, "Min(a, 1)", {sums}) : sums;
    }
    const Wire ones = net.cast(
        site.spell("Equal(Reshape(Cast(a, to=int64), [-1,1]), Range(0L, Cast(b, to=int64), 1L))"), site.resultType());
    const Wire sums = spell(
        net, isWeighted ? "ReduceSum(Mul(a, Reshape(b, [-1,1])), [0], keepdims=0)" : "ReduceSum(a, [0], keepdims=0)",
        {ones, site.plain(2)});
    return site.op.attr("binary_output").b() ? spell(net, "Min(a, 1)", {sums}) : sums;
}

Values withDiagonal(Site& site)
{
    if (site.inputs.size() > 2 && site.integers(2) != Dims{0})
        throw Unwritable("sets another diagonal than the main one");
    return site.spell(
        "Where(Equal(Unsqueeze(r@Range(0L, Gather(s@Shape(a), -2L), 1L), [1]), Range(0L, Gather(s, -1L), 1L)), "
        "Unsqueeze(Gather(b, Min(r, Sub(Gather(Shape(b), -1L), 1L)), axis=-1), [-1]), a)");
}
} // namespace

void addIndexing(LoweringTable& table)
{
    table.add("Gather GatherV2", gather);
    table.add("GatherNd", "GatherND(a, Cast(b, to=int64))");
    table.add("OneHot", oneHot);
    table.add("Where", "Transpose(NonZero(a))");
    table.add("ScatterNd", [](Site& site) {
        return scattered(site.net, zerosOf(site, site.sizes(2)), site.indices(0), site.plain(1), "add");
    });
    table.add("TensorScatterUpdate TensorScatterAdd", [](Site& site) {
        return scattered(site.net, site.plain(0), site.indices(1), site.plain(2),
                         site.op.type.ends_with("Add") ? "add" : nullptr);
    });
    table.add("SparseTensorDenseAdd",
              [](Site& site) { return scattered(site.net, site.plain(3), site.indices(0), site.plain(1), "add"); });
    table.add("SparseToDense", [](Site& site) {
        const Wire places = spell(site.net, site[0].rank() == 2 ? "a" : "Reshape(a, [-1,1])", {site.indices(0)});
        const Wire values = spell(site.net, "Expand(a, Slice(Shape(b), [0], [1]))", {site.plain(2), places});
        return scattered(site.net, site.net.add("Expand", {site.plain(3), site.sizes(1)}), places, values, nullptr);
    });
    table.add("SegmentSum UnsortedSegmentSum", bySegments("ReduceSum(a, [1], keepdims=0)", 0));
    table.add("SegmentProd UnsortedSegmentProd", bySegments("ReduceProd(a, axes=[1], keepdims=0)", 1));
    table.add("SegmentMax UnsortedSegmentMax", bySegments("ReduceMax(a, axes=[1], keepdims=0)", -INFINITY));
    table.add("SegmentMin UnsortedSegmentMin", bySegments("ReduceMin(a, axes=[1], keepdims=0)", INFINITY));
    table.add("SegmentMean",
              bySegments("Div(ReduceSum(a, [1], keepdims=0), Max(ReduceSum(Cast(b, to=a), [1], keepdims=0), 1))", 0));
    table.add("Bincount DenseBincount", counting);
    table.add("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", withDiagonal);
    table.add("Bucketize", [](Site& site) {
        const auto& given = site.op.attr("boundaries").list().f();
        Array bounds(tf::DT_FLOAT, {given.size()});
        for (int index = 0; index < given.size(); ++index)
            bounds.set(index, double{given[index]});
        const Wire isPassed = spell(site.net, "Not(Less(Unsqueeze(Cast(a, to=float64), [-1]), Cast(b, to=float64)))",
                                    {site.plain(0), site.net.constant(bounds)});
        return sumOfLastAxis(site, site.net.cast(isPassed, tf::DT_INT32));
    });
    table.add("HashTable HashTableV2", [](Site&) { return Value(); });
    table.add("LookupTableFind LookupTableFindV2", lookUp);
}
} // namespace graft::onnx
