#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/shapes/costs.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/shaped_graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class CostsTest : public QObject {
    Q_OBJECT
    static std::vector<Cost> costs(const Model& model) { return costsOf(model, {}, shapesOf(model)); }

private Q_SLOTS:

    void countsMultiplyAdds_data()
    {
        QTest::addColumn<QString>("expected");
        const auto row = [](const char* statements, const char* expected) { QTest::newRow(statements) << expected; };
        row("y = MatMul([2,3], [3,5])", "30");
        row("y = MatMul[transpose_a=true]([3,2], [3,5])", "30");
        row("y = MatMul([?,?], [3,5])", "at least 15");
        row("r = Reshape([?,16,32], <-1,32>); y = MatMul(r, [32,64])", "at least 32,768");
        row("y = BatchMatMulV2([7,2,3], [3,5])", "210");
        row("y = Conv2D[strides=<1,2,2,1>, padding=SAME]([1,8,8,3], [3,3,3,10])", "4,320");
        row("y = DepthwiseConv2dNative[strides=<1,1,1,1>, padding=SAME]([1,4,4,3], [3,3,3,2])", "864");
        row("y = Conv2DBackpropInput(<1,8,8,3>, [3,3,3,10], [1,4,4,10])", "4,320");
        row("y = Conv2DBackpropFilter([1,8,8,3], <3,3,3,10>, [1,4,4,10])", "4,320");
        row("y = Einsum[equation=...ab,bc->...ac]([7,2,3], [3,5])", "210");
        row("y = Add([2,3], [2,3])", "0");
        row("y = square([4,4]); z = square(y)", "128");
        row("y = While[body={func { name: 'square' }}, T={list { type: DT_FLOAT }}]([4,4])", "at least 64");
        row("e = Enter[frame_name=f]([4,4]); y = MatMul(e, e)", "at least 64");
        row("y = MatMul([4294967296,4294967296], [4294967296,2]); z = MatMul([2,2], [2,2])",
            "9,223,372,036,854,775,807");
    }

    void countsMultiplyAdds()
    {
        QFETCH(const QString, expected);
        const std::string square =
            functionText("square", "node_def { name: 'r' op: 'MatMul' input: ['a', 'a'] }", "r:product:0");
        const Model model = shapedModel(QTest::currentDataTag(), cat("library {", square, '}'));
        QCOMPARE(toQt(figureText(totalCost(costs(model)).multiplyAdds)), expected);
    }

    void constantsAreParametersOnlyWithoutVariables()
    {
        const std::string frozen = "k = Const; y = Reshape(k, <1,1>)";
        const Cost without = totalCost(costs(shapedModel(frozen)));
        QCOMPARE(without.parameters, Figure{1});
        QCOMPARE(without.bytes, Figure{4 + 8});
        const Cost with = totalCost(costs(shapedModel(frozen + "; v = VarHandleOp[dtype=float16, shape=[3,5]]")));
        QCOMPARE(with.parameters, Figure{15});
        QCOMPARE(with.bytes, Figure{4 + 8 + 30});
    }

    void sumsOverSomeOps()
    {
        const Model model =
            modelFrom("a = VariableV2[shape=[2]]; b = VariableV2[shape=[3]]; c = VariableV2[shape=[?,4]]");
        QCOMPARE(totalCost(costs(model), resolveOps(model.top, {"a", "b"})).parameters, Figure{5});
        QCOMPARE(totalCost(costs(model), resolveOps(model.top, {"a", "c"})).parameters, (Figure{6, true}));
    }

    void capturedVariableCountsAtItsArgument()
    {
        const Model model = modelFrom("x = Placeholder; v = VarHandleOp[shape=[3,5]];" +
                                          callStatement("y", "f", "x, v", "DT_FLOAT DT_RESOURCE"),
                                      libraryText({functionText("f(a, w: resource) -> (b = a)", "k = Const")}));
        const std::vector<Cost> inside = costsOf(model, "f", shapesOf(model, "f"));
        QCOMPARE(inside[model.graph("f").find("w")].parameters, Figure{15});
        QCOMPARE(totalCost(inside).parameters, Figure{15});
    }

    void totalsAreThoseOfTheDefaultSignature()
    {
        const Model model = metaModelFrom(
            "x = Placeholder[shape=[2,3]]; w = VarHandleOp[shape=[3,3], shared_name=w]; copy = "
            "VarHandleOp[shape=[3,3]];"
            "again = VarHandleOp[shape=[3,3], shared_name=w]; r = ReadVariableOp(w); s = ReadVariableOp(again);"
            "h = MatMul(x, r); y = MatMul(h, s); twin = MatMul(x, r)",
            signatureText("serve", "x:0", "twin:0") + signatureText("serving_default", "x:0", "y:0"));
        const Cost total = graphCost(model, {}, costs(model));
        QCOMPARE(total.parameters, Figure{9});
        QCOMPARE(total.bytes, Figure{36});
        QCOMPARE(total.multiplyAdds, Figure{36});
    }

    void aFrozenSignatureHasItsConstantsAsParameters()
    {
        const Model model = metaModelFrom("x = Placeholder; k = Const; step = VarHandleOp[shape=[7]];" +
                                              callStatement("y", "f", "x, k", "DT_FLOAT DT_FLOAT"),
                                          signatureText("serving_default", "x:0", "y:0"),
                                          libraryText({functionText("f(a, w) -> (b = a)", "inner = Const")}));
        QCOMPARE(graphCost(model, {}, costs(model)).parameters, Figure{2});
        QCOMPARE(graphCost(model, "f", costsOf(model, "f", shapesOf(model, "f"))).parameters, Figure{2});
    }
};

GRAFT_SUITE(CostsTest)
#include "costs_test.moc"
