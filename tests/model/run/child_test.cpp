#include "model/run/run.h"
#include "model/run/run_failure.h"
#include "tests/support/graphs.h"
#include "tests/support/scripted_python.h"
#include "tests/support/suite.h"

#include <QDir>
#include <QTest>

#include <thread>

using namespace graft;
using namespace graft::test;

namespace {
RunResult runNegation(Runners& runners, const TaskLimits& limits = {}, const Progress& progress = {})
{
    RunTask task(runners, limits, progress);
    return runModel(task, modelFrom("x = Placeholder[shape=[2]]; y = Neg(x)"), {});
}
} // namespace

class ChildTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void itStartsWhenAskedAndStaysWarm()
    {
        const ScriptedPython script;
        {
            Runners runners({script.program()});
            QCOMPARE(script.starts(), 0);
            QCOMPARE(figuresText(runNegation(runners).outputs.at(0).figures), "float32 [2]: -1 to 3, mean 1");
            std::ignore = runNegation(runners);
            QCOMPARE(script.starts(), 1);
            QCOMPARE(script.survivors(), 1);
        }
        QCOMPARE(script.survivors(), 0);
    }

    void aFailureCostsOnlyThatRun_data()
    {
        QTest::addColumn<QString>("onRun");
        QTest::addColumn<QString>("message");
        QTest::newRow("crashes") << "echo 'bad pointer' >&2; ulimit -c 0; kill -SEGV $$"
                                 << "crashed with signal 11: bad pointer";
        QTest::newRow("is killed") << "kill -KILL $$" << "memory ran out";
        QTest::newRow("ends as if all were well") << "exit 0" << "with status 0";
        QTest::newRow("ends, but its own child holds the line")
            << "sleep 600 & echo $! >> $home/processes; exit 3" << "status 3";
        QTest::newRow("ends in the middle of a line") << "printf '{\"figures\":'; exit 1" << "status 1";
        QTest::newRow("hangs") << "hang" << "2 seconds had passed";
        QTest::newRow("answers no JSON") << "echo Segmentation" << "cannot read";
        QTest::newRow("answers a list") << "echo '[1]'" << "cannot read";
        QTest::newRow("answers too little") << "echo '{\"figures\":[]}'" << "cannot read";
        QTest::newRow("answers with no dtype") << "echo '{\"figures\":[{\"dtype\":77,\"shape\":[]}]}'" << "cannot read";
        QTest::newRow("answers with an error")
            << "echo '{\"error\":\"no kernel [[{{node y}}]]\"}'" << "failed at y: no kernel";
    }

    void aFailureCostsOnlyThatRun()
    {
        const QFETCH(QString, onRun);
        const QFETCH(QString, message);
        const ScriptedPython script(onRun.toStdString());
        Runners runners({script.program()});
        const double seconds = onRun == "hang" ? 2 : 100;
        VERIFY_CONTAINS(errorOf([&] { std::ignore = runNegation(runners, {seconds}); }), message);
        script.setOnRun("answer_run");
        QCOMPARE(runNegation(runners).outputs.size(), 1);
        QTRY_COMPARE(script.survivors(), 1);
    }

    void aChildThatDiedWhileIdleIsReplaced()
    {
        const ScriptedPython script("answer_run; (sleep 1; kill $$) <&- >&- &");
        Runners runners({script.program()});
        {
            RunTask task(runners, {});
            task.ask("run", {{"fetches", 0}, {"graph", 0}});
        }
        QTRY_COMPARE(script.survivors(), 0);
        script.setOnRun("answer_run");
        QCOMPARE(runNegation(runners).outputs.size(), 1);
        QCOMPARE(script.starts(), 2);
    }

    void cancellingEndsItAndWhatItStarted()
    {
        const ScriptedPython script("hang");
        Runners runners({script.program()});
        std::stop_source stop;
        const std::jthread canceller([&](const std::stop_token& over) {
            while (script.survivors() < 2 && !over.stop_requested())
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
            stop.request_stop();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, std::ignore = runNegation(runners, {}, {stop.get_token()}));
        QTRY_COMPARE(script.survivors(), 0);
    }

    void aWrapperMayPrintFirst()
    {
        const ScriptedPython script("answer_run", "echo activating; sleep 0.1; echo done");
        Runners runners({script.program()});
        QCOMPARE(runNegation(runners).outputs.size(), 1);
    }

    void withoutTensorFlowItSaysHowToGetIt()
    {
        const ScriptedPython lacking(
            {}, "read -r; echo '{\"error\":\"No module named tensorflow\",\"missing\":true}'; exit");
        const ScriptedPython noPython({}, "echo 'SyntaxError' >&2; exit 1");
        for (const std::string& program : {lacking.program(), noPython.program(), std::string("/no/such/python")}) {
            Runners runners({program});
            QVERIFY_THROWS_EXCEPTION(MissingRuntime, std::ignore = runNegation(runners));
            VERIFY_CONTAINS(errorOf([&] { std::ignore = runNegation(runners); }), "pip install tensorflow");
        }
    }

    void itsFilesGoWithIt()
    {
        const ScriptedPython script("echo \"{\\\"folder\\\":\\\"$2\\\"}\"");
        QString folder;
        {
            Runners runners({script.program()});
            RunTask task(runners, {});
            folder = task.ask("run", {}).value("folder").toString();
            QCOMPARE(QFileInfo(folder).permissions() & (QFile::ReadOwner | QFile::ReadOther), QFile::ReadOwner);
        }
        QVERIFY(!QDir(folder).exists());
    }
};

GRAFT_SUITE(ChildTest)
#include "child_test.moc"
