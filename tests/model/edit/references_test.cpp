#include "model/base/text.h"
#include "model/check/check.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class ReferencesTest : public QObject {
    Q_OBJECT
    template <typename Message>
    static std::string serialisedCollection(const std::string& key, const std::string& text)
    {
        Message item;
        if (parseText(text, item))
            throw std::invalid_argument(text);
        tf::MetaGraphDef meta;
        (*meta.mutable_collection_def())[key].mutable_bytes_list()->add_value(printBinary(item));
        return printText(meta);
    }

    static QString metaText(const Model& model) { return toQt(printText(*model.meta)).simplified(); }

    static QString warningsOf(const Model& model, const std::string& step)
    {
        return textOf(outcomesOf(model, step)[0].report.warnings);
    }

    static QString errorsOf(const Model& model)
    {
        Problems problems = checkModel(model);
        std::erase_if(problems, [](const Problem& problem) { return problem.severity != Severity::Error; });
        return toQt(join(problems, "\n", [](const Problem& problem) { return problem.message; }));
    }

private Q_SLOTS:

    void everyPlaceFollowsARenameAndIsChecked_data()
    {
        QTest::addColumn<QString>("meta");
        const auto row = [](const char* name, const std::string& meta) { QTest::newRow(name) << toQt(meta); };
        const auto output = [](const std::string& info) {
            return "signature_def { key: 's' value { outputs { key: 'y' value { " + info + " } } } }";
        };
        row("signature", signatureText("s", "x:0", "old"));
        row("sparse", output("coo_sparse { values_tensor_name: 'x:0' indices_tensor_name: 'old:0' }"));
        row("composite", output("composite_tensor { components { name: 'old:0' } }"));
        row("saver", "saver_def { filename_tensor_name: 'x:0' restore_op_name: 'old' }");
        row("asset", "asset_file_def { tensor_info { name: 'old:0' } }");
        row("packed asset", "collection_def { key: 'saved_model_assets' value { any_list { value { "
                            "[type.googleapis.com/tensorflow.AssetFileDef] { tensor_info { name: 'old:0' } } } } } }");
        row("node list", "collection_def { key: 'any' value { node_list { value: 'x' value: 'old:0' } } }");
        row("variable",
            serialisedCollection<tf::VariableDef>("variables", "variable_name: 'x:0' initializer_name: 'old'"));
        row("queue",
            serialisedCollection<tf::QueueRunnerDef>("queue_runners", "queue_name: 'x' enqueue_op_name: 'old'"));
        row("savers", serialisedCollection<tf::SaverDef>("savers", "restore_op_name: 'old'"));
        row("cond", serialisedCollection<tf::CondContextDef>(
                        "cond_context", "values_def { values: 'x:0' external_values { key: 'x:0' value: 'old:0' } }"));
        row("nested", serialisedCollection<tf::WhileContextDef>(
                          "while_context", "nested_contexts { cond_ctxt { pivot_name: 'old:0' } }"));
        row("object graph", "object_graph_def { nodes { constant { operation: 'old' } } }");
    }

    void everyPlaceFollowsARenameAndIsChecked()
    {
        QFETCH(const QString, meta);
        const Model model = metaModelFrom("x = Const; old = Const", meta.toStdString());
        QCOMPARE(errorsOf(model), "");
        QCOMPARE(metaText(edited(model, "rename old new")), metaText(model).replace("old", "new"));

        const Model without = edited(model, "extract --to x");
        QVERIFY(!metaText(without).contains("old"));
        QCOMPARE(errorsOf(without), "");
        VERIFY_CONTAINS(errorsOf(metaModelFrom("x = Const", meta.toStdString())), "names old");
    }

    void bytesUnderAnUnknownKeyStayOpaque()
    {
        const Model model =
            metaModelFrom("old = Const", serialisedCollection<tf::VariableDef>("mine", "variable_name: 'old:0'"));
        QCOMPARE(edited(model, "rename old new").meta, model.meta);
    }

    void saysWhatItDropped()
    {
        const Model model = metaModelFrom("x = Placeholder; y = Neg(x); z = Neg(y)",
                                          signatureText("s", "x:0", "z:0") + signatureText("t", "x:0", "y:0") +
                                              "saver_def { restore_op_name: 'z' }"
                                              "collection_def { key: 'c' value { node_list { value: ['y', 'z'] } } }");
        VERIFY_CONTAINS(warningsOf(model, "extract --to y"), "signature s, 1 item of collection c");
    }

    void inlinedCallIsStillTheRestoreOp()
    {
        const Model model = metaModelFrom("file = Const; restore = f(file)", "saver_def { restore_op_name: 'restore' }",
                                          libraryText({functionText("f(a) -> (b = a)", "")}));
        QCOMPARE(edited(model, "inline").meta, model.meta);
    }

    void signatureTakesANewPlaceholderAsInput()
    {
        const Model model =
            metaModelFrom("x = Placeholder; y = Neg(x); z = Add(x, y)", signatureText("s", "x:0", "z:0"));
        const Model cut = edited(model, "cut y --name fed");
        QCOMPARE(cut.meta->signature_def().at("s").inputs().at("fed").name(), "fed:0");
        VERIFY_CONTAINS(warningsOf(model, "cut y --name fed"), "signature s now needs fed");
    }

    void referenceFollowsTheOutputThatAStopReplaces()
    {
        const Model model = metaModelFrom("x = Placeholder; s = Unpack[num=2](x); z = Neg(s:1)",
                                          "collection_def { key: 'first' value { node_list { value: 's:0' } } }"
                                          "collection_def { key: 'second' value { node_list { value: 's:1' } } }");
        QCOMPARE(metaText(edited(model, "extract --to z --stop s:1")),
                 R"(collection_def { key: "second" value { node_list { value: "s:0" } } })");
    }

    void signatureMustBeAbleToRun()
    {
        const Model model = modelFrom("x = Placeholder[shape=[?,3]]; k = Placeholder; y = Mul(x, k)");
        VERIFY_CONTAINS(refusalOf(model, "set-signature s --input a=x --output b=y"), "the outputs also need k");
        VERIFY_CONTAINS(refusalOf(model, "remove-signature s"), "there is no signature s");
        VERIFY_CONTAINS(metaText(edited(model, "set-signature s --input a=x --input k=k --output b=y")),
                        R"(name: "x:0" dtype: DT_FLOAT tensor_shape { dim { size: -1 } dim { size: 3 } })");
    }

    void aSignatureWithAnEmptyKeyIsNotTakenForNone()
    {
        const Model model = metaModelFrom("x = Placeholder; y = Neg(x)",
                                          "signature_def { value { outputs { key: 'y' value { name: 'y:0' } } } }");
        VERIFY_CONTAINS(refusalOf(model, "freeze"), "the signature's key is empty");
        QCOMPARE(namesOf(edited(model, "freeze --to y").top), "x y");
    }

    void aDanglingNameIsNoOutput()
    {
        const Model model = modelFrom("y = Neg[T=float32](lost)");
        for (const char* step : {"extract --to lost", "simplify --to lost", "freeze --to lost", "set-outputs lost"})
            VERIFY_CONTAINS(refusalOf(model, step), "there is no op named lost");
    }

    void staleShapesGoAcrossCalls()
    {
        const std::string recorded = "[_output_shapes={list {shape {dim {size: 2}}}}]";
        const Model model =
            modelFrom("x = Placeholder[shape=[2]]; c = f(x); y = Neg" + recorded + "(c)",
                      libraryText({functionText("f(a) -> (b = n:y:0)", "k = Const; n = Neg" + recorded + "(a)")}));
        QVERIFY(!opNamed(edited(model, "set-shape x [?]").graph("f"), "n").attrs.contains("_output_shapes"));
        QVERIFY(!opNamed(edited(model, "set-input n 0 k --function f").top, "y").attrs.contains("_output_shapes"));
        QVERIFY(edited(model, "add m Neg --input x; set-input c 0 m").library == model.library);
    }
};
GRAFT_SUITE(ReferencesTest)
#include "references_test.moc"
