#include "model/steps/state/set_value.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/state/model_state.h"
#include "model/state/variable_names.h"
#include "model/state/variables.h"
#include "model/steps/state/resize_variable.h"

namespace graft {
namespace {
/// With numbers as `tensor_content` and every string by itself, as a checkpoint gives them.
tf::TensorProto spelledOut(const tf::TensorProto& tensor)
{
    StoredValues scratch;
    scratch.set("value", std::make_shared<const tf::TensorProto>(tensor));
    return scratch.read({"value"});
}

Dims dimsOf(const tf::TensorProto& tensor)
{
    return shapeFromProto(tensor.tensor_shape()).value_or(Dims());
}

tf::TensorProto withPart(const tf::TensorProto& whole, const Slice& place, const tf::TensorProto& part)
{
    tf::TensorProto result = spelledOut(whole);
    copySharedElements(spelledOut(part), place, result, Slice::whole(dimsOf(whole)));
    return result;
}

tf::TensorProto withElement(const tf::TensorProto& whole, const StepInput& input)
{
    const Dims index = parseShape(input.one("--at")).value_or(Dims{-1});
    const Slice place{index, Dims(index.size(), 1)};
    if (!place.fits(dimsOf(whole)))
        throw Refusal(cat("a value of the shape ", shapeText(dimsOf(whole)), " has no element ", input.one("--at")));
    const tf::TensorProto element = input.value(input.one("VALUE"), whole.dtype());
    if (!dimsOf(element).empty())
        throw Refusal("--at sets a single element, and the value has the shape " + shapeText(dimsOf(element)));
    return withPart(whole, place, element);
}

void setConstant(PatchBuilder& patch, OpId id, const StepInput& input)
{
    Op& op = patch.edit(id);
    std::optional<DType> type = input.dtype("--dtype");
    if (!type && op.attr("dtype").type() != tf::DT_INVALID)
        type = op.attr("dtype").type();
    const Op made = makeConst({}, input.has("--at") ? withElement(op.attr("value").tensor(), input)
                                                    : input.value(input.one("VALUE"), type));
    for (const auto& [key, value] : made.attrs)
        op.attrs.set(key, value);
}

/// Every key from which some loader restores the variable, or a copy of it that is the same object in Python.
std::set<StoredName> namesOfAllCopies(const ModelState& state, ResourceId variable)
{
    std::set<StoredName> names;
    const Binding& own = state.binding(variable);
    for (ResourceId id = 0; id < std::ssize(state.resources()); ++id) {
        const Binding& other = state.binding(id);
        if (id != variable && (own.object == noObject || other.object != own.object))
            continue;
        names.insert(other.names.begin(), other.names.end());
        names.insert(other.restoredFrom.begin(), other.restoredFrom.end());
    }
    return names;
}

void storeVariable(PatchBuilder& patch, OpId id, const std::string& name, const tf::TensorProto& value, bool resizes)
{
    const Model& model = patch.original();
    const StoredVariables stored(model);
    const ModelState state(model);
    const ResourceId variable = state.flow().madeAt({id, 0});
    if (state.binding(variable).wasInitialised)
        throw Refusal(cat("the init op assigns to ", name, " after restoring, so its stored value does not count"));
    std::set<StoredName> names = namesOfAllCopies(state, variable);
    names.insert(*stored.nameOf(id));
    if (resizes && std::ranges::any_of(names, [](const StoredName& each) { return !each.slice.empty(); }))
        throw Refusal(cat(name, " is one part of a partitioned variable, so it cannot have another shape"));
    if (resizes)
        resizeVariable(patch, state, names, value);
    StoredValues& values = patch.editValues();
    for (const auto& [key, slice] : names) {
        if (!values.contains(key))
            continue;
        const tf::TensorProto whole = slice.empty() ? tf::TensorProto() : values.read({key});
        values.set(key, std::make_shared<const tf::TensorProto>(
                            slice.empty() ? value : withPart(whole, parseSlice(slice, dimsOf(whole)), value)));
    }
}

void setVariable(PatchBuilder& patch, OpId id, const StepInput& input)
{
    const std::string name = input.one("NAME");
    const tf::TensorProto old = readVariable(patch.original(), id, patch.progress());
    const tf::TensorProto value = input.has("--at")
                                      ? withElement(old, input)
                                      : input.value(input.one("VALUE"), input.dtype("--dtype").value_or(old.dtype()));
    const bool resizes = dimsOf(value) != dimsOf(old);
    Diagnostic mismatch{cat(name, " is ", dtypeName(old.dtype()), ' ', shapeText(dimsOf(old)), ", and the value is ",
                            dtypeName(value.dtype()), ' ', shapeText(dimsOf(value)))};
    if (value.dtype() == old.dtype())
        mismatch.remedy = {"change its shape with", {"--resize"}};
    if (value.dtype() != old.dtype() || (resizes && !input.has("--resize")))
        throw Refusal(std::move(mismatch));
    storeVariable(patch, id, name, value, resizes);
}

void setValue(PatchBuilder& patch, const StepInput& input)
{
    const auto [function, id] = storedValueNamed(patch.model(), patch.function(), input.one("NAME"));
    patch.enter(function);
    const Op& op = patch.graph().op(id);
    if (isConst(op))
        setConstant(patch, id, input);
    else if (isVariable(op) && function.empty())
        setVariable(patch, id, input);
    else
        throw Refusal(cat(op.name, " is ", withArticle(op.type),
                          ", not a Const or a stored variable (pin makes any tensor a constant)"));
}
} // namespace

void replaceValue(PatchBuilder& patch, const OpInModel& place, tf::TensorProto value)
{
    patch.enter(place.function);
    if (const Op& op = patch.graph().op(place.op); isConst(op))
        patch.edit(place.op).attrs.set("value", makeConst({}, std::move(value)).attr("value"));
    else
        storeVariable(patch, place.op, std::string(op.name), value, true);
}

StepKind setValueStep()
{
    return {{"set-value",
             "Gives a Const or a stored variable another value.",
             "set-value flatten/shape [-1,1024]",
             {{"NAME", Arity::One, "The Const, or the variable, also by the name that Keras shows.", {}, Takes::Op},
              {"VALUE", Arity::One, "false, 0.5, [[1,2],[3,4]] or @file.npy."},
              {"--at", Arity::Optional, "Change only the element at this index.", "[I,J]"},
              {"--resize", Arity::Flag, "Let a variable take the value's shape."},
              {"--dtype", Arity::Optional, "Default: the dtype that it has.", "T"}}},
            setValue,
            WorksIn::WholeModel};
}
} // namespace graft
