#include "model/state/saver.h"

#include "model/checkpoint/bundle.h"
#include "model/proto/containers.pb.h"
#include "model/steps/wiring/copying.h"

namespace graft {
namespace {
Tensor addStringConst(PatchBuilder& patch, std::string name, const std::vector<std::string>& strings, const Dims& dims)
{
    tf::TensorProto value;
    value.set_dtype(tf::DT_STRING);
    *value.mutable_tensor_shape() = shapeToProto(dims);
    value.mutable_string_val()->Add(strings.begin(), strings.end());
    return {patch.add(makeConst(std::move(name), std::move(value))), 0};
}

/// An op that reads or assigns the variable, whose dtype goes in the attr that its kind of op has for that.
OpId addVariableAccess(PatchBuilder& patch, const std::string& scope, const std::string& type,
                       std::vector<Tensor> inputs)
{
    const DType dtype = baseType(patch.op(inputs[0].op).attr("dtype").type());
    Op op = makeOp(patch.freeName(scope + type), type, std::move(inputs));
    op.attrs.set(type.ends_with("VariableOp") ? "dtype" : "T", typeAttr(dtype));
    return patch.add(std::move(op));
}
} // namespace

Model withSaver(const Model& model)
{
    if (!model.meta || model.meta->has_saver_def() || !model.origin.storedNames)
        return model;
    std::vector<OpId> variables;
    std::vector<std::string> keys;
    std::vector<std::string> slices;
    tf::AttrValue dtypes;
    for (const auto& [id, name] : *model.origin.storedNames) {
        if (!model.top.contains(id) || !isVariable(model.top.op(id)))
            continue;
        variables.push_back(id);
        keys.push_back(name.key);
        slices.push_back(name.slice);
        dtypes.mutable_list()->add_type(baseType(model.top.op(id).attr("dtype").type()));
    }
    if (variables.empty())
        return model;

    PatchBuilder patch(model);
    const std::string scope = freeScope(model.top, "save") + '/';
    const std::vector<Tensor> arguments{addStringConst(patch, scope + "filename", {"model"}, {}),
                                        addStringConst(patch, scope + "keys", keys, {std::ssize(keys)}),
                                        addStringConst(patch, scope + "slices", slices, {std::ssize(slices)})};
    Op restore = makeOp(scope + "RestoreV2", "RestoreV2", arguments);
    Op save = makeOp(scope + "SaveV2", "SaveV2", arguments);
    restore.attrs.set("dtypes", dtypes);
    save.attrs.set("dtypes", dtypes);
    const OpId restored = patch.add(std::move(restore));
    Op restoreAll = makeOp(scope + "restore_all", "NoOp");
    for (int port = 0; const OpId id : variables) {
        const bool isResource = model.top.op(id).type == "VarHandleOp";
        const OpId assign =
            addVariableAccess(patch, scope, isResource ? "AssignVariableOp" : "Assign", {{id, 0}, {restored, port++}});
        restoreAll.inputs.push_back({assign, controlPort});
        save.inputs.push_back({isResource ? addVariableAccess(patch, scope, "ReadVariableOp", {{id, 0}}) : id, 0});
    }
    patch.add(std::move(restoreAll));
    Op saved = makeIdentity(scope + "saved", arguments[0], tf::DT_STRING);
    saved.addControlInput(patch.add(std::move(save)));
    patch.add(std::move(saved));

    tf::SaverDef& saver = *patch.editMeta().mutable_saver_def();
    saver.set_filename_tensor_name(scope + "filename:0");
    saver.set_save_tensor_name(scope + "saved:0");
    saver.set_restore_op_name(scope + "restore_all");
    saver.set_version(tf::SaverDef::V2);
    return patch.model();
}
} // namespace graft
