#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/graph/names.h"
#include "model/platform/files.h"
#include "model/run/feed_values.h"
#include "model/run/figures.h"
#include "model/run/pairing.h"
#include "model/run/trust.h"
#include "model/values/statistics.h"
#include "model/values/tensor_text.h"
#include "tests/support/containers.h"
#include "tests/support/exported_models.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>
#include <QTest>

using namespace graft;
using namespace graft::test;

namespace {
QString trustRefusal(const Model& model)
{
    const Program program(model, {});
    const OpSet ops = program.opsNeededBy(std::vector{program.findOutput("y").tensor}, {});
    return errorOf([&] { requireHarmless({}, program, setupFor(program, ops), ops); });
}

/// `second=first` for each paired input, then each paired output.
QString pairsAfter(const Model& model, std::string_view steps)
{
    const Program first(model, {});
    const Program second(edited(model, steps), {});
    const Pairing pairing(first, second, second.inputs());
    Words pairs;
    const auto add = [&](Tensor b, Tensor a) {
        pairs.push_back(cat(second.asInput(b).name, '=', first.asInput(a).name));
    };
    for (const auto& [inSecond, inFirst] : pairing.inputs())
        add(inSecond, inFirst);
    for (const OutputPair& pair : pairing.outputs())
        add(pair.inSecond, pair.inFirst);
    return toQt(join(pairs, " "));
}

Input inputOfType(DType type, Shape shape)
{
    return {{"x", {}}, type, std::move(shape)};
}

QString fedAs(DType type, const Shape& shape, const std::string& text)
{
    QString literal;
    const QString error =
        errorOf([&] { literal = toQt(*tensorLiteral(valueFromText(inputOfType(type, shape), text), 99)); });
    return error + literal;
}
} // namespace

class ProgramTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void aNameInAFunctionMeansTheCopyThatTheSignatureRuns()
    {
        const QTemporaryDir folder;
        writeLayeredModel(folder.filePath("model").toStdString());
        const Program program(loadModel(folder.filePath("model").toStdString()), {});
        const NamedTensor relu = program.findOutput("relu/Relu");
        QCOMPARE(relu.name, "relu/Relu:0");
        QCOMPARE(program.flat().describe(relu.tensor.op), "relu/Relu in layer");
    }

    void aFunctionThatRunsTwiceNeedsTheCallsName()
    {
        const Program program(modelFrom("x = Placeholder; a = f(x); y = f(a)", unaryFunction("f", "Neg")), {});
        VERIFY_CONTAINS(errorOf([&] { std::ignore = program.findOutput("r"); }), "choose one of a/r:0, y/r:0");
        QCOMPARE(program.flat().describe(program.findOutput("y/r").tensor.op), "r in f");
    }

    void aRecursiveCallStaysACall()
    {
        const Program program(
            modelFrom("x = Placeholder; y = f(x)", libraryText({functionText("f(a) -> (b = r:b:0)", "r = f(a)")})), {});
        QCOMPARE(opNamed(program.graph(), "y/r").type, "f");
    }

    void nothingInALoopIsFetched()
    {
        const Program program(
            modelFrom("x = Placeholder; k = Const; y = Neg(loop/Exit);" + loopStatements("loop", "x", "k")), {});
        Words names;
        for (const Tensor tensor :
             program.tensorsComputedFor(tensorsOf(program.outputs()), {program.inputs()[0].tensor}))
            names.push_back(tensorName(program.graph(), tensor));
        QCOMPARE(join(names, " "), "x:0 k:0 loop/Exit:0 y:0");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = program.findOutput("loop/Merge"); }), "inside the loop");
    }

    void onlyWhatWouldRunMustBeHarmless()
    {
        const std::string start = "x = Placeholder; p = Placeholder[dtype=string]; ";
        QCOMPARE(trustRefusal(modelFrom(start + "w = WriteFile(p, p); y = Neg(x)")), "");
        QCOMPARE(trustRefusal(modelFrom(start + "w = PrintV2(p); y = Neg(x, ^w)")), "");
        QCOMPARE(trustRefusal(modelFrom(start + "y = DebugIdentity(x)")), "");
        VERIFY_CONTAINS(trustRefusal(modelFrom(start + "w = WriteFile(p, p); y = Neg(x, ^w)")),
                        "op w would write a file");
        VERIFY_CONTAINS(trustRefusal(modelFrom(start + "y = ReadFile(p)")), "not the model's own");
        VERIFY_CONTAINS(trustRefusal(modelFrom(start + "w = RpcServer(p); y = Neg(x, ^w)")), "reach the network");
    }

    void aNewInputStandsForWhatItsReadersRead()
    {
        const Model model = modelFrom(
            "x = Placeholder; k = Const[dtype=int32]; s = Split[num_split=2](k, x); a = Neg(s:1); y = Abs(a)");
        QCOMPARE(pairsAfter(model, "extract --to a --stop s:1"), "s:0=s:1 a:0=a:0");
        QCOMPARE(pairsAfter(model, "rename x in; rename y out"), "in:0=x:0 out:0=y:0");
    }

    void aFeedTakesTheInputsDtype()
    {
        QCOMPARE(fedAs(tf::DT_INT64, Dims{-1}, "[1,2]"), "[1,2]");
        QCOMPARE(fedAs(tf::DT_STRING, Dims{-1}, "good, film"), "[\"good, film\"]");
        VERIFY_CONTAINS(fedAs(tf::DT_FLOAT, Dims{3}, "[1,2]"), "needs the shape [3], and the value has [2]");
        const auto fitted = [](DType type, const char* text) {
            return tensorSummary(valueFittedTo(inputOfType(type, {}), parseTensor(text)));
        };
        QCOMPARE(fitted(tf::DT_HALF, "[1,2]"), tensorSummary(parseTensor("[1,2]", tf::DT_HALF)));
        VERIFY_CONTAINS(errorOf([&] { fitted(tf::DT_INT32, "0.5"); }), "it needs int32");
        VERIFY_CONTAINS(errorOf([&] { fitted(tf::DT_UINT8, "[-1]"); }), "-1 is not a value");
    }

    void aPictureIsLaidOutAsTheShapeSuggests()
    {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("misnamed.npy").toStdString();
        writeFile(path, "P3 2 1 255 10 20 30 40 50 60\n");
        QCOMPARE(fedAs(tf::DT_FLOAT, Dims{-1, -1, -1, 3}, '@' + path), "[[[[10,20,30],[40,50,60]]]]");
        QCOMPARE(fedAs(tf::DT_UINT8, Dims{2, 3, 1, 2}, '@' + path),
                 "[[[[10,40]],[[20,50]],[[30,60]]],[[[10,40]],[[20,50]],[[30,60]]]]");
        VERIFY_CONTAINS(fedAs(tf::DT_FLOAT, Dims{7}, '@' + path), "a picture needs a height");
    }

    void randomFloatsStayBelowOne()
    {
        for (const DType type : {tf::DT_FLOAT, tf::DT_DOUBLE, tf::DT_HALF, tf::DT_BFLOAT16}) {
            const tf::TensorProto value = randomValue(inputOfType(type, Dims{-1, -1, 500}), {1});
            const Statistics statistics = statisticsOf(Elements(value));
            QCOMPARE(statistics.count, 32 * 500);
            QVERIFY(statistics.min >= 0 && statistics.max < 1 && std::abs(statistics.mean - 0.5) < 0.02);
        }
        VERIFY_CONTAINS(
            errorOf([] { std::ignore = randomValue(inputOfType(tf::DT_FLOAT, Dims{1 << 20, 1 << 20}), {1}); }),
            "more than");
    }

    void anUnknownRankIsGuessedFromItsReaders()
    {
        const Model model =
            modelFrom("x = Placeholder[shape={shape{unknown_rank:true}}]; y = MatMul[transpose_b=true](x, x)");
        QCOMPARE(randomShapeOf(inputsOf(model).at(0)), (Dims{1, 32}));
    }

    void figuresAreBrief()
    {
        QCOMPARE(rangeText({tf::DT_FLOAT, {4}, -3e-7, 12345.6, 0, 1, 0}), "-3e-7 to 12346, 1 NaN");
        QCOMPARE(rangeText({.dtype = tf::DT_FLOAT, .dims = {4}, .nans = 4}), "all NaN");
        const std::vector<Score> scores = topScores(parseTensor("[[0.1,0.7,0.3,0.7,0.2,0.0]]"));
        QCOMPARE(join(scores, " ", [](const Score& score) { return score.index; }), "1 3 2 4 0");
        QVERIFY(topScores(parseTensor("[[0.1,0.7,0.3],[0.7,0.2,0.0]]")).empty());
    }
};

GRAFT_SUITE(ProgramTest)
#include "program_test.moc"
