#include "layout/view/face.h"

#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/values/tensor_text.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {
constexpr int mostParameterRows = 5;
/// As many as an attention layer has.
constexpr std::size_t mostWeightRows = 8;
/// How many of a scope's items are looked at to characterise it.
constexpr int scopeSample = 300;

/// A long name loses its outer scopes, which the box's title mostly repeats.
FaceRow weightRow(const Weight& weight, OpId op, int slot)
{
    constexpr int mostLetters = 47;
    std::string value = weightLabel(weight.dtype, weight.shape);
    std::string_view name = weight.name;
    while (std::ssize(name) + toQt(value).size() > mostLetters && name.find('/') != std::string_view::npos)
        name.remove_prefix(name.find('/') + 1);
    return {RowKind::Parameter, cat(name.size() < weight.name.size() ? "…/" : "", name), std::move(value), op, slot};
}

/// A short constant's literal, or else the shape of a constant or a variable. `type` is named before a shape.
std::string storedText(const Hierarchy& hierarchy, OpId id, DType type)
{
    const Op& op = hierarchy.graph().op(id);
    constexpr std::size_t longestLiteral = 18;
    if (isConst(op))
        if (const auto literal = tensorLiteral(op.attr("value").tensor(), 4);
            literal && literal->size() <= longestLiteral)
            return *literal;
    const Shape shape = parameterShape(hierarchy.graph(), hierarchy.captions(), id);
    return !shape || shape->empty() ? std::string(baseName(op.name)) : weightLabel(type, shape);
}

std::string parameterValue(const Hierarchy& hierarchy, OpId id)
{
    const Op& op = hierarchy.graph().op(id);
    if (op.kind == OpKind::Missing)
        return "missing: " + std::string(baseName(op.name));
    if (op.kind == OpKind::Argument) {
        const auto origin = hierarchy.captions().origins.find(id);
        return origin == hierarchy.captions().origins.end() ? op.name : origin->second;
    }
    return storedText(hierarchy, id, op.attr("dtype").type());
}

void addParameterRows(const Hierarchy& hierarchy, const Op& op, std::vector<FaceRow>& rows)
{
    int count = 0;
    for (int slot = 0; slot < std::ssize(op.inputs); ++slot) {
        const Tensor input = op.inputs[slot];
        if (input.isControl() || !hierarchy.folding().rows.contains(input.op))
            continue;
        ++count;
        if (count > mostParameterRows)
            continue;
        const OpId parameter = hierarchy.folding().parameter[input.op];
        if (const Weight* weight = hierarchy.captions().weight(parameter))
            rows.push_back(weightRow(*weight, parameter, slot));
        else
            rows.push_back(
                {RowKind::Parameter, inputName(op, slot), parameterValue(hierarchy, parameter), parameter, slot});
    }
    if (count > mostParameterRows)
        rows.back() = {RowKind::Note, cat("and ", withCommas(count - mostParameterRows + 1), " more")};
}

/// A layer's weights. A scope with more than a layer's worth is left to be opened.
void addWeightRows(const Hierarchy& hierarchy, ItemId id, std::vector<FaceRow>& rows)
{
    constexpr std::size_t mostReads = 256;
    const std::span<const OpId> reads = hierarchy.weightsOf(id);
    if (reads.size() > mostReads)
        return;
    std::vector<OpId> weights(reads.begin(), reads.end());
    sortDistinct(weights);
    if (weights.size() <= mostWeightRows)
        for (const OpId weight : weights)
            rows.push_back(weightRow(*hierarchy.captions().weight(weight), weight, -1));
}

/// For an op that computes a signature's tensors, and so keeps its own name.
void addKeyRows(const Hierarchy& hierarchy, OpId op, std::vector<FaceRow>& rows)
{
    constexpr int mostKeyRows = 8;
    const auto& keys = hierarchy.captions().keys;
    int count = 0;
    for (auto key = keys.lower_bound({op, 0}); key != keys.end() && key->first.op == op; ++key, ++count)
        if (count < mostKeyRows)
            rows.push_back(
                {RowKind::Note,
                 cat(key->second.isInput ? "input" : "output",
                     hierarchy.graph().portCount(op) > 1 ? cat(" :", key->first.port) : ""),
                 std::string(trimmed(cat(key->second.name, ' ', unusualDtype(hierarchy.graph().dtype(key->first)))))});
    if (count > mostKeyRows)
        rows.back() = {RowKind::Note, cat("and ", withCommas(count - mostKeyRows + 1), " more")};
}

