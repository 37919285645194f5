#include "tests/support/exported_models.h"

#include "model/checkpoint/stored_values.h"
#include "model/formats/save_plan.h"
#include "model/state/stored_objects.h"
#include "tests/support/containers.h"
#include "tests/support/saving.h"

namespace graft::test {
namespace {
/// `ops` are the top level's besides the calls, and `layer` is the text of the function.
Model wrappedInTwins(const std::string& ops, const std::string& meta, const std::string& layer)
{
    const std::string types = "DT_FLOAT DT_RESOURCE";
    const std::string spec = "{ tensor_spec_value { name: 'x' dtype: DT_FLOAT } }";
    return metaModelFrom(
        ops + callStatement("c", "wrapper", "x, w", types) + callStatement("twin", "wrapper", "twin_x, w", types),
        meta + signatureText("serving_default", "x:0", "c:0") + signatureText("serve", "twin_x:0", "twin:0") +
            "object_graph_def { nodes { user_object {} children { local_name: 'w' node_id: 1 } "
            "children { local_name: 'serve' node_id: 2 } children { local_name: 'signatures' node_id: 3 } } "
            "nodes { variable { dtype: DT_FLOAT name: 'dense/kernel' } } "
            "nodes { function { concrete_functions: 'layer' } } "
            "nodes { user_object {} children { local_name: 'serve' node_id: 4 } "
            "children { local_name: 'serving_default' node_id: 4 } } "
            "nodes { bare_concrete_function { concrete_function_name: 'wrapper' argument_keywords: 'x' } } "
            "concrete_functions { key: 'wrapper' value { bound_inputs: 1 } } "
            "concrete_functions { key: 'layer' value { bound_inputs: 1 canonicalized_input_signature " +
            spec + " output_signature " + spec + " } } }",
        libraryText({functionText("wrapper(i, h: resource) -> (o = call:output:0)",
                                  callStatement("call", "layer", "i, h", types)),
                     layer}));
}

std::string stringVectorConst(const std::string& name, const std::string& value)
{
    return name + " = Const[dtype=string, value={tensor {dtype: DT_STRING tensor_shape { dim { size: 1 } } " +
           "string_val: '" + value + "'}}];";
}
} // namespace

Model modelWithObjects()
{
    return wrappedInTwins("w = VarHandleOp[shared_name=w, shape=[]]; x = Placeholder; twin_x = Placeholder;", "",
                          functionText("layer(a, v: resource) -> (out = mul:z:0)",
                                       "read = ReadVariableOp(v); mul = Mul(a, read:value:0)"));
}

void writeLayeredModel(const std::string& path)
{
    const std::vector<StoredName> names = namesAtPath("w", false);
    Model model = wrappedInTwins(
        "w = VarHandleOp[shared_name=w, shape=[2]]; x = Placeholder[shape=[2]]; twin_x = Placeholder[shape=[2]];"
        "file = Placeholder[dtype=string];" +
            stringVectorConst("key", names[0].key) + stringVectorConst("slice", "") +
            "restored = RestoreV2[dtypes={list {type: DT_FLOAT}}](file, key, slice);"
            "assign = AssignVariableOp(w, restored); restore = NoOp(^assign);",
        "saver_def { filename_tensor_name: 'file:0' restore_op_name: 'restore' }",
        functionText("layer(a, v: resource) -> (out = head/mul:z:0)",
                     "dense/read = ReadVariableOp(v); dense/mul = Mul(a, dense/read:value:0);"
                     "relu/Relu = Relu(dense/mul:z:0);"
                     "head/scale = Const[value={tensor {dtype: DT_FLOAT tensor_shape { dim { size: 2 } } "
                     "float_val: 5 float_val: 7}}]; head/mul = Mul(relu/Relu:activations:0, head/scale:output:0)"));
    writeCheckpoint(path, {{names[0].key, {2, 3}}});
    StoredValues values = *StoredValues::open(path);
    writeStoredObjects(model.meta->object_graph_def(), {{1, objectWithNames(names)}}, values);
    model.values = std::make_shared<const StoredValues>(std::move(values));
    saveModel(model, path, {&savedModelFormat()});
}
} // namespace graft::test
