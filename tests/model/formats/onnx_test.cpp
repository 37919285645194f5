#include "model/base/text.h"
#include "model/onnx/lowerings.h"
#include "model/platform/files.h"
#include "model/proto/onnx.pb.h"
#include "model/steps/check_for.h"
#include "model/steps/to_onnx.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

namespace {
onnx_file::Graph onnxGraphOf(const Model& model)
{
    onnx_file::Model file;
    if (!file.ParseFromString(toOnnx(model).bytes))
        throw std::runtime_error("the ONNX file does not parse");
    return file.graph();
}

std::string nodesOf(const onnx_file::Graph& graph)
{
    return join(graph.node(), " ", [](const onnx_file::Node& node) { return cat(node.name(), '=', node.op_type()); });
}
} // namespace

/// tests/tensorflow/test_onnx.py compares the numbers.
class OnnxTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void nodesAndEndsKeepTheirNames()
    {
        const onnx_file::Graph graph =
            onnxGraphOf(modelFrom("x = Placeholder[shape=[?,3]]; a = Tanh(x); y = Softmax(a)"));
        QCOMPARE(nodesOf(graph), "a=Tanh y=Softmax");
        QCOMPARE(graph.input(0).name(), "x:0");
        QCOMPARE(graph.output(0).name(), "y:0");
        QCOMPARE(graph.output(0).type().tensor_type().shape().dim(0).dim_param(), "batch");
    }

    void channelsStayFirstBetweenWindows()
    {
        const Model model = modelFrom("x = Placeholder[shape=[?,5,5,3]]; a = LRN(x); b = Relu(a); y = LRN(b)");
        QCOMPARE(nodesOf(onnxGraphOf(model)), "a/Transpose=Transpose a=LRN b=Relu y=LRN y/Transpose=Transpose");
    }

    void eachOpThatCannotBeWrittenIsNamedAndMarked()
    {
        const Model model = modelFrom("x = Placeholder[shape=[3]]; a = Lgamma(x); b = Tanh(a); y = Digamma(b)");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = toOnnx(model); }),
                        "a is a Lgamma, which ONNX lacks; y is a Digamma");
        const Problems problems = checkFor(model, targetNamed("onnx"));
        QCOMPARE(problems.size(), 2U);
        QCOMPARE(problems[1].op, model.top.find("y"));
    }

    void whatTensorFlowWouldNotRunIsRefused_data()
    {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("cause");
        QTest::newRow("rank") << "x = Placeholder[shape=[2,2]]; y = DepthToSpace[block_size=2](x)"
                              << "has inputs or attrs that do not fit";
        QTest::newRow("rank without a rule")
            << "x = Placeholder[shape=[1,2]]; s = Placeholder[shape=[]]; y = ParallelConcat[N=2, shape=[2,2]](x, s)"
            << "a tensor of another rank";
        QTest::newRow("dtype") << "x = Placeholder[shape=[2]]; i = Placeholder[dtype=int32]; y = Mul[T=float32](x, i)"
                               << "y needs float32";
        QTest::newRow("count") << "x = Placeholder[shape=[2]]; y = Mul(x)" << "y has 1 data input";
    }

    void whatTensorFlowWouldNotRunIsRefused()
    {
        QFETCH(const QString, graph);
        QFETCH(const QString, cause);
        VERIFY_CONTAINS(errorOf([&] { std::ignore = toOnnx(modelFrom(graph.toStdString())); }), cause);
    }

    void aRankIsNotedWhereTheReadersWouldTakeAnother()
    {
        const Words notes = toOnnx(modelFrom("x = Placeholder; y = Softmax(x)")).notes;
        QCOMPARE(notes.size(), 1);
        VERIFY_CONTAINS(QString::fromStdString(notes[0]), "The rank of x:0 is not known, so it is declared [?].");
        QVERIFY(toOnnx(modelFrom("x = Placeholder; y = MatMul(x, x)")).notes.empty());
    }

    void aBranchWithoutTheResultsOfItsOpIsRefused()
    {
        const Model model =
            modelFrom("x = Placeholder[shape=[2]]; p = Placeholder[dtype=bool, shape=[]];"
                      "y = If[Tcond=bool, Tin={list {type: DT_FLOAT}}, Tout={list {type: [DT_FLOAT, DT_FLOAT]}}, "
                      "then_branch={func {name: 'f'}}, else_branch={func {name: 'f'}}](p, x)",
                      unaryFunction("f", "Neg"));
        VERIFY_CONTAINS(errorOf([&] { std::ignore = toOnnx(model); }), "does not fit the function f");
    }

    void anOpWithTooManyResultsIsRefused()
    {
        const Model model = modelFrom("x = Placeholder[shape=[?]]; parts = Unpack[num=1000000](x); y = Neg(parts)");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = toOnnx(model); }), "parts has more than 10000 results");
    }

    void anOpsetOutOfRangeIsRefused()
    {
        VERIFY_CONTAINS(errorOf([] { std::ignore = toOnnx(modelFrom("x = Placeholder; y = Neg(x)"), 12); }),
                        "from 13 to 17");
    }

    void theManualListsTheOps()
    {
        constexpr std::size_t lineLength = 110;
        const std::string path = GRAFT_SOURCE_DIR "/docs/onnx.md";
        const std::string manual = readFile(path);
        std::string wanted = manual.substr(0, manual.find("-->")) + "-->\n";
        for (const auto& [type, lowering] : onnx::allLowerings())
            wanted += cat('`', type, wanted.size() - wanted.rfind('\n') + type.size() > lineLength ? "`\n" : "` ");
        wanted.back() = '\n';
        if (qEnvironmentVariableIsSet("GRAFT_UPDATE_MANUAL"))
            writeFile(path, wanted);
        QCOMPARE(readFile(path), wanted);
    }
};

GRAFT_SUITE(OnnxTest)
#include "onnx_test.moc"
