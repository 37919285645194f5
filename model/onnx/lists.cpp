#include "model/onnx/lists.h"

#include "model/base/text.h"
#include "model/onnx/control_flow.h"
#include "model/onnx/reshaping.h"
#include "model/onnx/spelling.h"

// A list that is only read is one tensor with a row for each item, and one that is written is a sequence. A TensorArray
// is such a list, held by its flow, which orders all that is done to it.

namespace graft::onnx {
namespace {
Value asList(Value rows)
{
    rows.isStackedList = true;
    rows.isZeros = false;
    return rows;
}

Wire ofSequence(Net& net, const char* type, Wires inputs, Wire result, NodeAttrs attrs = {})
{
    return net.addAsItIs({type, {}, std::move(inputs), {}, std::move(attrs)}, {result})[0];
}

Value requireList(const Value& value)
{
    if (!value.isList())
        throw Unwritable("reads a list that cannot be written");
    return value;
}

Value rowsOf(Net& net, Value list)
{
    list.isZeros = false;
    if (std::exchange(list.isStackedList, false))
        return list;
    return ofSequence(net, "ConcatFromSequence", {requireList(list).wire}, {.type = list.type()},
                      {{"axis", 0}, {"new_axis", 1}});
}

/// Items that are never set are zeros, if their shape is known.
Value reserved(Net& net, Wire count, const Shape& item, DType type)
{
    const bool isKnown = elementCount(item).has_value();
    const Wire shape =
        isKnown && !item->empty() ? net.add("Concat", {count, net.integers(*item)}, {{"axis", 0}}) : count;
    Value list = asList(net.filled(shape, Array(type, {})));
    if (!isKnown) {
        // Scalars only hold the places. ONNX's inference would take every item for one, unless it has seen another
        // rank.
        const Wire places = sequenceOf(net, list);
        list =
            ofSequence(net, "SequenceErase",
                       {ofSequence(net, "SequenceInsert", {places, net.constant(Array(type, {1}))}, places)}, places);
    }
    list.isZeros = true;
    return list;
}

Value itemAt(Site& site, const Value& list, int slot)
{
    if (!requireList(list).isStackedList)
        return ofSequence(site.net, "SequenceAt", {list.wire, site.plain(slot)}, {.type = list.type()});
    return site.net.add("Gather", {plain(site.net, list), site.plain(slot)});
}

Wire inserted(Net& net, Wire list, const Value& item, Wire place = {})
{
    const Wire wire = net.cast(plain(net, item), list.type);
    return ofSequence(net, "SequenceInsert", place ? Wires{list, wire, place} : Wires{list, wire}, list);
}

Wire lengthOf(Net& net, const Value& list)
{
    return requireList(list).isStackedList ? spell(net, "Gather(a, 0L)", {shapeOf(net, rowsOf(net, list))})
                                           : ofSequence(net, "SequenceLength", {list.wire}, {.type = tf::DT_INT64});
}

Value withItem(Site& site, const Value& list, bool mayGrow)
{
    Net& net = site.net;
    const Wire sequence = sequenceOf(net, list);
    const Wire place = site.plain(1);
    const auto written = [&](bool replaces) -> Values {
        return inserted(net, replaces ? ofSequence(net, "SequenceErase", {sequence, place}, sequence) : sequence,
                        site[2], place);
    };
    return mayGrow ? branch(net, net.add("Less", {place, lengthOf(net, sequence)}), {sequence.type}, written)[0]
                   : written(true)[0];
}

/// Whether the tensor is 0, 1, 2 and so on.
bool countsUp(Site& site, int slot)
{
    if (site[slot].constant)
        return site.integers(slot) == plainLayout(static_cast<int>(site[slot].constant->size()));
    const Op& range = site.place.graph.op(site.op.inputs[slot].op);
    const auto isNumber = [&](int input, double number) {
        const std::optional<Array>& value = site.scope.valueOf(range.inputs[input]).constant;
        return value && value->isAll(number);
    };
    return range.type == "Range" && isNumber(0, 0) && isNumber(2, 1);
}

Values scatterIntoArray(Site& site)
{
    if (!site[3].isZeros)
        throw Unwritable("scatters into an array that has items already");
    if (countsUp(site, 1))
        return asList(site[2]);
    const Dims places = site.integers(1);
    Dims sources(places.size());
    if (!std::ranges::is_permutation(places, plainLayout(static_cast<int>(places.size()))))
        throw Unwritable("scatters into only some places of an array");
    for (std::size_t row = 0; row < places.size(); ++row)
        sources[places[row]] = static_cast<std::int64_t>(row);
    return asList(site.net.add("Gather", {site.plain(2), site.net.integers(sources)}));
}

Value gatheredItems(Site& site, const Value& list)
{
    return site.net.add("Gather", {plain(site.net, rowsOf(site.net, list)), site.plain(1)});
}

Wire joinedItems(Net& net, const Value& list)
{
    return ofSequence(net, "ConcatFromSequence", {sequenceOf(net, list)}, {.type = list.type()}, {{"axis", 0}});
}
} // namespace

Wire sequenceOf(Net& net, const Value& list)
{
    if (!requireList(list).isStackedList)
        return list.wire;
    // ONNX Runtime splits few dtypes into a sequence.
    if (list.type() != tf::DT_FLOAT && list.type() != tf::DT_DOUBLE && list.type() != tf::DT_INT32 &&
        list.type() != tf::DT_INT64 && list.type() != tf::DT_STRING && list.type() != tf::DT_HALF)
        throw Unwritable(cat("writes a list of ", dtypeName(list.type()), ", which ONNX Runtime does not"));
    return ofSequence(net, "SplitToSequence", {plain(net, list)}, {.type = list.type(), .isList = true},
                      {{"keepdims", 0}});
}

void addLists(LoweringTable& table)
{
    table.add("TensorListFromTensor", [](Site& site) { return asList(site[0]); });
    table.add("TensorListStack", [](Site& site) { return rowsOf(site.net, site[0]); });
    table.add("TensorListReserve", [](Site& site) {
        const Shape item = site[0].constant && site[0].rank() == 1 ? Shape(site.integers(0)) : std::nullopt;
        return reserved(site.net, site.sizes(1), item, site.op.attr("element_dtype").type());
    });
    table.add("EmptyTensorList", [](Site& site) {
        const DType type = site.op.attr("element_dtype").type();
        return ofSequence(site.net, "SequenceEmpty", {}, {.type = type, .isList = true},
                          {{"dtype", dtypeNumber(type)}});
    });
    table.add("TensorListGetItem", [](Site& site) { return itemAt(site, site[0], 1); });
    table.add("TensorListSetItem",
              [](Site& site) { return withItem(site, site[0], site.op.attr("resize_if_index_out_of_bounds").b()); });
    table.add("TensorListPushBack",
              [](Site& site) { return inserted(site.net, sequenceOf(site.net, site[0]), site[1]); });
    table.add("TensorListLength", [](Site& site) { return lengthOf(site.net, site[0]); });
    table.add("TensorListGather", [](Site& site) { return gatheredItems(site, site[0]); });
    table.add("TensorListConcatV2", [](Site& site) { return joinedItems(site.net, site[0]); });
    table.add("TensorArrayV3", [](Site& site) -> Values {
        Value handle;
        handle.mayGrow = site.op.attr("dynamic_size").b();
        return {handle, reserved(site.net, site.sizes(0), shapeFromProto(site.op.attr("element_shape").shape()),
                                 site.op.attr("dtype").type())};
    });
    table.add("TensorArrayReadV3", [](Site& site) { return itemAt(site, site[2], 1); });
    table.add("TensorArrayWriteV3", [](Site& site) { return withItem(site, site[3], site[0].mayGrow); });
    table.add("TensorArraySizeV3", [](Site& site) { return lengthOf(site.net, site[1]); });
    table.add("TensorArrayScatterV3", scatterIntoArray);
    table.add("TensorArrayGatherV3", [](Site& site) { return gatheredItems(site, site[2]); });
    table.add("TensorArrayConcatV3", [](Site& site) { return joinedItems(site.net, site[1]); });
}
} // namespace graft::onnx
