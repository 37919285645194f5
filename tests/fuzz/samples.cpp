#include "tests/fuzz/samples.h"

#include "model/base/text.h"
#include "model/graph/ports.h"
#include "model/values/tensor_text.h"
#include "tests/fuzz/mutation.h"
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

tf::AttrValue plausibleAttr(const tf::OpDef::AttrDef& attr, int rank, tf::DataType dtype)
{
    tf::AttrValue value = attr.default_value();
    if (attr.type() == "int" && !attr.has_default_value())
        value.set_i(2);
    else if (attr.type() == "type")
        value.set_type(attr.name() == "T" ? dtype : tf::DT_INT32);
    else if (attr.type() == "list(type)")
        value.mutable_list()->add_type(dtype);
    else if (attr.type() == "shape")
        value = shapeAttr(Dims(rank, 2));
    else if (attr.type() == "list(shape)")
        *value.mutable_list()->add_shape() = shapeToProto(Dims(rank, 2));
    else if (attr.type() == "string" && !attr.has_default_value())
        value.set_s(attr.allowed_values().list().s().empty() ? "ab,bc->ac" : attr.allowed_values().list().s(0));
    else if (attr.type() == "list(int)" && !attr.has_default_value())
        value.mutable_list()->mutable_i()->Resize(rank, 1);
    return value;
}

/// One op, whose first input has that rank. The others are like it, or else constant.
std::string graphAround(const std::string& type, int rank, tf::DataType dtype, const char* constant)
{
    Op op = makeOp("y", type);
    tf::GraphDef graph = test::graphDefFrom("y = Unknown");
    tf::NodeDef& node = *graph.mutable_node(0);
    node.set_op(type);
    for (const auto& attr : op.definition->attr())
        op.attrs.set(attr.name(), (*node.mutable_attr())[attr.name()] = plausibleAttr(attr, rank, dtype));
    for (int slot = 0; slot < inputCount(op).value_or(0); ++slot) {
        node.add_input(cat("in", slot));
        tf::NodeDef& input = *graph.add_node();
        input.set_name(node.input(slot));
        input.set_op(slot > 0 && constant ? "Const" : "Placeholder");
        const tf::DataType wanted = inputType(op, slot) == tf::DT_INVALID ? dtype : inputType(op, slot);
        (*input.mutable_attr())["dtype"] = typeAttr(wanted);
        if (input.op() == "Const") {
            succeeds(
                [&] { return *(*input.mutable_attr())["value"].mutable_tensor() = parseTensor(constant, wanted); });
        } else {
            (*input.mutable_attr())["shape"] = shapeAttr(Dims(rank, 2));
        }
    }
    return printBinary(graph);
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

Inputs graphsAround(const std::string& type, tf::DataType dtype)
{
    Inputs graphs;
    if (builtinOps().find(type))
        for (const auto& [rank, constant] : {std::pair<int, const char*>{4, nullptr},
                                             {2, nullptr},
                                             {2, "1"},
                                             {2, "[1,1]"},
                                             {4, "[[1,1],[1,1]]"},
                                             {4, "[[[[1,2],[3,4]]]]"}})
            graphs.push_back(graphAround(type, rank, dtype, constant));
    return graphs;
}

bool hasVeryWideOp(const Model& model)
{
    const auto isIn = [](const Graph& graph) {
        return std::ranges::any_of(graph.nodes(), [&](OpId id) { return graph.portCount(id) > 20'000; });
    };
    for (const FunctionPtr& function : model.library.functions())
        if (isIn(function->body))
            return true;
    return isIn(model.top);
}
} // namespace graft::fuzz
