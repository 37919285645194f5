#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/state/captions.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/layered_model.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class CaptionsTest : public QObject {
    Q_OBJECT

    static QString keysOf(const Model& model, const std::string& function)
    {
        return toQt(join(captionsOf(model, function).keys, " ", [&](const auto& entry) {
            return cat(model.graph(function).op(entry.first.op).name, '=', entry.second.name);
        }));
    }

    static QString weightsOf(const Model& model, const std::string& function)
    {
        return toQt(join(captionsOf(model, function).weights, "; ", [](const auto& entry) {
            return cat(entry.second.name, ' ', dtypeName(entry.second.dtype), shapeText(entry.second.shape));
        }));
    }

private Q_SLOTS:

    void capturedVariablesAndConstantsAreWeights()
    {
        QCOMPARE(weightsOf(parseModel(layeredModelBytes(), ""), "layers"),
                 "factor float32[]; dense/kernel float32[3,2]; dense/bias float16[2]");
    }

    void keysReachThroughWrappers()
    {
        const Model model = parseModel(layeredModelBytes(), "");
        QCOMPARE(keysOf(model, "layers"), "inputs=features identity_1=scores");
        QCOMPARE(keysOf(model, "serve_wrapper"), "a=features identity=scores");
        QCOMPARE(keysOf(model, ""),
                 "serve_in=features serve=scores serving_default_in=features serving_default=scores");
    }

    void aFunctionThatRunsTwiceHasNeitherKeysNorAConstantOfOneCall()
    {
        const std::string two = "DT_FLOAT DT_FLOAT";
        const Model model =
            metaModelFrom("in = Placeholder; k = Const;" + callStatement("out", "outer", "in, k", two),
                          signatureText("serving_default", "in:0", "out:0"),
                          libraryText({functionText("outer(a, c) -> (r = second:output:0)",
                                                    callStatement("first", "shared", "a, c", two) +
                                                        callStatement("second", "shared", "a, first:output:0", two)),
                                       functionText("shared(p, q) -> (s = add:z:0)", "add = Add(p, q)")}));
        QCOMPARE(keysOf(model, "outer"), "a=x r=y");
        QCOMPARE(weightsOf(model, "outer"), "k float32[]");
        QCOMPARE(keysOf(model, "shared"), "");
        QCOMPARE(weightsOf(model, "shared"), "");
    }

    void aRecursiveFunctionEndsTheSearch()
    {
        const Model model = metaModelFrom(
            "in = Placeholder;" + callStatement("out", "f", "in"), signatureText("serving_default", "in:0", "out:0"),
            libraryText({functionText("f(a) -> (r = again:output:0)", callStatement("again", "f", "a"))}));
        QCOMPARE(keysOf(model, "f"), "");
    }
};

GRAFT_SUITE(CaptionsTest)
#include "captions_test.moc"
