#include "layout/engine/lay_out.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/check.h"
#include "model/graph/colocation.h"
#include "model/platform/two_cores.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

using namespace graft;
using namespace graft::test;

namespace {
constexpr int blockCount = manyOps / 4 + 10;

/// Large enough for every pass to use its second thread. Each block has four ops.
std::string manyBlocks()
{
    std::string statements = "net/b0/y = Placeholder";
    for (int index = 1; index <= blockCount; ++index) {
        const std::string at = cat("net/b", index, '/');
        statements +=
            cat("; ", at, "x = Neg(net/b", index - 1, "/y); ", at, "l = Neg(", at, "x); ", at,
                "r = Relu[_class={list {s: 'loc:@", at, "x'}}](", at, "x); ", at, "y = Add(", at, "l, ", at, "r)");
    }
    return statements;
}
} // namespace

class TwoCoresTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void eachIndexIsServedOnce()
    {
        for (const bool isLarge : {false, true}) {
            std::vector<int> calls(1000);
            shareOut(calls.size(), isLarge, [&](std::size_t index) { ++calls[index]; });
            QCOMPARE(calls, std::vector(calls.size(), 1));
        }
    }

    void whatSideWorkThrowsReachesTheCaller()
    {
        for (const bool isLarge : {false, true})
            QCOMPARE(errorOf([&] { beside(isLarge, [] { throw Error("no"); }).get(); }), "no");
    }

    void aLargeRenameAndItsUndoKeepTheIndexes()
    {
        Model model = modelFrom(manyBlocks());
        const Patch patch = outcomesOf(model, "rename net/ body/")[0].patch;
        for (const auto& [direction, scope] : {std::pair(Direction::Forward, "body"), {Direction::Backward, "net"}}) {
            applyPatch(model, patch, direction);
            const std::string anchor = cat(scope, "/b7/x");
            const OpId colocated = model.top.find(cat(scope, "/b7/r"));
            QVERIFY(model.top.isConsistent());
            QCOMPARE(colocatedWith(model.top.op(colocated)), Words{anchor});
            QCOMPARE(model.top.opsColocatedWith({&anchor, 1}), std::vector{colocated});
        }
    }

    void aLargeCopyKeepsTheIndexes()
    {
        const Graph graph = edited(modelFrom(manyBlocks()), "duplicate net/ --scope copy").top;
        const std::string anchor = "copy/net/b7/x";
        QVERIFY(graph.isConsistent());
        QCOMPARE(graph.opsColocatedWith({&anchor, 1}), std::vector{graph.find("copy/net/b7/r")});
    }

    void theProblemsOfALargeGraphComeInFileOrder()
    {
        const Model model = modelFrom(cat("first = Neg(gone); ", manyBlocks(), "; last = Neg(gone)"));
        QCOMPARE(join(checkModel(model), " ", [&](const Problem& problem) { return model.top.op(problem.op).name; }),
                 "first last");
    }

    void aLargePictureIsTheSameEachTime()
    {
        const Model model = modelFrom(manyBlocks());
        TextMetrics metrics;
        metrics.subtitle.advances.fill(9);
        Placer placer;
        std::shared_ptr<const Routes> routes;
        const auto picture = [&] {
            return layOut(std::make_shared<Hierarchy>(model.top, ViewOptions()), {true}, metrics, placer, {}, &routes);
        };
        const Scene first = picture();
        QCOMPARE(first.faceIndex.entries().size(), 4 * blockCount + 1);
        QCOMPARE(first.curves.size(), 5 * blockCount);
        QCOMPARE(picture().points, first.points);
    }
};

GRAFT_SUITE(TwoCoresTest)
#include "two_cores_test.moc"
