#include "ui/inspector/op_properties.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "model/shapes/folded_value.h"
#include "model/state/weights.h"
#include "model/values/tensor_text.h"
#include "ui/document/descriptions.h"

namespace graft {
namespace {
Words attrChoices(const tf::OpDef::AttrDef* declared, const tf::AttrValue& value)
{
    if (value.has_b() || (declared && declared->type() == "bool"))
        return {"false", "true"};
    Words choices;
    if (declared && declared->type() == "string")
        choices.assign(declared->allowed_values().list().s().begin(), declared->allowed_values().list().s().end());
    if (declared && declared->type() == "type")
        for (const int type : declared->allowed_values().list().type())
            choices.push_back(dtypeName(static_cast<DType>(type)));
    if (choices.empty() && (value.has_type() || (declared && declared->type() == "type")))
        for (int type = tf::DT_FLOAT; type < refOffset && tf::DataType_IsValid(type); ++type)
            choices.push_back(dtypeName(static_cast<DType>(type)));
    return choices;
}

PropertyRow attrRow(const std::string& name, const Op& op, const std::string& key)
{
    constexpr std::int64_t mostTypedElements = 64;
    constexpr std::size_t longestTyped = 20'000;
    const tf::AttrValue& value = op.attr(key);
    const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr;
    const bool isSet = value.value_case() != tf::AttrValue::VALUE_NOT_SET;
    PropertyRow row{.label = key, .value = isSet ? attrText(value) : "not set", .isDefault = !op.attrs.contains(key)};
    if (value.has_func())
        row.follow = [function = value.func().name()](Focus& focus) { focus.enter(function); };
    if (value.has_tensor()) {
        row.showsValue = holdsValue(op);
        if (const auto literal = tensorLiteral(value.tensor(), mostTypedElements); literal && isConst(op))
            row.editor = {[name](const std::string& text) -> Words { return {"set-value", name, text}; }, *literal};
        return row;
    }
    if (row.value.size() > longestTyped)
        return row;
    const auto step = [name, key](const std::string& text) -> Words {
        return text.empty() ? Words{"unset-attr", name, key} : Words{"set-attr", name, cat(key, '=', text)};
    };
    row.editor = {step, isSet ? row.value : "", attrChoices(declared, value),
                  value.has_i() ? Editor::Kind::Integer : Editor::Kind::Text};
    if (value.has_s() && !row.editor.choices.empty())
        row.editor.text = value.s();
    if (key == "shape" && isPlaceholder(op))
        row.editor.step = [name](const std::string& text) -> Words { return {"set-shape", name, text}; };
    return row;
}

PropertySection attrSection(const std::string& name, const Op& op)
{
    std::set<std::string> distinct;
    for (const auto& [key, value] : op.attrs)
        distinct.insert(key);
    if (op.definition)
        for (const tf::OpDef::AttrDef& declared : op.definition->attr())
            distinct.insert(declared.name());
    Words keys(distinct.begin(), distinct.end());
    std::ranges::stable_partition(keys, [](const std::string& key) { return !key.starts_with('_'); });
    PropertySection section{"Attrs"};
    section.addSome(keys.size(), [&](std::size_t index) { return attrRow(name, op, keys[index]); });
    return section;
}

PropertySection inputSection(const Inspected& inspected, const std::string& name, const Op& op)
{
    PropertySection section{"Inputs"};
    section.addSome(op.inputs.size(), [&](std::size_t slot) {
        const Tensor input = op.inputs[slot];
        PropertyRow row = inspected.tensorRow(input.isControl() ? "after" : inputName(op, slot), input);
        if (!input.isControl())
            row.editor = {
                [name, slot](const std::string& text) -> Words { return {"set-input", name, cat(slot), text}; },
                tensorName(inspected.graph(), input),
                {},
                Editor::Kind::Name};
        return row;
    });
    return section;
}

PropertySection identitySection(const Inspected& inspected, const std::string& name, OpId id)
{
    const Op& op = inspected.graph().op(id);
    PropertySection section{"Op"};
    section.rows = {
        {.label = "Name",
         .value = op.name,
         .editor = {[name](const std::string& text) -> Words { return {"rename", name, text}; }, op.name}},
        {"Type", op.type,
         op.kind == OpKind::Missing                 ? "No op has this name."
         : op.definition || op.kind != OpKind::Node ? ""
                                                    : "unknown to Graft"},
        {.label = "Device",
         .value = op.device.empty() ? "any" : op.device,
         .editor = {[name](const std::string& text) -> Words { return {"set-device", text, name}; }, op.device},
         .isDefault = op.device.empty()}};
    for (const Callee& callee : calleesOf(*inspected.model, op))
        section.rows.push_back({callee.label.empty() ? "Calls" : callee.label,
                                callee.function,
                                {},
                                [function = callee.function](Focus& focus) { focus.enter(function); }});
    if (const auto origin = inspected.captions.origins.find(id); origin != inspected.captions.origins.end())
        section.rows.push_back({"Stands for", origin->second});
    if (standsForVariable(op) && !inspected.captions.weight(id))
        section.rows.push_back({.label = "Value", .value = "from the checkpoint", .showsValue = true});
    return section;
}

/// Empty unless the op computes the same for every input.
PropertySection foldedSection(const Inspected& inspected, OpId id)
{
    constexpr int mostPorts = 8;
    const Graph& graph = inspected.graph();
    PropertySection section{"Computed from constants"};
    if (isConst(graph.op(id)) || !mayFold(graph, *inspected.shapes, id))
        return section;
    for (int port = 0; port < std::min(graph.portCount(id), mostPorts); ++port)
        if (const std::optional<Array> value = foldedValue(graph, *inspected.shapes, {id, port}))
            section.rows.push_back({.label = graph.portCount(id) == 1 ? "Value" : cat(':', port),
                                    .value = tensorSummary(value->toProto()),
                                    .showsValue = port == 0});
    return section;
}

/// What people know a weight, an input or an output as. Empty for any other op.
PropertySection captionSection(const Inspected& inspected, OpId id)
{
    if (const Weight* weight = inspected.captions.weight(id)) {
        const bool isStored = isVariable(inspected.model->top.op(weight->op));
        return {"Weight",
                {{"Name", weight->name},
                 {"Type", cat(dtypeName(weight->dtype), ' ', shapeText(weight->shape))},
                 {.label = "Value", .value = isStored ? "from the checkpoint" : "a constant", .showsValue = true}}};
    }
    if (const SignatureKey* key = inspected.captions.keyOfEnd(inspected.graph(), id))
        return {key->isInput ? "Input" : "Output", {{"Key", key->name}}};
    return {};
}
} // namespace

PropertyList opProperties(const Inspected& inspected, OpId id)
{
    const Graph& graph = inspected.graph();
    const Op& op = graph.op(id);
    const std::string name = opName(graph, id);
    PropertySection outputs{"Outputs"};
    // A handle's own dtype and shape say nothing of the weight.
    const bool isHandle = op.kind == OpKind::Argument && inspected.captions.weight(id);
    outputs.addSome(isHandle ? 0 : graph.portCount(id), [&](int port) -> PropertyRow {
        const PortPlace place = outputPlace(op, port);
        const auto key = inspected.captions.keys.find({id, port});
        const std::string label = key != inspected.captions.keys.end() && !key->second.isInput ? key->second.name
                                  : place.argument                                             ? place.argument->name()
                                                                                               : "";
        return {cat(':', port, ' ', label), tensorType(graph, *inspected.shapes, {id, port}),
                inspected.rangeOf({id, port})};
    });
    PropertySection consumers{"Consumers"};
    const std::span<const Use> uses = graph.uses(id);
    consumers.addSome(uses.size(), [&](std::size_t index) {
        return inspected.opRow(uses[index].isControl() ? "waits" : cat("reads :", uses[index].port), uses[index].op);
    });
    PropertyList properties{identitySection(inspected, name, id),
                            attrSection(name, op),
                            inputSection(inspected, name, op),
                            outputs,
                            consumers,
                            costSection(totalCost(*inspected.costs, std::span(&id, 1)))};
    if (op.kind != OpKind::Node)
        for (PropertySection& section : std::span(properties).first(op.kind == OpKind::Result ? 2 : 3))
            for (PropertyRow& row : section.rows)
                row.editor = {};
    properties.insert(properties.begin() + 1, foldedSection(inspected, id));
    properties.insert(properties.begin(), captionSection(inspected, id));
    return properties;
}
} // namespace graft
