#include "tests/fuzz/samples.h"

#include "model/base/text.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"

namespace graft::fuzz {
namespace {
std::string sampleOf(const std::string& statements, const std::string& meta = {}, const std::string& extra = {})
{
    return test::metaGraphBytes("x = Placeholder[shape=[2,2]]; p = Placeholder[dtype=bool, shape=[]];" + statements,
                                test::signatureText("serving_default", "x:0", "y:0") + meta, extra);
}

std::string callsSample()
{
    const std::string floats = "{list {type: DT_FLOAT}}";
    return sampleOf(cat(test::callStatement("a", "outer", "x"), "b = If[Tcond=bool, Tin=", floats, ", Tout=", floats,
                        ", then_branch={func {name: 'f'}}, else_branch={func {name: 'outer'}}](p, a);",
                        "c = While[T=", floats, ", cond={func {name: 'test'}}, body={func {name: 'f'}}](b); y = f(c)"),
                    "object_graph_def { concrete_functions { key: 'outer' value {} } }",
                    test::libraryText(
                        {test::functionText("f(x) -> (y = a:y:0, ^a)", "a = Neg(x)"),
                         test::functionText("test(x) -> (y: bool = a:z:0)", "a = Less(x, x)"),
                         test::functionText(
                             "outer(x) -> (y = p:sum:0)",
                             "a = f(x); s = Unpack[num=2](a:y:0); p = AddN[N=2](s:output); u = Custom(s:output:1)")}));
}

std::string variablesSample()
{
    const std::string text = "Const[dtype=string, value={tensor {dtype: DT_STRING string_val: 'w'}}];";
    return sampleOf(
        cat("w = VarHandleOp[shape=[2]]; b = VariableV2[shape=[2]]; file = ", text, "keys = ", text,
            "slices = Const[dtype=string, value={tensor {dtype: DT_STRING string_val: ''}}];"
            "r = RestoreV2[dtypes={list {type: DT_FLOAT}}](file, keys, slices); restore = AssignVariableOp(w, r);"
            "table = HashTableV2; init = InitializeTableV2(table, x, x); found = LookupTableFindV2(table, x, x);"
            "read = Identity[_class={list {s: 'loc:@b'}}](b);",
            test::callStatement("a", "f", "found, w", "DT_FLOAT DT_RESOURCE"), "y = Add(a, read)"),
        "saver_def { filename_tensor_name: 'file:0' restore_op_name: 'restore' }"
        "collection_def { key: 'table_initializer' value { node_list { value: 'init' } } }"
        R"(collection_def { key: 'variables' value { bytes_list { value: '\n\003b:0\032\006read:0' } } })",
        test::libraryText(
            {test::functionText("f(x, w: resource) -> (y = a:z:0)", "r = ReadVariableOp(w); a = Mul(x, r:value:0)")}));
}
} // namespace

const Inputs& sampleMetaGraphs()
{
    static const Inputs samples{
        sampleOf("net/w = Const; net/m = Mul(x, net/w); a = Identity(net/m, ^p); i = Const[dtype=int32];"
                 "s = Split[num_split=2](i, a); y = AddN[_output_shapes={list {shape {unknown_rank: true}}}](s, s:1)"),
        sampleOf("q = LogicalNot(p); s = Switch(x, q); a = Identity(s:1); c = Const(^a); t = Add(a, c); e = Neg(s);"
                 "y = Merge(e, t)"),
        sampleOf(test::loopStatements("net", "x", "x") + "a = Relu(net/Exit); y = Identity(a)"),
        callsSample(),
        variablesSample(),
        sampleOf("a = Relu(gone); a = Custom(x:3); b = Add(y, a, ^lost); y = Neg(b)"),
    };
    return samples;
}
} // namespace graft::fuzz