void describeCard(const Hierarchy& hierarchy, ItemId id, Face& face)
{
    const OpId opId = hierarchy.item(id).op;
    const Op& op = hierarchy.graph().op(opId);
    const Captions& captions = hierarchy.captions();
    const SignatureKey* end = captions.keyOfEnd(hierarchy.graph(), opId);
    const std::string_view name = shownName(hierarchy, id);
    const bool repeatsType = QByteArrayView(name).compare(op.type, Qt::CaseInsensitive) == 0;
    if (end || (hierarchy.options().names && !repeatsType && !isCallName(name)))
        face.subtitle = name;
    if (const auto origin = captions.origins.find(opId); origin != captions.origins.end())
        face.rows.push_back({RowKind::Note, origin->second});
    const bool showsShape = isVariable(op) || face.category == Category::End;
    const Shape shape = showsShape ? parameterShape(hierarchy.graph(), captions, opId) : Shape();
    if (const Weight* weight = captions.weight(opId))
        face.rows.push_back({RowKind::Note, dtypeName(weight->dtype), shapeLabel(weight->shape)});
    else if (isConst(op) || isVariable(op))
        face.rows.push_back({RowKind::Note, dtypeName(op.attr("dtype").type()),
                             isConst(op) ? storedText(hierarchy, opId, tf::DT_INVALID) : shapeLabel(shape)});
    else if (face.category == Category::End)
        face.rows.push_back({RowKind::Note, dtypeName(op.attr(op.kind == OpKind::Node ? "dtype" : "T").type()),
                             shapeLabel(end && !shape ? end->shape : shape)});
    // A loop or a call that is a whole layer.
    if (const Layer* layer = hierarchy.layerOf(opId);
        layer && layer->op == opId && (op.has(Trait::While) || isPartitionedCall(op)))
        face.rows.push_back({RowKind::Layer, layerWord(*layer)});
    if (!end)
        addKeyRows(hierarchy, opId, face.rows);
    for (const auto& [key, value] : op.attrs)
        if (value->has_func())
            face.rows.push_back({RowKind::Note, key, std::string(plainFunctionName(value->func().name()))});
    addParameterRows(hierarchy, op, face.rows);
}

/// `12.5K params`.
std::string parameterCountText(std::int64_t count)
{
    constexpr std::int64_t mostInFull = 9999;
    if (count <= mostInFull)
        return count == 0 ? "" : counted(count, "param");
    const int thousands = count < 999'500 ? 1 : count < 999'500'000 ? 2 : 3;
    const double scaled = count / std::pow(1000.0, thousands);
    return cat(scaled < 100 ? std::round(scaled * 10) / 10 : std::round(scaled), " KMB"[thousands], " params");
}

/// Its short name up to the first slash, which a dissolved scope leaves in it.
std::string_view outerName(const Hierarchy& hierarchy, ItemId id)
{
    return hierarchy.shortName(id).substr(0, hierarchy.shortName(id).find('/'));
}

/// `Assign × 400`, or `…_mbox_loc × 6` where only the ends of the names are alike.
std::string stackTitle(const Hierarchy& hierarchy, ItemId id)
{
    const Item& stack = hierarchy.item(id);
    if (const OpId op = hierarchy.item(id + 1).op; op != noOp && isDataResult(hierarchy.graph().op(op)))
        return cat("Output × ", withCommas(stack.childCount));
    const std::string_view first = withoutNumber(outerName(hierarchy, id));
    const std::string_view second = withoutNumber(outerName(hierarchy, hierarchy.item(id + 1).end));
    const std::size_t same =
        std::ranges::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend()).in1 - first.rbegin();
    const std::size_t start = first == second ? first.npos : first.find('_', first.size() - same);
    return cat(start == first.npos ? std::string(first) : cat("…", first.substr(start)), " × ",
               withCommas(stack.childCount));
}

/// `layer × 12` where it counts from the start, and else `block_7–9 × 3`.
std::string repeatTitle(const Hierarchy& hierarchy, ItemId id)
{
    std::vector<ItemId> members = hierarchy.children(id);
    std::erase_if(members, [&](ItemId member) { return hierarchy.item(member).role != Role::Main; });
    const std::string_view first = outerName(hierarchy, members.front());
    const std::string_view last = outerName(hierarchy, members.back());
    const std::string_view stem = withoutNumber(last);
    const std::string times = cat(" × ", withCommas(std::ssize(members)));
    if (withoutNumber(first) == stem &&
        parseNumber<int>(first.substr(first.find_last_not_of("0123456789") + 1)).value_or(0) <= 1)
        return cat(stem, times);
    const std::size_t same = withoutNumber(first) == stem ? last.find_first_not_of('_', stem.size())
                                                          : std::ranges::mismatch(first, last).in1 - first.begin();
    const bool isShort = same != last.npos && last.size() - same <= 3;
    return cat(first, isShort ? "–" : " … ", isShort ? last.substr(same) : last, times);
}

