#include "layout/scene/spatial_index.h"
#include "tests/support/suite.h"

#include <random>

using namespace graft;

class SpatialIndexTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void findsWhatAScanFindsAndSurveysWithinItsBudget()
    {
        std::mt19937 random(1);
        const auto anyRect = [&](int most) {
            return QRectF(random() % 1000, random() % 1000, random() % most, random() % most);
        };
        for (const int count : {0, 1, 2, 3, 64, 777}) {
            std::vector<SpatialIndex::Entry> entries(count);
            for (int id = 0; id < count; ++id)
                entries[id] = {anyRect(60), id};
            const SpatialIndex index(entries);
            for (int round = 0; round < 50; ++round) {
                const QRectF area = anyRect(700);
                std::vector<int> expected;
                for (const SpatialIndex::Entry& entry : entries)
                    if (entry.rect.adjusted(-0.1, -0.1, 0.1, 0.1).intersects(area.adjusted(-0.1, -0.1, 0.1, 0.1)))
                        expected.push_back(entry.id);
                QCOMPARE(index.find(area), expected);

                const std::vector<SpatialIndex::Cluster> clusters = index.survey(area, 20);
                QVERIFY(clusters.size() <= 20);
                for (const SpatialIndex::Cluster& cluster : clusters)
                    for (const SpatialIndex::Entry& entry : index.entries().subspan(cluster.first, cluster.count))
                        std::erase(expected, entry.id);
                QVERIFY(expected.empty());
            }
        }
    }
};

GRAFT_SUITE(SpatialIndexTest)
#include "spatial_index_test.moc"
