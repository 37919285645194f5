#include "model/base/text.h"
#include "model/state/model_state.h"
#include "model/state/same_computation.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

class ResourceFlowTest : public QObject {
    Q_OBJECT

    static constexpr const char* resources =
        "x = Placeholder; p = Placeholder[dtype=bool]; v = VarHandleOp[shared_name=v, shape=[]];"
        "twin = VarHandleOp[shared_name=v, shape=[]]; old = VariableV2[shape=[]]; t = HashTableV2[shared_name=t];";

    static constexpr const char* counter = R"(library { function {
        signature { name: "count" is_stateful: true input_arg { name: "h" type: DT_RESOURCE } input_arg { name: "by" type: DT_FLOAT } }
        node_def { name: "add" op: "AssignAddVariableOp" input: "h" input: "by" attr { key: "dtype" value { type: DT_FLOAT } } }
    } })";

private Q_SLOTS:

    void anAccessIsFoundWhereverTheHandleGoes_data()
    {
        QTest::addColumn<QString>("statements");
        QTest::addColumn<QString>("accesses");
        QTest::newRow("a read") << "y = ReadVariableOp(v)" << "v reads";
        QTest::newRow("by another op of the same name") << "y = ReadVariableOp(twin)" << "v reads";
        QTest::newRow("an assignment") << "y = AssignVariableOp(v, x)" << "v writes fills";
        QTest::newRow("behind a Switch") << "s = Switch[T=resource](v, p); y = ReadVariableOp(s:1)" << "v reads";
        QTest::newRow("in a function") << "y = count(v, x)" << "v reads writes";
        QTest::newRow("a reference as a value") << "y = Neg(old)" << "old reads";
        QTest::newRow("a look-up") << "y = LookupTableFindV2(t, x, x)" << "t reads";
        QTest::newRow("an import") << "y = LookupTableImportV2(t, x, x)" << "t writes fills";
        QTest::newRow("only a wait") << "y = Neg(x, ^v)" << "";
    }

    void anAccessIsFoundWhereverTheHandleGoes()
    {
        QFETCH(const QString, statements);
        const Model model = modelFrom(resources + statements.toStdString(), counter);
        const ResourceFlow flow(model);
        const auto describe = [&](const Accesses::value_type& entry) {
            const auto& [id, access] = entry;
            return cat(flow.resources()[id].maker->name, access.reads ? " reads" : "", access.writes ? " writes" : "",
                       access.fills ? " fills" : "");
        };
        QTEST(toQt(join(flow.accessesOf(OpSet(std::vector{model.top.find("y")})), ", ", describe)), "accesses");
    }

    void aTableNeedsOnlyItsOwnInitialiser()
    {
        const Model model =
            modelFrom(cat(resources, "u = HashTableV2[shared_name=u]; c = Const; fill = LookupTableImportV2(t, c, c);"
                                     "other = LookupTableImportV2(u, c, c); y = LookupTableFindV2(t, x, x)"));
        const OpSet served(std::vector{model.top.find("t"), model.top.find("y")});
        QCOMPARE(namesOf(model.top, OpSet(ModelState(model).initialisersFor(served))), "fill");
    }

    void computationsAreTheSameOnlyOnTheSameResources()
    {
        const Model model = modelFrom(cat(resources, "w = VarHandleOp[shared_name=w, shape=[]]; a = ReadVariableOp(v);"
                                                     "b = ReadVariableOp(v); c = ReadVariableOp(w)"));
        const auto computing = [&](const char* name) {
            Computation computation{model, {}};
            computation.ends.outputs.push_back({{model.top.find(name), 0}, "y"});
            return computation;
        };
        QVERIFY(sameComputation(computing("a"), computing("b"), Depth::Functions));
        QVERIFY(!sameComputation(computing("a"), computing("c"), Depth::Functions));
    }
};

GRAFT_SUITE(ResourceFlowTest)
#include "resource_flow_test.moc"
