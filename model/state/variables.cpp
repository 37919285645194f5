#include "model/state/variables.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <filesystem>

namespace graft {
namespace {
std::shared_ptr<const StoredValues> valuesToRead(const Model& model, const std::string& given)
{
    const std::shared_ptr<const StoredValues> values = given.empty() ? model.values : StoredValues::openNamed(given);
    if (values && values->isUnreadable())
        throw FileError(values->fault());
    if (values)
        return values;
    const std::string own = checkpointPrefix(model);
    if (own.empty())
        throw Refusal("this kind of file holds no values of variables (only a SavedModel or a .meta file has a "
                      "checkpoint of its own)");
    throw Refusal(cat("the model has no checkpoint: there is no ", own, ".index"));
}
} // namespace

std::string checkpointPrefix(const Model& model)
{
    std::filesystem::path path = model.origin.path;
    if (model.origin.format.container == Container::SavedModel)
        return (path.parent_path() / "variables" / "variables").string();
    if (model.origin.format.container != Container::MetaGraph)
        return {};
    if (path.extension() == ".gz")
        path.replace_extension();
    return path.replace_extension().string();
}

bool hasCheckpoint(const Model& model)
{
    return model.values != nullptr;
}

StoredVariables::StoredVariables(const Model& model, const std::string& prefix)
    : m_model(model)
    , m_values(valuesToRead(model, prefix))
    , m_state(model)
    , m_restored(restoredNames(model, m_state.flow()))
{
}

std::optional<StoredName> StoredVariables::nameOf(OpId variable) const
{
    const ResourceId id = m_state.flow().madeAt({variable, 0});
    if (id != noResource && !m_state.binding(id).names.empty())
        return m_state.binding(id).names[0];
    if (m_restored.contains(id))
        return m_restored.at(id)[0];
    const Op& op = m_model.top.op(variable);
    for (const std::string& key : {op.attr("shared_name").s(), op.name})
        if (m_values->contains(key))
            return StoredName{key};
    return std::nullopt;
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
