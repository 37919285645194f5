#include "model/check/attr_check.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/implied_attrs.h"
#include "model/graph/names.h"
#include "model/ops/attr_parsing.h"
#include "model/ops/op_table.h"
#include "model/values/elements.h"
#include "model/values/tensor_text.h"

#include <algorithm>

namespace graft {
namespace {
using AttrDef = tf::OpDef::AttrDef;

int listLength(const tf::AttrValue::ListValue& list)
{
    return list.s_size() + list.i_size() + list.f_size() + list.b_size() + list.type_size() + list.shape_size() +
           list.tensor_size() + list.func_size();
}

std::string dtypeFault(DType type, const AttrDef& declared)
{
    if (type == tf::DT_INVALID || !tf::DataType_IsValid(type))
        return "holds no valid dtype";
    if (isRef(type))
        return cat("is ", dtypeName(type), ", and an attr cannot hold a ref dtype");
    if (declared.has_allowed_values() && std::ranges::count(declared.allowed_values().list().type(), type) == 0)
        return cat("is ", dtypeName(type), ", which is not among ", attrText(declared.allowed_values()));
    return {};
}

std::string stringFault(const std::string& text, const AttrDef& declared)
{
    if (declared.has_allowed_values() && std::ranges::count(declared.allowed_values().list().s(), text) == 0)
        return cat("is ", quotedString(text), ", which is not among ", attrText(declared.allowed_values()));
    return {};
}

/// What is wrong with the value, as the end of a sentence; empty if nothing is.
std::string attrFault(const tf::AttrValue& value, const AttrDef& declared)
{
    const bool wantsList = declared.type().starts_with("list(");
    const std::string type = attrTypeOf(value);
    if (value.has_placeholder())
        return cat("is ", attrText(value), ", which only a function's body can fill in");
    if (type.empty() && !wantsList)
        return cat("is empty, and must be of type ", declared.type());
    if (!type.empty() && type != declared.type())
        return cat("is of type ", type, ", and must be of type ", declared.type());
    const std::int64_t size = wantsList ? listLength(value.list()) : value.i();
    if (declared.has_minimum() && size < declared.minimum())
        return cat(wantsList ? "has the length " : "is ", size, ", and must be at least ", declared.minimum());
    if (type == "type")
        return dtypeFault(value.type(), declared);
    if (type == "string")
        return stringFault(value.s(), declared);
    if (type == "shape" && std::ranges::any_of(value.shape().dim(), [](const auto& dim) { return dim.size() < -1; }))
        return "has a size below -1";
    for (const int item : value.list().type())
        if (std::string fault = dtypeFault(static_cast<DType>(item), declared); !fault.empty())
            return fault;
    for (const std::string& item : value.list().s())
        if (std::string fault = stringFault(item, declared); !fault.empty())
            return fault;
    return {};
}

/// Sets the attr to what the inputs imply, or else to its default, if that would be sound.
std::optional<Fix> attrFix(const Inspection& inspection, OpId id, const AttrDef& declared)
{
    Op bare = inspection.graph.op(id);
    bare.attrs.erase(declared.name());
    bare.attrs = withImpliedAttrs(inspection.graph, bare);
    const tf::AttrValue& value = bare.attr(declared.name());
    if (value.value_case() == tf::AttrValue::VALUE_NOT_SET || !attrFault(value, declared).empty())
        return std::nullopt;
    return fixIn(inspection, cat("Set ", declared.name(), " to ", attrText(value)),
                 {{"set-attr", opName(inspection.graph, id), cat(declared.name(), '=', attrText(value))}});
}

void checkConstValue(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    const tf::TensorProto& tensor = op.attr("value").tensor();
    if (!op.attr("value").has_tensor())
        return;
    if (!elementCount(shapeFromProto(tensor.tensor_shape())) && !tensor.tensor_shape().unknown_rank()) {
        inspection.error(id, "value",
                         cat("the value of ", op.name, " has the impossible shape ",
                             shapeText(shapeFromProto(tensor.tensor_shape()))));
    } else if (const DType type = op.attr("dtype").type(); type != tf::DT_INVALID && type != tensor.dtype()) {
        inspection.warning(id, "value",
                           cat(op.name, " declares ", dtypeName(type), " but holds ", dtypeName(tensor.dtype()),
                               ", and fails if it is run"));
    } else if (elementSize(tensor.dtype()) > 0 && !tensor.tensor_content().empty()) {
        try {
            static_cast<void>(Elements(tensor));
        } catch (const Refusal& damage) {
            inspection.warning(id, "value", cat(op.name, " fails if it is run: ", damage.what()));
        }
    }
}

void checkOutputCounts(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    for (const auto& output : op.definition->output_arg())
        if (const std::string& key = output.number_attr(); !key.empty() && op.attr(key).i() > INT32_MAX)
            inspection.error(id, "attr/" + key,
                             cat("attr ", key, " of ", op.name, " asks for more outputs than an op can have"));
}

void checkDeprecation(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    const int removed = op.definition->deprecation().version();
    const std::string message = cat(op.name, " is ", withArticle(op.type),
                                    ", which TensorFlow refuses in graphs of version ", removed, " and later");
    if (inspection.model.producer() >= removed && inspection.function.empty())
        inspection.error(id, "deprecated", cat(message, ", and this one has ", inspection.model.producer()));
    else
        inspection.warning(id, "deprecated", message);
}
} // namespace

void checkAttrsAgainst(Inspection& inspection, OpId id, const tf::OpDef& definition, std::string_view runtime)
{
    const Op& op = inspection.graph.op(id);
    const auto where = [&] { return runtime.empty() ? std::string() : cat(" in ", runtime); };
    std::size_t declaredCount = 0;
    for (const AttrDef& declared : definition.attr()) {
        const tf::AttrValue* value = op.attrs.find(declared.name());
        declaredCount += value ? 1 : 0;
        if (value ? value->has_placeholder() && !inspection.function.empty() : declared.has_default_value())
            continue;
        const std::string fault = value ? attrFault(*value, declared) : cat("is missing, and ", op.type, " needs it");
        if (!fault.empty())
            inspection
                .error(id, "attr/" + declared.name(),
                       cat("attr ", declared.name(), " of ", op.name, ' ', fault, where()))
                .fix = attrFix(inspection, id, declared);
    }
    if (declaredCount == op.attrs.size())
        return;
    for (const auto& [key, value] : op.attrs) {
        if (key.starts_with('_') || findAttrDef(definition, key))
            continue;
        const AttrDef* current = op.definition ? findAttrDef(*op.definition, key) : nullptr;
        const bool matters = current && !sameAttr(*value, current->default_value());
        Problem& problem = inspection.warning(id, "attr/" + key,
                                              cat(op.name, " has the attr ", key, ", which ", op.type, " lacks",
                                                  where(), matters ? " (and its value is not the default)" : ""));
        if (!runtime.empty())
            problem.severity = Severity::Error;
        if (!matters)
            problem.fix = fixIn(inspection, "Remove " + key, {{"unset-attr", opName(inspection.graph, id), key}});
    }
}

void checkOpType(Inspection& inspection, OpId id)
{
    const Op& op = inspection.graph.op(id);
    if (op.type.empty()) {
        inspection.error(id, "type", cat(op.name, " has no op type"));
    } else if (!op.definition && op.type.starts_with("__")) {
        // No op can be registered under such a name, and tf.function makes them.
        inspection.error(id, "type", cat(op.name, " calls the function ", op.type, ", which is not in the library"));
    } else if (!op.definition) {
        inspection.warning(id, "type",
                           cat(op.name, " is of the unknown type ", op.type, ", which loads only as a custom op"));
    } else {
        if (!builtinOps().find(op.type) && !inspection.model.library.find(op.type) &&
            !inspection.model.origin.capabilities.holdsFusedOps)
            inspection.warning(id, "type",
                               cat(op.name, " is of the type ", op.type,
                                   ", which the file defines and TensorFlow lacks, so it loads only as a custom op"));
        checkAttrsAgainst(inspection, id, *op.definition);
        checkOutputCounts(inspection, id);
        if (op.definition->has_deprecation())
            checkDeprecation(inspection, id);
        if (isConst(op))
            checkConstValue(inspection, id);
    }
}
} // namespace graft
