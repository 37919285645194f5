#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/state/bindings.h"
#include "model/state/variables.h"
#include "model/values/tensor_text.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class ThroughCallsTest : public QObject {
    Q_OBJECT

    /// y = relu(x * w) + b, two calls deep. The function waits for both its reads.
    static Model layered()
    {
        const std::string types = "DT_FLOAT DT_RESOURCE DT_RESOURCE";
        Model model = metaModelFrom(
            "x = Placeholder[shape=[2]]; w = VarHandleOp[shared_name=w, shape=[2]]; b = VarHandleOp[shared_name=b, "
            "shape=[2]];" +
                callStatement("c", "wrapper", "x, w, b", types),
            signatureText("serving_default", "x:0", "c:0"),
            libraryText(
                {functionText("wrapper(i, h: resource, g: resource) -> (o = both:output:0)",
                              callStatement("call", "layers", "i, h, g", types) + "; both = Identity(call:output:0)"),
                 functionText("layers(a, scale: resource, shift: resource) -> (out = both:output:0)",
                              "one/read = ReadVariableOp(scale); one/mul = Mul(a, one/read:value:0); one/relu = "
                              "Relu(one/mul:z:0);"
                              "two/read = ReadVariableOp(shift); two/k = Const; two/add = Add(one/relu:activations:0, "
                              "two/read:value:0);"
                              "reads = NoOp(^one/read, ^two/read); both = Identity(two/add:z:0, ^reads)")}));
        const auto values = std::make_shared<StoredValues>();
        for (const char* key : {"w", "b"})
            values->set(key, std::make_shared<const tf::TensorProto>(parseTensor("[1.0,2.0]")));
        model.values = values;
        noteAsOpened(model);
        return model;
    }

    static QString signatureOf(const Model& model)
    {
        const auto side = [&](const std::vector<End>& ends) {
            return join(ends, " ", [&](const End& end) { return cat(end.key, '=', opName(model.top, end.tensor.op)); });
        };
        return toQt(side(endsOf(model).inputs) + " -> " + side(endsOf(model).outputs));
    }

private Q_SLOTS:

    void aStepInOneFunctionStaysThere()
    {
        const Model model = edited(layered(), "add n Neg --input one/mul; reroute one/mul=n");
        QCOMPARE(namesOf(model.top), "x w b c");
        QCOMPARE(inputsOf(model.graph("layers"), "one/relu"), "n");
    }

    void signatureAfter_data()
    {
        QTest::addColumn<QString>("signature");
        QTest::newRow("add-output one/relu features") << "x=x -> features=one/relu y=c";
        QTest::newRow("add-output a echo --function layers") << "x=x -> echo=x y=c";
        QTest::newRow("rename-key x picture; rename-key y scores --function layers") << "picture=x -> scores=c";
        QTest::newRow("extract --to one/relu") << "x=x -> y=one/relu";
        QTest::newRow("extract --to c --stop one/relu") << "one_relu=one/relu -> y=c";
        QTest::newRow("cut two/read --name bias --function layers") << "bias=bias x=x -> y=c";
        QTest::newRow("set-signature serving_default --input x=x --output z=one/mul") << "x=x -> z=one/mul";
    }

    void signatureAfter()
    {
        QFETCH(const QString, signature);
        QCOMPARE(signatureOf(edited(layered(), QTest::currentDataTag())), signature);
    }

    void waitingForAReadKeepsNoLayer()
    {
        const Model head = edited(layered(), "extract --to c --stop one/relu");
        QCOMPARE(head.top.find("w"), noOp);
        QVERIFY(head.top.find("b") != noOp);
    }

    void namesInSeveralGraphsMeetAtTheTop()
    {
        QCOMPARE(inputsOf(edited(layered(), "const k 3.0; set-input two/add 1 k").top, "two/add"), "one/relu k");
    }

    void inliningAndTheStepAreUndoneAsOne()
    {
        Model model = layered();
        const QByteArray before = bytesOf(model);
        const Patch patch = outcomesOf(model, "extract --to one/relu")[0].patch;
        applyPatch(model, patch, Direction::Forward);
        applyPatch(model, patch, Direction::Backward);
        QCOMPARE(bytesOf(model), before);
    }

    void refusals_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("bypass both") << "both is in several functions: layers, wrapper";
        QTest::newRow("add-output one/relu y") << "already has an output y";
        QTest::newRow("rename-key z q") << "(it has x, y)";
        QTest::newRow("set-value w [1,2,3]") << "w is float32 [2], and the value is float32 [3]";
        QTest::newRow("set-value w 1 --at [2]") << "has no element [2]";
        QTest::newRow("set-value one/mul 1") << "not a Const or a stored variable";
    }

    void refusals()
    {
        QFETCH(const QString, cause);
        VERIFY_CONTAINS(refusalOf(layered(), QTest::currentDataTag()), cause);
    }

    void valuesAreSetByAnyOfTheirNames()
    {
        const Model model = edited(layered(), "set-value one/read [5,6]; set-value shift 9 --at [1] --function layers; "
                                              "set-value two/k [1,2]; set-value two/k 7 --at [0]");
        QCOMPARE(tensorSummary(readVariable(model, model.top.find("w"))), "float32[2] [5,6]");
        QCOMPARE(tensorSummary(readVariable(model, model.top.find("b"))), "float32[2] [1,9]");
        QCOMPARE(attrText(opNamed(model.graph("layers"), "two/k").attr("value")), "float32[2] [7,2]");
    }

    void bypassByTypeNamesOrEntersFunctions()
    {
        VERIFY_CONTAINS(toQt(outcomesOf(layered(), "bypass --type Relu")[0].report.warnings.at(0).cause),
                        "more Relu in layers");
        QCOMPARE(edited(layered(), "bypass --type Relu --all-functions").graph("layers").find("one/relu"), noOp);
    }
};

GRAFT_SUITE(ThroughCallsTest)
#include "through_calls_test.moc"
