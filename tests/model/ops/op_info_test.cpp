#include "model/graph/fused_ops.h"
#include "model/graph/op.h"
#include "model/ops/op_table.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QTest>

using namespace graft;

class OpInfoTest : public QObject {
    Q_OBJECT

    static void requireThatEachExists(std::string_view types)
    {
        QVERIFY(!types.empty());
        for (const std::string& listed : split(types, ' ')) {
            const QRegularExpression pattern = QRegularExpression::fromWildcard(toQt(listed), Qt::CaseSensitive);
            const auto fits = [&](const tf::OpDef& op) { return pattern.match(toQt(op.name())).hasMatch(); };
            QVERIFY2(listed.starts_with('_') || tfjsOnlyOps()->find(listed) ||
                         std::ranges::any_of(builtinOps().list().op(), fits),
                     listed.c_str());
        }
    }

private Q_SLOTS:

    void everyListedTypeExists()
    {
        for (int trait = 0; trait < static_cast<int>(Trait::Count); ++trait)
            requireThatEachExists(typesWith(static_cast<Trait>(trait)));
        for (int category = 0; category < static_cast<int>(Category::Other); ++category)
            requireThatEachExists(typesIn(static_cast<Category>(category)));
    }

    void aStarStandsForAnyLetters()
    {
        QVERIFY(infoOfType("ResourceApplyAdam").has(Trait::TrainsVariable));
        QVERIFY(infoOfType("ScalarSummary").has(Trait::Summary));
        QVERIFY(infoOfType("CacheDatasetV9").has(Trait::WritesFiles));
        QVERIFY(!infoOfType("SummaryWriter").has(Trait::Summary));
        QVERIFY(!infoOfType("IdentityN").has(Trait::Identity));
        QVERIFY(!infoOfType("ScatterNd").has(Trait::WritesVariable));
    }

    void aCategoryFollowsFromTraitsOrFromTheList()
    {
        QCOMPARE(infoOfType("DepthwiseConv2dNative").category, Category::Layer);
        QCOMPARE(infoOfType("Relu6").category, Category::Activation);
        QCOMPARE(infoOfType("RefSwitch").category, Category::ControlFlow);
        QCOMPARE(infoOfType("Conv_block").category, Category::Other);
    }

    void eachTypeHasOneEffect()
    {
        const std::map<Effect, std::string> types{
            {Effect::Pure, "Const NoOp Identity MatMul StatelessRandomUniform TensorListSetItem"},
            {Effect::Stateless, "Placeholder Switch RefIdentity EnsureShape"},
            {Effect::Reads, "VariableV2 VarHandleOp ReadVariableOp LookupTableFindV2 RandomUniform FIFOQueueV2"},
            {Effect::Checks, "Assert CheckNumerics Print"},
            {Effect::Writes, "Assign AssignVariableOp InplaceAdd QueueDequeueV2 IteratorGetNext PyFuncStateless "
                             "PartitionedCall RngReadAndSkip Unknown"}};
        for (const auto& [effect, names] : types)
            for (const std::string& name : split(names, ' '))
                QVERIFY2(makeOp("op", name).effect() == effect, name.c_str());
    }

    void anOpFollowsItsNewType()
    {
        Op op = makeOp("op", "Switch");
        op.setType("Identity");
        QVERIFY(isIdentity(op) && !isSwitch(op));
    }
};

GRAFT_SUITE(OpInfoTest)
#include "model/base/text.h"
#include "op_info_test.moc"
