#include "model/base/text.h"
#include "model/edit/recipe.h"
#include "model/platform/files.h"
#include "model/steps/step_table.h"
#include "tests/support/graphs.h"
#include "tests/support/suite.h"

#include <QStringEncoder>
#include <QTemporaryDir>

using namespace graft;
using namespace graft::test;

class RecipeTest : public QObject {
    Q_OBJECT
    std::string pathOf(const char* name) const { return m_folder.filePath(name).toStdString(); }

    std::vector<Step> stepsOf(const QByteArray& text) const
    {
        writeFile(pathOf("recipe.txt"), text.toStdString());
        return readRecipe(pathOf("recipe.txt"));
    }

    QTemporaryDir m_folder;
private Q_SLOTS:

    void readsAnyEditorsText_data()
    {
        QTest::addColumn<QByteArray>("text");
        const QByteArray plain = "const k 'a b'\nrename k c#1\n";
        QTest::newRow("plain") << plain;
        QTest::newRow("no last line end") << plain.trimmed();
        QTest::newRow("CRLF") << QByteArray(plain).replace("\n", "\r\n");
        QTest::newRow("CR") << QByteArray(plain).replace("\n", "\r");
        QTest::newRow("byte order mark") << "\xef\xbb\xbf" + plain;
        QTest::newRow("UTF-16") << QByteArray(
            QStringEncoder("UTF-16LE", QStringEncoder::Flag::WriteBom)(QString(plain)));
        QTest::newRow("tabs") << QByteArray("\tconst\tk\t\"a b\"\t\n\n  rename  k  c#1 \n");
        QTest::newRow("comments") << QByteArray("# it's first\nconst k a\\ b # why\n#\nrename k c#1\n");
        QTest::newRow("version") << "# graft recipe 1\n" + plain;
    }

    void readsAnyEditorsText()
    {
        QFETCH(const QByteArray, text);
        const std::vector<Step> steps = stepsOf(text);
        QCOMPARE(steps.size(), 2);
        QCOMPARE(steps[0].words, (Words{"const", "k", "a b"}));
        QCOMPARE(steps[1].words, (Words{"rename", "k", "c#1"}));
    }

    void refusesWhatItCannotRead()
    {
        VERIFY_CONTAINS(errorOf([&] { return stepsOf("# graft recipe 2\nconst k 1\n"); }), "version 2");
        VERIFY_CONTAINS(errorOf([&] { return stepsOf("\nconst k 'open\n"); }), "line 2");
        VERIFY_CONTAINS(errorOf([&] { return stepsOf(QByteArray("\x01\x02\x03")); }), "control characters");
    }

    void aFailingLineIsNamed()
    {
        const std::vector<Step> steps = stepsOf("const k 1\r\n\r\ndelete q\r\n");
        VERIFY_CONTAINS(errorOf([&] { return runSteps(allSteps(), modelFrom("x = Const"), steps); }),
                        "line 3: cannot delete q");
    }

    void aNoBreakSpaceIsPointedOut()
    {
        const std::vector<Step> steps = stepsOf("delete\u00a0x\n");
        VERIFY_CONTAINS(errorOf([&] { return runSteps(allSteps(), modelFrom("x = Const"), steps); }), "no-break space");
    }

    void anExportedRecipeOutlivesItsFiles()
    {
        const Model model = modelFrom("x = Const");
        writeFile(pathOf("other"), bytesOf(model).toStdString());
        const std::vector<StepOutcome> outcomes = runSteps(allSteps(), model, stepsOf("import other --scope other\n"));
        QVERIFY(QFile::remove(m_folder.filePath("other")));
        writeRecipe(allSteps(), pathOf("exported.txt"), {outcomes[0].step});
        QVERIFY(readFile(pathOf("exported.txt")).starts_with("# graft recipe 1\n"));
        QCOMPARE(namesOf(withOutcomes(model, runSteps(allSteps(), model, readRecipe(pathOf("exported.txt")))).top),
                 "x other/x");
    }
};
GRAFT_SUITE(RecipeTest)
#include "recipe_test.moc"
