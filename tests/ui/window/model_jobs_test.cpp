#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/graph/names.h"
#include "model/state/weights.h"
#include "model/values/elements.h"
#include "model/values/npy_writer.h"
#include "tests/support/containers.h"
#include "tests/support/exported_models.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"
#include "tests/support/window/driver.h"

#include <QComboBox>
#include <QLineEdit>
#include <QTest>
#include <QTreeWidget>
#include <QUndoStack>

using namespace graft;
using namespace graft::test;

namespace {
/// A Const of float32 that counts up from 0.
std::string countingConst(const std::string& name, const Dims& dims)
{
    std::string text = name + " = Const[value={tensor {dtype: DT_FLOAT tensor_shape {";
    for (const std::int64_t size : dims)
        text += cat(" dim { size: ", size, " }");
    text += " }";
    for (std::int64_t number = 0; number < elementCount(dims); ++number)
        text += cat(" float_val: ", number);
    return text + "}}];";
}

QString numbersOf(const Model& model, const std::string& name)
{
    const ValuePtr value = valueOf(model, {}, model.top.find(name));
    const Elements elements(*value);
    std::string text = shapeText(elements.dims());
    for (std::int64_t at = 0; at < elements.size(); ++at)
        text += ' ' + elements.text(at);
    return toQt(text);
}

QString outputsOf(const Model& model)
{
    return toQt(join(endsOf(model).outputs, " ",
                     [&](const End& end) { return end.key.empty() ? opName(model.top, end.tensor.op) : end.key; }));
}

void openMeta(const Session& session, const std::string& bytes)
{
    session.user.workspace().document.open(
        session.folder.write("model.meta", QByteArray::fromStdString(bytes)).toStdString());
    session.user.settle();
}

void fill(const Driver& user, const char* field, const QString& text)
{
    static_cast<QLineEdit&>(user.widget(field)).setText(text);
    user.settle();
}

const std::string classifier = "x = Placeholder[shape=[1,2]];" + countingConst("kernel", {2, 3}) +
                               countingConst("bias", {3}) +
                               "product = MatMul(x, kernel); logits = BiasAdd(product, bias); y = Softmax(logits)";

/// Three layers with a variable each, and a head.
std::string stackOfLayers()
{
    std::string statements = "x = Placeholder[shape=[1,4]];";
    std::string last = "x";
    for (const std::string layer : {"first/", "second/", "third/"}) {
        statements += cat(layer, "w = VariableV2[shape=[4,4]];", countingConst(layer + "w/Initializer/start", {4, 4}),
                          layer, "w/Assign = Assign(", layer, "w,", layer, "w/Initializer/start);", layer,
                          "w/read = Identity(", layer, "w);", layer, "product = MatMul(", last, ',', layer, "w/read);",
                          layer, "out = Relu(", layer, "product);");
        last = layer + "out";
    }
    return statements + "y = Softmax(third/out); init = NoOp(^first/w/Assign, ^second/w/Assign, ^third/w/Assign)";
}

constexpr const char* trainingGraph = R"(
    x = Placeholder[shape=[2]]; labels = Placeholder[shape=[2]]; is_training = Placeholder[dtype=bool, shape=[]];
    w = VariableV2[shape=[2]]; w/read = Identity(w); hidden = MatMul(x, w/read);
    size = Shape(hidden); noise = RandomUniform[T=int32](size); noisy = Add(hidden, noise);
    logits = Select(is_training, noisy, hidden); loss = SquaredDifference(logits, labels);
    gradients/step = Neg(loss); train = AssignSub(w, gradients/step))";
} // namespace

