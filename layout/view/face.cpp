#include "layout/view/face.h"

#include "model/base/sort_distinct.h"
#include "model/base/text.h"
#include "model/graph/library.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/shapes/shapes.h"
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

Shape shapeOnCard(const Op& op)
{
    if (isResourceVariable(op) && op.attr("shape").has_shape())
        return shapeFromProto(op.attr("shape").shape());
    // Without the file's version, an empty shape is taken the old way: as unknown.
    return storedShape(op, 0, 0);
}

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
std::string storedText(const Op& op, DType type)
{
    constexpr std::size_t longestLiteral = 18;
    if (isConst(op))
        if (const auto literal = tensorLiteral(op.attr("value").tensor(), 4);
            literal && literal->size() <= longestLiteral)
            return *literal;
    const Shape shape = shapeOnCard(op);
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
    return storedText(op, op.attr("dtype").type());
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
    if (weights.size() > mostWeightRows)
        rows.push_back({RowKind::Note, counted(std::ssize(weights), "weight")});
    else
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
    if (end || (hierarchy.options().names && toQt(name).compare(toQt(op.type), Qt::CaseInsensitive) != 0))
        face.subtitle = name;
    if (const auto origin = captions.origins.find(opId); origin != captions.origins.end())
        face.rows.push_back({RowKind::Note, origin->second});
    // Steps know a Placeholder by its name.
    if (end && op.kind == OpKind::Node && hierarchy.options().names && name != op.name)
        face.rows.push_back({RowKind::Note, std::string(hierarchy.shortName(id))});
    if (const Weight* weight = captions.weight(opId))
        face.rows.push_back({RowKind::Note, dtypeName(weight->dtype), shapeLabel(weight->shape)});
    else if (isConst(op) || isVariable(op))
        face.rows.push_back({RowKind::Note, dtypeName(op.attr("dtype").type()),
                             isConst(op) ? storedText(op, tf::DT_INVALID) : shapeLabel(shapeOnCard(op))});
    else if (face.category == Category::End)
        face.rows.push_back({RowKind::Note, dtypeName(op.attr(op.kind == OpKind::Node ? "dtype" : "T").type()),
                             shapeLabel(end && !shapeOnCard(op) ? end->shape : shapeOnCard(op))});
    if (!end)
        addKeyRows(hierarchy, opId, face.rows);
    for (const auto& [key, value] : op.attrs)
        if (value->has_func())
            face.rows.push_back({RowKind::Note, key, value->func().name()});
    addParameterRows(hierarchy, op, face.rows);
}

/// The op types that say most about a scope, in the order of its ops.
std::string tellingTypes(const Hierarchy& hierarchy, ItemId id)
{
    constexpr std::size_t mostTypes = 3;
    constexpr std::size_t mostLetters = 26;
    std::vector<std::string_view> types;
    std::size_t letters = 0;
    for (ItemId inner = id; inner < std::min(hierarchy.item(id).end, id + scopeSample); ++inner) {
        if (hierarchy.item(inner).kind != ItemKind::Card || hierarchy.item(inner).role != hierarchy.item(id).role)
            continue;
        const Op& op = hierarchy.graph().op(hierarchy.item(inner).op);
        if (categoryOf(op) > (hierarchy.item(id).role == Role::Main ? Category::End : Category::Activation) ||
            std::ranges::find(types, op.type) != types.end())
            continue;
        if (types.size() == mostTypes || (!types.empty() && letters + op.type.size() > mostLetters))
            return join(types, ", ") + ", …";
        letters += types.emplace_back(op.type).size();
    }
    return join(types, ", ");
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
    if (item.kind == ItemKind::Scope)
        return std::string(hierarchy.shortName(id));
    if (item.kind == ItemKind::Stack)
        return cat(withoutNumber(hierarchy.shortName(id)), " × ", withCommas(item.childCount));
    const bool hasKey = hierarchy.captions().keyOfEnd(hierarchy.graph(), item.op) != nullptr;
    switch (const Op& op = hierarchy.graph().op(item.op); op.kind) {
    case OpKind::Missing: return "Missing op";
    case OpKind::Argument: return hasKey ? "Input" : hierarchy.captions().weight(item.op) ? "Weight" : "Argument";
    case OpKind::Result: return hasKey ? "Output" : "Result";
    default: return op.type.empty() ? "No type" : op.type;
    }
}

std::string_view shownName(const Hierarchy& hierarchy, ItemId id)
{
    const Item& item = hierarchy.item(id);
    if (item.kind != ItemKind::Card)
        return hierarchy.shortName(id);
    if (const SignatureKey* key = hierarchy.captions().keyOfEnd(hierarchy.graph(), item.op))
        return key->name;
    const Weight* weight = hierarchy.captions().weight(item.op);
    return weight ? weight->name : hierarchy.shortName(id);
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
    Category best = Category::Other;
    for (ItemId inner = id; inner < std::min(hierarchy.item(id).end, id + scopeSample); ++inner)
        if (hierarchy.item(inner).kind == ItemKind::Card && hierarchy.item(inner).role == hierarchy.item(id).role)
            best = std::min(best, categoryOf(hierarchy.graph().op(hierarchy.item(inner).op)));
    // A saver is not one of the model's inputs, though it has a Placeholder for its file's name.
    return best == Category::End && hierarchy.item(id).role != Role::Main && hierarchy.item(id).op == noOp
               ? Category::Other
               : best;
}

Face faceOf(const Hierarchy& hierarchy, ItemId id, const Stubs& stubs)
{
    Face face{titleOf(hierarchy, id), {}, {}, categoryOf(hierarchy, id)};
    if (hierarchy.item(id).kind == ItemKind::Card) {
        describeCard(hierarchy, id, face);
    } else {
        if (hierarchy.opCount(id) > 0)
            face.subtitle = counted(hierarchy.opCount(id), "op");
        if (std::string types = tellingTypes(hierarchy, id); !types.empty())
            face.rows.push_back({RowKind::Note, std::move(types)});
        if (hierarchy.item(id).role == Role::Main)
            addWeightRows(hierarchy, id, face.rows);
    }
    if (stubs.in.count > 0)
        face.rows.push_back(stubRow(hierarchy, id, stubs.in, RowKind::Incoming));
    if (stubs.out.count > 0)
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

QSizeF sizeOf(const Face& face, bool isGroup, const TextMetrics& metrics)
{
    // Few distinct widths make for neat columns, and for many hits in the layout cache.
    constexpr double widthStep = 12;
    constexpr double narrowest = 72;
    constexpr double walkCountWidth = 28;
    double width = std::max(metrics.title.of(face.title) + (isGroup ? face::markWidth : 0),
                            metrics.subtitle.of(face.subtitle) + (isGroup ? walkCountWidth : 0));
    for (const FaceRow& row : face.rows)
        width = std::max(width, (row.kind >= RowKind::Incoming ? face::markWidth : 0) + metrics.row.of(row.label) +
                                    (row.value.empty() ? 0 : face::columnGap + metrics.row.of(row.value)));
    const double body = (face.subtitle.empty() ? 0 : face::subtitleHeight) + face.rows.size() * face::rowHeight;
    return {std::clamp(std::ceil((width + 2 * face::padding + 1) / widthStep) * widthStep, narrowest, face::widest),
            face::titleHeight + body + (face.rows.empty() ? 0 : face::bottomMargin)};
}
} // namespace graft