void describeGroup(const Hierarchy& hierarchy, ItemId id, Face& face)
{
    const Item& group = hierarchy.item(id);
    const GroupSummary& summary = hierarchy.summaryOf(id);
    if (hierarchy.opCount(id) > 0)
        face.subtitle = counted(hierarchy.opCount(id), "op");
    face.size = parameterCountText(summary.parameters);
    constexpr std::size_t longestNames = 26;
    if (const std::string series = group.isSeries ? repeatTitle(hierarchy, id) : ""; !series.empty())
        face.rows.push_back(
            {RowKind::Note, (series.size() > longestNames ? cat(group.rows, " blocks") : series) + ", each:"});
    for (const std::string& line : summary.lines)
        face.rows.push_back({group.dataOps > 0 ? RowKind::Layer : RowKind::Note, line});
    const std::size_t rowsBefore = face.rows.size();
    if (group.role == Role::Main && group.kind == ItemKind::Scope)
        addWeightRows(hierarchy, id, face.rows);
    if (const OpId kernel = summary.kernel;
        kernel != noOp && face.rows.size() == rowsBefore && hierarchy.folding().parameter[kernel] == kernel)
        face.rows.push_back(
            {RowKind::Parameter, "kernel",
             weightLabel(tf::DT_INVALID, parameterShape(hierarchy.graph(), hierarchy.captions(), kernel)), kernel});
    if (group.kind != ItemKind::Repeat && !group.isSeries)
        return;
    std::vector<std::string> odd;
    for (const ItemId member : hierarchy.children(id))
        if (hierarchy.item(member).isOdd)
            odd.emplace_back(outerName(hierarchy, member));
    const std::string names = join(odd, ", ");
    if (!odd.empty())
        face.rows.push_back(
            {RowKind::Warning, cat("≠ ", names.size() > longestNames ? cat(odd.size(), " of them") : names,
                                   odd.size() == 1 ? " differs" : " differ")});
}

/// Names the far end as it is seen from here: by the largest scope that holds it and not this box.
FaceRow stubRow(const Hierarchy& hierarchy, ItemId id, const Stub& stub, RowKind kind)
{
    const OpId farOp = kind == RowKind::Incoming ? stub.edge.source.op : stub.edge.consumer;
    ItemId far = hierarchy.cardOf(farOp);
    while (far != noItem && !hierarchy.encloses(hierarchy.item(far).parent, id))
        far = hierarchy.item(far).parent;
    return {kind,
            far == noItem ? tensorName(hierarchy.graph(), stub.edge.source) : std::string(shownName(hierarchy, far)),
            stub.count > 1 ? '+' + withCommas(stub.count - 1) : "", farOp};
}
} // namespace

std::string titleOf(const Hierarchy& hierarchy, ItemId id)
{
    const Item& item = hierarchy.item(id);
    switch (item.kind) {
    case ItemKind::Scope: return std::string(hierarchy.shortName(id));
    case ItemKind::Stack: return stackTitle(hierarchy, id);
    case ItemKind::Repeat: return repeatTitle(hierarchy, id);
    case ItemKind::Block: return std::string(outerName(hierarchy, id));
    case ItemKind::Span:
        return cat(outerName(hierarchy, id), " … ", outerName(hierarchy, hierarchy.children(id).back()));
    case ItemKind::SideWork: return std::string(shownName(hierarchy, id));
    case ItemKind::Card: break;
    }
    if (const SignatureKey* key = hierarchy.captions().keyOfEnd(hierarchy.graph(), item.op))
        return key->isInput ? "Input" : "Output";
    switch (const Op& op = hierarchy.graph().op(item.op); op.kind) {
    case OpKind::Missing: return "Missing op";
    case OpKind::Argument: return hierarchy.captions().weight(item.op) ? "Weight" : "Argument";
    case OpKind::Result: return "Result";
    default: return op.type.empty() ? "No type" : std::string(plainFunctionName(op.type));
    }
}

