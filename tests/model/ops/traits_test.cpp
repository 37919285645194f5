#include "model/graph/fused_ops.h"
#include "model/ops/op_table.h"
#include "model/ops/traits.h"
#include "tests/support/suite.h"

#include <QRegularExpression>
#include <QTest>

using namespace graft;

class TraitsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void everyListedTypeExists()
    {
        const auto& ops = builtinOps().list().op();
        for (int number = 0; number < static_cast<int>(Trait::Count); ++number) {
            const std::vector<std::string_view>& types = typesWith(static_cast<Trait>(number));
            QVERIFY(!types.empty());
            for (const std::string_view listed : types) {
                const QRegularExpression pattern =
                    QRegularExpression::fromWildcard(QString::fromUtf8(listed), Qt::CaseSensitive);
                const auto fits = [&](const tf::OpDef& op) {
                    return pattern.match(QString::fromStdString(op.name())).hasMatch();
                };
                QVERIFY2(listed.starts_with('_') || tfjsOnlyOps()->find(listed) || std::ranges::any_of(ops, fits),
                         std::string(listed).c_str());
            }
        }
    }

    void everyListedTypeHasItsTrait()
    {
        for (int number = 0; number < static_cast<int>(Trait::Count); ++number)
            for (const std::string_view listed : typesWith(static_cast<Trait>(number)))
                for (const char* letters : {"", "x", "V2"})
                    QVERIFY2(hasTrait(QString::fromUtf8(listed).replace('*', letters).toStdString(),
                                      static_cast<Trait>(number)),
                             std::string(listed).c_str());
    }

    void aStarStandsForAnyLetters()
    {
        QVERIFY(hasTrait("ResourceApplyAdam", Trait::TrainsVariable));
        QVERIFY(hasTrait("ScalarSummary", Trait::Summary));
        QVERIFY(!hasTrait("SummaryWriter", Trait::Summary));
        QVERIFY(!hasTrait("IdentityN", Trait::Identity));
        QVERIFY(!hasTrait("ScatterNd", Trait::WritesVariable));
    }
};

GRAFT_SUITE(TraitsTest)
#include "traits_test.moc"
