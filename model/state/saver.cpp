#include "model/state/saver.h"

#include "model/checkpoint/bundle.h"
#include "model/graph/graph_builder.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"

namespace graft {
namespace {
Tensor addStringConst(GraphBuilder& builder, std::string name, const std::vector<std::string>& strings,
                      const Dims& dims)
{
    tf::TensorProto value;
    value.set_dtype(tf::DT_STRING);
    *value.mutable_tensor_shape() = shapeToProto(dims);
    value.mutable_string_val()->Add(strings.begin(), strings.end());
    return {builder.add(makeConst(std::move(name), std::move(value))), 0};
}

/// An op that reads or assigns the variable, whose dtype goes in the attr that its kind of op has for that.
OpId addVariableAccess(GraphBuilder& builder, const std::string& scope, const std::string& type,
                       std::vector<Tensor> inputs)
{
    const DType dtype = baseType(builder.op(inputs[0].op).attr("dtype").type());
    Op op = makeOp(scope + type, type, std::move(inputs));
    op.attrs.set(type.ends_with("VariableOp") ? "dtype" : "T", typeAttr(dtype));
    return builder.add(std::move(op));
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

    GraphBuilder builder(model.top);
    const std::string scope = freeScope(model.top, "save") + '/';
    const std::vector<Tensor> arguments{addStringConst(builder, scope + "filename", {"model"}, {}),
                                        addStringConst(builder, scope + "keys", keys, {std::ssize(keys)}),
                                        addStringConst(builder, scope + "slices", slices, {std::ssize(slices)})};
    Op restore = makeOp(scope + "RestoreV2", "RestoreV2", arguments);
    Op save = makeOp(scope + "SaveV2", "SaveV2", arguments);
    restore.attrs.set("dtypes", dtypes);
    save.attrs.set("dtypes", dtypes);
    const OpId restored = builder.add(std::move(restore));
    Op restoreAll = makeOp(scope + "restore_all", "NoOp");
    for (int port = 0; const OpId id : variables) {
        const bool isResource = isResourceVariable(model.top.op(id));
        const OpId assign = addVariableAccess(builder, scope, isResource ? "AssignVariableOp" : "Assign",
                                              {{id, 0}, {restored, port++}});
        restoreAll.inputs.push_back({assign, controlPort});
        save.inputs.push_back({isResource ? addVariableAccess(builder, scope, "ReadVariableOp", {{id, 0}}) : id, 0});
    }
    builder.add(std::move(restoreAll));
    Op saved = makeIdentity(scope + "saved", arguments[0], tf::DT_STRING);
    saved.addControlInput(builder.add(std::move(save)));
    builder.add(std::move(saved));

    const auto meta = std::make_shared<tf::MetaGraphDef>(*model.meta);
    tf::SaverDef& saver = *meta->mutable_saver_def();
    saver.set_filename_tensor_name(scope + "filename:0");
    saver.set_save_tensor_name(scope + "saved:0");
    saver.set_restore_op_name(scope + "restore_all");
    saver.set_version(tf::SaverDef::V2);
    Model complete = model;
    complete.top = builder.finish();
    complete.meta = meta;
    return complete;
}
} // namespace graft