std::string_view shownName(const Hierarchy& hierarchy, ItemId id)
{
    const Item& item = hierarchy.item(id);
    if (item.kind != ItemKind::Card)
        return item.kind == ItemKind::SideWork ? (item.role == Role::Training ? "Training" : "Side work")
                                               : hierarchy.shortName(id);
    if (const SignatureKey* key = hierarchy.captions().keyOfEnd(hierarchy.graph(), item.op))
        return key->name;
    const Weight* weight = hierarchy.captions().weight(item.op);
    return weight ? weight->name : hierarchy.shortName(id);
}

std::string listedName(const Hierarchy& hierarchy, ItemId id)
{
    return hierarchy.item(id).kind == ItemKind::Card ? std::string(shownName(hierarchy, id)) : titleOf(hierarchy, id);
}

std::string unusualDtype(DType type)
{
    return baseType(type) == tf::DT_FLOAT || type == tf::DT_INVALID ? "" : dtypeName(baseType(type));
}

std::string weightLabel(DType type, const Shape& shape)
{
    return std::string(trimmed(cat(unusualDtype(type), shape ? cat(" ⟨", shapeLabel(shape), "⟩") : "")));
}

Category categoryOf(const Hierarchy& hierarchy, ItemId id)
{
    if (hierarchy.captions().weight(hierarchy.item(id).op))
        return Category::Value;
    const Item& whole = hierarchy.item(id);
    if (whole.kind != ItemKind::Card && (whole.layers > 0 || whole.role != Role::Main))
        return whole.layers > 0 ? Category::Layer : Category::Other;
    Category best = Category::Other;
    for (ItemId inner = id; inner < std::min(whole.end, id + scopeSample); ++inner)
        if (const Item& part = hierarchy.item(inner);
            part.op != noOp && part.role == whole.role && part.payload == whole.payload)
            best = std::min(best, hierarchy.graph().op(part.op).info.category);
    const auto normalises = [&] { return best == Category::Arithmetic && hierarchy.weightsOf(id).size() > 1; };
    return whole.op == noOp && normalises() ? Category::Normalisation : best;
}

Face faceOf(const Hierarchy& hierarchy, ItemId id, const Stubs& stubs)
{
    Face face{titleOf(hierarchy, id), {}, {}, categoryOf(hierarchy, id)};
    (hierarchy.item(id).kind == ItemKind::Card ? describeCard : describeGroup)(hierarchy, id, face);
    if (hierarchy.item(id).isOdd)
        face.rows.push_back({RowKind::Warning, "≠ differs from the others"});
    // That a layer is trained and saved says nothing about it.
    const auto isWorthRow = [&](const Stub& stub, OpId far) {
        return stub.count > 0 &&
               (hierarchy.item(id).op != noOp || hierarchy.item(id).role != Role::Main ||
                hierarchy.cardOf(far) == noItem || hierarchy.item(hierarchy.cardOf(far)).role == Role::Main);
    };
    if (isWorthRow(stubs.in, stubs.in.edge.source.op))
        face.rows.push_back(stubRow(hierarchy, id, stubs.in, RowKind::Incoming));
    if (isWorthRow(stubs.out, stubs.out.edge.consumer))
        face.rows.push_back(stubRow(hierarchy, id, stubs.out, RowKind::Outgoing));
    return face;
}

double FontWidths::of(std::string_view utf8) const
{
    double width = 0;
    for (const unsigned char byte : utf8)
        if (const bool continuesCharacter = byte >> 6 == 2; !continuesCharacter)
            width += advances[std::min<std::size_t>(byte, advances.size() - 1)];
    return width;
}

QSizeF boxSizeOf(const Face& face, bool isGroup, const TextMetrics& metrics)
{
    constexpr double walkCountWidth = 28;
    // Few distinct widths make for neat columns, and for many hits in the layout cache.
    constexpr double widthStep = 12;
    constexpr double narrowest = 72;
    double width =
        std::max(metrics.title.of(face.title) + (isGroup ? face::markWidth : 0),
                 metrics.subtitle.of(face.subtitle) + metrics.row.of(face.size) + (isGroup ? walkCountWidth : 0));
    for (const FaceRow& row : face.rows)
        width = std::max(width, (row.kind >= RowKind::Incoming ? face::markWidth : 0) + metrics.row.of(row.label) +
                                    (row.value.empty() ? 0 : face::columnGap + metrics.row.of(row.value)));
    const double body = (face.subtitle.empty() ? 0 : face::subtitleHeight) + std::ssize(face.rows) * face::rowHeight;
    return {std::clamp(std::ceil((width + 2 * face::padding + 1) / widthStep) * widthStep, narrowest, face::widest),
            face::titleHeight + body + (face.rows.empty() ? 0 : face::bottomMargin)};
}
} // namespace graft
