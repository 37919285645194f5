#include "model/state/variables.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
namespace {
std::shared_ptr<const StoredValues> valuesToRead(const Model& model, const std::string& given)
{
    const std::shared_ptr<const StoredValues> values = given.empty() ? model.values : StoredValues::openNamed(given);
    if (values && values->isUnreadable())
        throw FileError(values->fault());
    if (values)
        return values;
    const std::string& own = model.origin.checkpointPrefix;
    if (own.empty())
        throw Refusal("this kind of file holds no values of variables (only a SavedModel or a .meta file has a "
                      "checkpoint of its own)");
    throw Refusal(cat("the model has no checkpoint: there is no ", own, ".index"));
}
} // namespace

bool hasCheckpoint(const Model& model)
{
    return model.values != nullptr;
}

StoredVariables::StoredVariables(const Model& model, const std::string& prefix)
    : m_model(model)
    , m_values(valuesToRead(model, prefix))
    , m_state(model)
    , m_restored(restoredNames(model, m_state.flow()))
    , m_savedKeys(savedKeys(model.top))
{
}

std::optional<StoredName> StoredVariables::nameOf(OpId variable) const
{
    const ResourceId id = m_state.flow().madeAt({variable, 0});
    std::optional<StoredName> name;
    if (id != noResource && !m_state.binding(id).names.empty())
        name = m_state.binding(id).names[0];
    else if (m_restored.contains(id))
        name = m_restored.at(id)[0];
    // What is restored under a key that nothing saves is a warm start, from some other checkpoint.
    if (name && (restoreOpOf(m_model) != noOp || m_savedKeys.contains(name->key)))
        return name;
    const Op& op = m_model.top.op(variable);
    for (const std::string& key : {op.attr("shared_name").s(), op.name})
        if (m_values->contains(key))
            return StoredName{key};
    return name;
}

StoredName StoredVariables::requireName(OpId variable) const
{
    const Op& op = m_model.top.op(variable);
    if (!isVariable(op))
        throw Refusal(cat(op.name, " is ", withArticle(op.type), ", not a variable"));
    const std::optional<StoredName> name = nameOf(variable);
    if (!name)
        throw Refusal(cat("the checkpoint holds no value for ", op.name));
    return *name;
}

tf::TensorProto StoredVariables::read(OpId variable, const Progress& progress) const
{
    tf::TensorProto value = m_values->read(requireName(variable), progress);
    const Op& op = m_model.top.op(variable);
    const Shape stored = shapeFromProto(value.tensor_shape());
    const Shape declared = shapeFromProto(op.attr("shape").shape());
    // The oldest kind of variable writes an unknown shape like a scalar's.
    const bool fits = compatible(stored, declared) || (op.type == "Variable" && declared == Dims());
    if (value.dtype() != baseType(op.attr("dtype").type()) || !fits)
        throw Refusal(cat(op.name, " is ", dtypeName(op.attr("dtype").type()), ' ', shapeText(declared),
                          ", but the checkpoint holds ", dtypeName(value.dtype()), ' ', shapeText(stored), " for it"));
    return value;
}

tf::TensorProto readVariable(const Model& model, OpId variable, const Progress& progress)
{
    return StoredVariables(model).read(variable, progress);
}
} // namespace graft
