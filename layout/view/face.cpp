#include "layout/view/face.h"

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
/// How many of a scope's items are looked at to characterise it.
constexpr int scopeSample = 300;

std::string declaredShapeLabel(const Op& op)
{
    if (isResourceVariable(op) && op.attr("shape").has_shape())
        return shapeLabel(shapeFromProto(op.attr("shape").shape()));
    // Without the file's version, an empty shape is taken the old way: as unknown.
    return shapeLabel(storedShape(op, 0, 0));
}

std::string parameterValue(const Hierarchy& hierarchy, OpId id)
{
    constexpr std::size_t longestLiteral = 18;
    const Op& op = hierarchy.graph().op(id);
    if (op.kind == OpKind::Missing)
        return "missing: " + std::string(baseName(op.name));
    if (op.kind == OpKind::Argument) {
        const auto caption = hierarchy.captions().find(id);
        return caption == hierarchy.captions().end() ? op.name : caption->second;
    }
    if (isConst(op))
        if (const auto literal = tensorLiteral(op.attr("value").tensor(), 4);
            literal && literal->size() <= longestLiteral)
            return *literal;
    const std::string shape = declaredShapeLabel(op);
    return shape.empty() || shape == "scalar" ? std::string(baseName(op.name)) : cat("⟨", shape, "⟩");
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
        rows.push_back(
            {RowKind::Parameter, inputName(op, slot), parameterValue(hierarchy, parameter), parameter, slot});
    }
    if (count > mostParameterRows)
        rows.back() = {RowKind::Note, cat("and ", withCommas(count - mostParameterRows + 1), " more")};
}

void describeCard(const Hierarchy& hierarchy, ItemId id, Face& face)
{
    const OpId opId = hierarchy.item(id).op;
    const Op& op = hierarchy.graph().op(opId);
    const std::string_view name = hierarchy.shortName(id);
    if (hierarchy.options().names && toQt(name).compare(toQt(op.type), Qt::CaseInsensitive) != 0)
        face.subtitle = name;
    if (const auto caption = hierarchy.captions().find(opId); caption != hierarchy.captions().end())
        face.rows.push_back({RowKind::Note, caption->second});
    if (isConst(op) || isVariable(op))
        face.rows.push_back({RowKind::Note, dtypeName(op.attr("dtype").type()),
                             isConst(op) ? parameterValue(hierarchy, opId) : declaredShapeLabel(op)});
    else if (face.category == Category::End)
        face.rows.push_back({RowKind::Note, dtypeName(op.attr(op.kind == OpKind::Node ? "dtype" : "T").type()),
                             declaredShapeLabel(op)});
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
            far == noItem ? tensorName(hierarchy.graph(), stub.edge.source) : std::string(hierarchy.shortName(far)),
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
    switch (const Op& op = hierarchy.graph().op(item.op); op.kind) {
    case OpKind::Missing: return "Missing op";
    case OpKind::Argument: return "Argument";
    case OpKind::Result: return "Result";
    default: return op.type.empty() ? "No type" : op.type;
    }
}

Category categoryOf(const Hierarchy& hierarchy, ItemId id)
{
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
        face.subtitle = counted(std::ssize(hierarchy.opsOf(id)), "op");
        if (std::string types = tellingTypes(hierarchy, id); !types.empty())
            face.rows.push_back({RowKind::Note, std::move(types)});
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
