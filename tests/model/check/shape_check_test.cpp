#include "model/base/text.h"
#include "model/check/shape_check.h"
#include "model/graph/inspection.h"
#include "model/proto/containers.pb.h"
#include "tests/support/graphs.h"
#include "tests/support/shaped_graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class ShapeCheckTest : public QObject {
    Q_OBJECT

    /// "error: ..." or "warning: ...", one a line.
    static QString verdictOn(const Model& model, const std::string& function = {})
    {
        Inspection inspection{model, model.graph(function), function};
        checkShapes(inspection);
        return toQt(join(inspection.problems, "\n", [](const Problem& problem) {
            return cat(problem.severity == Severity::Error ? "error: " : "warning: ", problem.message);
        }));
    }

    static void addRow(const char* statements, const char* cause) { QTest::newRow(statements) << cause; }

    static void compareVerdict(const char* start)
    {
        QFETCH(const QString, cause);
        const QString verdict = verdictOn(shapedModel(QTest::currentDataTag()));
        VERIFY_CONTAINS(verdict, cause);
        QVERIFY2(verdict.startsWith(start) && !verdict.contains('\n'), qPrintable(verdict));
    }

private Q_SLOTS:

    void whatStopsAnImportIsAnError_data()
    {
        QTest::addColumn<QString>("cause");
        addRow("y = Conv2D[strides=<2,2>, padding=SAME]([1,8,8,4], [3,3,4,4])",
               "strides has 2 values, and must have 4");
        addRow("y = Conv2D[strides=<1,0,0,1>, padding=SAME]([1,8,8,4], [3,3,4,4])", "strides holds 0");
        addRow("y = Conv2D[strides=<1,1,1,1>, padding=EXPLICIT]([1,8,8,4], [3,3,4,4])", "explicit_paddings has 0");
        addRow("y = Conv2D[strides=<1,1,1,1>, padding=SAME]([1,8,8,6], [3,3,2,4])", "among 3 groups");
        addRow("y = MaxPool[ksize=<1,2,2,1,1>, strides=<1,1,1,1>, padding=SAME]([1,8,8,4])", "ksize has 5 values");
        addRow("y = Reshape([?,64], <-2,64>)", "shape holds -2");
        addRow("y = Reshape([?,4], <3,2>)", "a multiple of 4 elements");
        addRow("y = ConcatV2[N=2]([2], [2], <0>)", "axis must have rank 0");
        addRow("y = SplitV[num_split=2]([4], <-1,-1>, 0)", "-1 only once");
        addRow("y = StridedSlice([4], <0>, <2>, <0>)", "strides is 0");
        addRow("y = Range(5, 2, 1)", "from 5 away from 2");
        addRow("y = OneHot([3], -1, [], [])", "depth holds -1");
        addRow("y = ReverseV2([2,3], <0,-2>)", "axis -2 twice");
        addRow("y = ScatterNd([4,1], [4,2], <5,3>)", "[3] and [2]");
        addRow("y = BatchDataset([], [2])", "batch_size must have rank 0");
        addRow("y = StatelessRandomUniform(<2>, [3])", "seed must have the shape [2]");
        addRow("v = VarHandleOp[dtype=float32, shape=[2]]; h = Identity(v); y = ReadVariableOp[dtype=int32](h)",
               "a handle to float32, and its attr dtype is int32");
        addRow("l = TensorListReserve[element_dtype=int32](-1, 4); y = TensorListStack[element_dtype=float32](l, -1)",
               "a handle to int32");
        addRow("s = Shape([?,7]); t = StridedSlice(s, <1>, <2>, <1>); f = Fill(t, []); y = Add(f, [3])", "[7] and [3]");
        addRow("e = Enter[frame_name=f]([2]); y = Reshape(e, <-2>)", "shape holds -2");
    }

    void whatStopsAnImportIsAnError() { compareVerdict("error: y ("); }

    void whatFailsOnlyWhenRunWarns_data()
    {
        QTest::addColumn<QString>("cause");
        addRow("y = Slice([4], <3>, <2>)", "ends past");
        addRow("s = Pack[N=2](-2, 4); y = Reshape([8], s)", "shape holds -2");
        addRow("s = Shape([?,7]); d = Mul[T=int32](s, 2); f = Fill(d, []); y = Add(f, [3])", "[?,14] and [3]");
        addRow("v = VarHandleOp[dtype=int32, shape=[2]]; y = ResourceApplyGradientDescent[T=float32](v, [], [2])",
               "a handle to int32");
        addRow("e = Enter[frame_name=f]([2]); y = Add(e, [3])", "[2] and [3]");
    }

    void whatFailsOnlyWhenRunWarns() { compareVerdict("warning: y ("); }

    void aRaggedTensorMayLeaveItsDenseShapeOpen()
    {
        QCOMPARE(verdictOn(shapedModel("y = RaggedTensorToTensor[num_row_partition_tensors=1](-1, [?], [], [?])")), "");
    }

    void anImportBelievesARecordedShape()
    {
        const Model model =
            shapedModel("e = Enter[frame_name=f, _output_shapes={list { shape { dim { size: 2 } } }}]([2]);"
                        "y = Add(e, [3])");
        QVERIFY(verdictOn(model).startsWith("error: y (Add)"));
    }

    void aConflictInAFunctionIsAnErrorIfPythonRebuildsIt()
    {
        const std::string nodes = "attr { key: '_input_shapes' value { list { shape { dim { size: 3 } } } } } "
                                  "node_def { name: 'r' op: 'MatMul' input: ['a', 'a'] }";
        Model model = shapedModel("x = NoOp", cat("library {", functionText("square", nodes, "r:product:0"), '}'));
        QVERIFY(verdictOn(model, "square").startsWith("warning: r (MatMul)"));
        auto meta = std::make_shared<tf::MetaGraphDef>();
        meta->mutable_object_graph_def();
        model.meta = meta;
        QVERIFY(verdictOn(model, "square").startsWith("error: r (MatMul)"));
    }
};

GRAFT_SUITE(ShapeCheckTest)
#include "shape_check_test.moc"