/// The jobs that people do to a whole model, each in a few gestures and with no op's name typed.
class ModelJobsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void whatAReplacementCutsOffGoesWithOneClick()
    {
        const Session session("raw = Placeholder; front/a = Abs(raw); front/b = Neg(front/a); y = Tanh(front/b)");
        const Driver& user = session.user;
        user.clickEdge("front/b", "y");
        user.press("C");
        VERIFY_CONTAINS(user.window().banner().text(), "3 ops no longer lead to an output");
        QVERIFY(!user.highlighted().contains("raw"));
        QCOMPARE(outputsOf(user.workspace().focus.model()), "y");
        user.pushButton("Remove Them");
        QCOMPARE(user.workspace().focus.model().top.nodes().size(), 2);
        QCOMPARE(user.workspace().focus.model().top.find("raw"), noOp);
    }

    void theLastLayersGo_data()
    {
        QTest::addColumn<QString>("action");
        QTest::newRow("bypassed") << "op.bypass";
        QTest::newRow("deleted") << "edit.delete";
    }

    void theLastLayersGo()
    {
        QFETCH(const QString, action);
        const Session session(stackOfLayers());
        const Driver& user = session.user;
        user.workspace().picture.setOptions({.blocks = false});
        user.workspace().picture.setExpansion({});
        user.settle();
        user.click("second/");
        user.click("third/", Qt::ShiftModifier);
        user.trigger(qPrintable(action));
        user.pushButton("Remove Them");
        QCOMPARE(user.history(), "bypass --block second/ --block third/; discard second/ third/");
        QCOMPARE(namesOf(user.workspace().focus.model().top),
                 "x first/w first/w/Initializer/start first/w/Assign first/w/read first/product first/out y init");
        QCOMPARE(inputsOf(user.graph(), "y"), "first/out");
    }

    void aClassifierKeepsSomeClasses()
    {
        const Session session(classifier);
        const Driver& user = session.user;
        user.trigger("model.classes");
        user.type("2, 3");
        VERIFY_CONTAINS(user.labels(), "There is no class 3");
        user.press("Backspace");
        user.type("0");
        user.press("Return");
        QCOMPARE(numbersOf(user.workspace().focus.model(), "kernel"), "[2,2] 2 0 5 3");
        QCOMPARE(numbersOf(user.workspace().focus.model(), "bias"), "[2] 2 0");
    }

    void aClassifierTakesNewWeights()
    {
        const Session session(classifier);
        const Driver& user = session.user;
        const Model weights = modelFrom(countingConst("kernel", {2, 4}) + countingConst("bias", {4}));
        for (const char* name : {"kernel", "bias"})
            writeNpy(session.folder.filePath(name + QString(".npy")).toStdString(),
                     Elements(*valueOf(weights, {}, weights.top.find(name))), {});
        user.trigger("model.classes");
        fill(user, "Kernel", session.folder.filePath("kernel.npy"));
        VERIFY_CONTAINS(user.labels(), "The last layer has a bias too");
        fill(user, "Bias", session.folder.filePath("kernel.npy"));
        VERIFY_CONTAINS(user.labels(), "The bias needs the shape [4], and has [2,4]");
        fill(user, "Bias", session.folder.filePath("bias.npy"));
        user.press("Return");
        QCOMPARE(numbersOf(user.workspace().focus.model(), "bias"), "[4] 0 1 2 3");
    }

    void aBatchOfFilesIsDecodedBeforeItIsScaled()
    {
        const Session session("x = Placeholder[shape=[?,8,6,3]]; y = Relu(x)");
        const Driver& user = session.user;
        user.trigger("model.prepare");
        static_cast<QComboBox&>(user.widget("Callers give")).setCurrentText("A batch of JPEG or PNG files");
        static_cast<QComboBox&>(user.widget("Values")).setCurrentIndex(1);
        user.settle();
        user.press("Return");
        QCOMPARE(user.history(), "insert x:0 'x / 255' --scope prepare; decode-images x:0");
        QCOMPARE(user.graph().dtype({user.graph().find("x"), 0}), tf::DT_STRING);
        QCOMPARE(user.workspace().analysis.shapes()->of({user.graph().find("y"), 0}), (Dims{unknownDim, 8, 6, 3}));
    }

    void stateBecomesAnInputAndAnOutput()
    {
        const Session session("x = Placeholder");
        openMeta(session, metaGraphBytes("x = Placeholder[shape=[2]]; sum = VarHandleOp[shared_name=sum, shape=[2]];"
                                         "old = ReadVariableOp(sum); new = AddV2(old, x);"
                                         "write = AssignVariableOp(sum, new); y = Identity(new, ^write)",
                                         signatureText("serving_default", "x:0", "y:0")));
        const Driver& user = session.user;
        user.trigger("model.state");
        VERIFY_CONTAINS(user.labels(), "Inputs: state_0 (float32 [2]), x");
        user.press("Return");
        QCOMPARE(outputsOf(user.workspace().focus.model()), "next_state_0 y");
        QCOMPARE(user.scene().faceOf(user.box("next_state_0#result")).title, "Output");
    }

    void aTrainingGraphBecomesOneForInference()
    {
        const Session session(trainingGraph);
        const Driver& user = session.user;
        user.trigger("model.inference");
        VERIFY_CONTAINS(user.rowsOf("Outputs"), "logits");
        VERIFY_CONTAINS(user.labels(), "Took is_training for a training flag");
        VERIFY_CONTAINS(user.labels(), "no checkpoint lies beside it");
        writeCheckpoint(session.folder.filePath("weights").toStdString(), {{"w", {4, 5}}});
        fill(user, "Checkpoint", session.folder.filePath("weights.index"));
        user.press("Return");
        const Model& model = user.workspace().focus.model();
        QCOMPARE(outputsOf(model), "logits");
        QCOMPARE(endsOf(model).inputs.size(), 1);
        QCOMPARE(numbersOf(model, "w"), "[2] 4 5");
        QCOMPARE(model.top.find("noise"), noOp);
    }

    void theOutputsOfAGraphDefAreEditedOnTheirCardsAndInThePanel()
    {
        const Session session("x = Placeholder; first = Relu(x); second = Tanh(x); third = Abs(x)");
        const Driver& user = session.user;
        QCOMPARE(user.scene().faceOf(user.box("x")).title, "Input");
        user.click("third#result");
        user.press("Del");
        QCOMPARE(outputsOf(user.workspace().focus.model()), "first second");
        user.press("Ctrl+8");
        auto& tree = static_cast<QTreeWidget&>(user.widget("Signatures"));
        QTest::mouseClick(tree.viewport(), Qt::LeftButton, {},
                          tree.visualItemRect(tree.findItems("second", Qt::MatchRecursive).at(0)).center());
        user.settle();
        QCOMPARE(user.selected(), "second#result");
        user.press("F2");
        user.type("scores");
        user.press("Return");
        QCOMPARE(outputsOf(user.workspace().focus.model()), "first scores");
    }

    void historyAndSearchSpeakOfKeysAndLayers()
    {
        const Session session("x = Placeholder");
        const Driver& user = session.user;
        writeLayeredModel(session.folder.filePath("export").toStdString());
        user.workspace().document.open(session.folder.filePath("export").toStdString());
        user.settle();
        user.press("Ctrl+F");
        user.type("dense");
        QVERIFY2(user.rowsOf("Search hits").startsWith("dense\tscope"), qPrintable(user.rowsOf("Search hits")));
        user.press("Return");
        QCOMPARE(user.workspace().focus.selection().group, "dense/");
        user.trigger("model.finish");
        user.press("Space Return");
        QCOMPARE(user.workspace().document.history().text(0),
                 "add-output y probabilities --as 'Softmax(x)' --scope finish");
    }

    void aModelWithoutASignatureOpensAtItsMethod()
    {
        const Session session("x = Placeholder");
        const Driver& user = session.user;
        writeLayeredModel(session.folder.filePath("export").toStdString());
        user.workspace().document.open(session.folder.filePath("export").toStdString());
        user.workspace().document.apply(
            Gesture::ofAll(std::vector<Words>{{"remove-signature", "serve"}, {"remove-signature", "serving_default"}}));
        user.settle();
        QCOMPARE(user.workspace().focus.function(), "layer");
        QCOMPARE(user.scene().faceOf(user.box("a")).title, "Input");
        user.trigger("model.method");
        user.press("Return");
        QCOMPARE(user.workspace().focus.function(), "");
        QVERIFY(user.graph().find("relu/Relu") != noOp);
    }
};

GRAFT_SUITE(ModelJobsTest)
#include "model_jobs_test.moc"
