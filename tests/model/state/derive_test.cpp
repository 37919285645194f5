#include "model/base/text.h"
#include "model/check/check.h"
#include "model/formats/load.h"
#include "model/formats/save_plan.h"
#include "model/state/derive.h"
#include "model/state/loading_check.h"
#include "model/state/methods.h"
#include "model/state/model_state.h"
#include "tests/support/containers.h"
#include "tests/support/exported_models.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

using namespace graft;
using namespace graft::test;

class DeriveTest : public QObject {
    Q_OBJECT

    /// A SavedModel whose saver restores `w` and whose init op fills `table`, both of which its signature reads.
    Model withState() const
    {
        const std::string path = m_folder.filePath("model").toStdString();
        const std::string one = "tensor_shape { dim { size: 1 } }";
        Model model = metaModelFrom(
            "x = Placeholder; w = VarHandleOp[shared_name=w, shape=[2]]; read = ReadVariableOp(w);"
            "table = HashTableV2[shared_name=t]; k = Const; found = LookupTableFindV2(table, x, k); y = Mul(found, "
            "read);"
            "row = Const[value={tensor {dtype: DT_FLOAT " +
                one +
                "}}]; fill = LookupTableImportV2(table, row, row); init = NoOp(^fill); file = "
                "Placeholder[dtype=string];"
                "key = Const[dtype=string, value={tensor {dtype: DT_STRING " +
                one +
                " string_val: 'stored'}}];"
                "slice = Const[dtype=string, value={tensor {dtype: DT_STRING " +
                one +
                " string_val: ''}}];"
                "restored = RestoreV2[dtypes={list {type: DT_FLOAT}}](file, key, slice);"
                "assign = AssignVariableOp(w, restored); restore = NoOp(^assign)",
            signatureText("serving_default", "x:0", "y:0") +
                "saver_def { filename_tensor_name: 'file:0' restore_op_name: 'restore' }"
                "collection_def { key: 'saved_model_main_op' value { node_list { value: 'init' } } }");
        writeCheckpoint(path, {{"stored", {2, 3}}, {"unread", {4}}});
        model.values = StoredValues::open(path);
        saveModel(model, path, {&savedModelFormat()});
        return loadModel(path);
    }

    static Model saved(const Model& model, std::string_view steps)
    {
        return deriveForSaving(edited(model, steps), savedModelFormat().capabilities).model;
    }

    QTemporaryDir m_folder;

private Q_SLOTS:

    void onlyAChangedSignatureIsOutlined_data()
    {
        QTest::addColumn<bool>("isOutlined");
        QTest::newRow("rename w factor; rename x input") << false;

        QTest::newRow("add aside Neg --input c") << false;
        QTest::newRow("set-input mul 1 a --function layer") << false;
        QTest::newRow("add n Neg --input x; set-input c 0 n") << true;
        QTest::newRow("set-shape x [3]") << true;
        QTest::newRow("inline") << true;
    }

    void onlyAChangedSignatureIsOutlined()
    {
        QFETCH(const bool, isOutlined);
        const Model model = saved(modelWithObjects(), QTest::currentDataTag());
        const tf::SavedObjectGraph& objects = model.meta->object_graph_def();
        QVERIFY(isWellFormed(objects));
        for (const char* key : {"serving_default", "serve"}) {
            const std::string function = signatureFunction(objects, key);
            QCOMPARE(function != "wrapper", isOutlined);
            QVERIFY(model.library.find(function));
            QVERIFY(objects.nodes(objects.concrete_functions().at(function).bound_inputs(0)).has_variable());
        }
        // A later edit must still find the method.
        QCOMPARE(findMethodLinks(model).size(), 1);
    }

    void anEditOfOneTwinReachesTheOther()
    {
        const Model model = edited(modelWithObjects(), "add n Neg --input x; reroute x=n");
        QCOMPARE(model.meta->signature_def().at("serve").outputs().at("y").name(), "c:0");
        QCOMPARE(namesOf(model.top), "w x c n");
    }

    void signatureStepsLeaveTheTwinAlone()
    {
        const Model model = saved(modelWithObjects(), "remove-signature serving_default");
        QCOMPARE(signatureFunction(model.meta->object_graph_def(), "serving_default"), "");
        QCOMPARE(signatureFunction(model.meta->object_graph_def(), "serve"), "wrapper");
        const Model changed = edited(modelWithObjects(), "set-signature serve --input x=twin_x --output y=twin_x");
        QCOMPARE(changed.meta->signature_def().at("serving_default").outputs().at("y").name(), "c:0");
    }

    void aStepThatLeavesStateUnfilledIsRefused_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("remove-control restore assign") << "reads the variable w, which no saver restores";
        QTest::newRow("set-input assign 1 x") << "reads the variable w, which no saver restores";
        QTest::newRow("delete fill") << "reads the table table, which no saver restores and no init op fills";
        QTest::newRow("cut file") << "restoring the checkpoint needs file_input, which no loader feeds";
        QTest::newRow("set-attr w shape=[3]") << "the checkpoint holds float32 [2]";
        QTest::newRow("rename found Y") << "differ only in case";
    }

    void aStepThatLeavesStateUnfilledIsRefused()
    {
        QFETCH(const QString, cause);
        const Model model = withState();
        QCOMPARE(toQt(join(checkModel(model), "; ", [](const Problem& problem) { return problem.message; })), "");
        VERIFY_CONTAINS(refusalOf(model, QTest::currentDataTag()), cause);
    }

    void extractKeepsWhatFillsAndTrimsTheCheckpoint()
    {
        const Model model = saved(withState(), "rename w weight; extract --to y");
        QCOMPARE(join(model.values->keys(), " "), "stored");
        QCOMPARE(inputsOf(model.top, "init"), "^fill");
        const ResourceFlow flow(model);
        QCOMPARE(restoredNames(model, flow).at(flow.madeAt({model.top.find("weight"), 0}))[0].key, "stored");
    }

    void aCopyOfAVariableHasItsValue()
    {
        const Model model = saved(withState(), "duplicate w; set-input read 0 w_1");
        QCOMPARE(join(model.values->keys(), " "), "stored unread w_1/.ATTRIBUTES/VARIABLE_VALUE");
        QCOMPARE(restoredNames(model, ResourceFlow(model)).size(), 2);
    }

    void aGraphWithoutValuesDoesNotBecomeASavedModel()
    {
        const Model model = edited(modelFrom("w = VariableV2[shape=[]]; y = Neg(w)"), "set-signature s --output y=y");
        VERIFY_CONTAINS(textOf(planSave(model, QTemporaryDir().filePath("m").toStdString(), {&savedModelFormat()})
                                   .saving()
                                   .objections),
                        "signature s reads the variable w");
    }
};

GRAFT_SUITE(DeriveTest)
#include "derive_test.moc"
