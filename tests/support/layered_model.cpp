#include "tests/support/layered_model.h"

#include "model/base/text.h"
#include "tests/support/containers.h"

namespace graft::test {
std::string layeredModelBytes()
{
    const std::string types = "DT_INT32 DT_FLOAT DT_RESOURCE DT_RESOURCE";
    std::string top = "dense/kernel_1 = VarHandleOp[shared_name=k, shape=[3,2]]; dense/bias_1 = "
                      "VarHandleOp[shared_name=b, dtype=float16, shape=[2]];"
                      "unread = VarHandleOp[shared_name=u, shape=[3,2]]; factor = Const;";
    std::string signatures;
    std::string objects =
        "nodes {} nodes { variable { name: 'dense/kernel' } } nodes { variable { name: 'dense/bias' } }";
    std::vector<std::string> functions{functionText(
        "layers(inputs: int32, scale_y, matmul_resource: resource, add_resource: resource) -> "
        "(identity_1 = Identity:output:0, ^dense_1/read)",
        "cast = Cast[SrcT=int32](inputs); dense_1/read = ReadVariableOp(matmul_resource);"
        "dense_1/dot/flat = Neg(cast:y:0); dense_1/dot/MatMul = MatMul(dense_1/dot/flat:y:0, dense_1/read:value:0);"
        "dense_1/read_1 = ReadVariableOp[dtype=float16](add_resource); dense_1/wide = "
        "Cast[SrcT=float16](dense_1/read_1:value:0);"
        "half = Const; dense_1/add = Add(dense_1/dot/MatMul:product:0, dense_1/wide:y:0);"
        "dense_1/mul = Mul(dense_1/add:z:0, half:output:0); scale_1/mul = Mul(dense_1/mul:z:0, scale_y);"
        "NoOp = NoOp(^dense_1/read, ^dense_1/read_1); Identity = Identity(scale_1/mul:z:0, ^NoOp)")};
    for (const std::string key : {"serve", "serving_default"}) {
        top += cat(key, "_in = Placeholder[dtype=int32, shape=[4,3]];",
                   callStatement(key, key + "_wrapper", key + "_in, factor, dense/kernel_1, dense/bias_1", types));
        signatures += cat("signature_def { key: '", key, "' value { inputs { key: 'features' value { name: '", key,
                          "_in:0' } } outputs { key: 'scores' value { name: '", key, ":0' } } } }");
        objects += cat("concrete_functions { key: '", key, "_wrapper' value { bound_inputs: [1, 2] } }");
        functions.push_back(
            functionText(key + "_wrapper(a: int32, b, c: resource, d: resource) -> (identity = Identity:output:0)",
                         callStatement("call", "layers", "a, b, c, d", types) + "Identity = Identity(call:output:0)"));
    }
    return metaGraphBytes(top, cat(signatures, "object_graph_def {", objects, '}'), libraryText(functions));
}
} // namespace graft::test
