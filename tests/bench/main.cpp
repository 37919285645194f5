// Measures Graft on one model file. scripts/bench runs it, and README.md here has the targets.
#include "model/base/syntax.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/graph/roles.h"
#include "tests/bench/measures.h"

#include <QProcess>

#include <iomanip>
#include <iostream>

namespace graft::bench {
void report(const std::string& measure, double value, const char* unit)
{
    std::cout << "  " << std::left << std::setw(44) << measure << std::right << std::setw(9) << std::fixed
              << std::setprecision(1) << value << ' ' << unit << '\n'
              << std::flush;
}

double percentile(std::vector<double> values, double share)
{
    std::ranges::sort(values);
    return values[std::min<std::size_t>(values.size() - 1, share * values.size())];
}

OpId middleOp(const Graph& graph)
{
    const std::vector<Role> roles = rolesOf(graph);
    std::vector<OpId> ops = graph.nodes();
    std::erase_if(ops, [&](OpId op) {
        return roles[op] != Role::Main || graph.op(op).dataInputs().empty() || graph.consumers(op, false).empty() ||
               graph.op(op).is({"Identity", "ReadVariableOp"});
    });
    return ops.empty() ? graph.ops().at(0) : ops[ops.size() / 2];
}

namespace {
void measureStart(const QString& path, double bareParse)
{
    std::vector<double> times(5);
    for (double& time : times) {
        QProcess process;
        time = millisecondsFor([&] {
            process.start("/proc/self/exe", {"--child", path});
            if (!process.waitForReadyRead(120'000))
                throw std::runtime_error("no picture came");
        });
        process.waitForFinished();
    }
    report("process start to first picture", percentile(times, 0.5));
    report("  its target: 2 x bare parse + 90", 2 * bareParse + 90);
}

void run(const Words& words)
{
    const Arguments arguments =
        parseArguments({"graft-bench",
                        "",
                        "",
                        {{"FILE", Arity::One, "A model."},
                         {"--start", Arity::Flag, "Only the time to the first picture."},
                         {"--memory", Arity::Flag, "Only the peak memory through open, edit, undo and save."},
                         {"--run", Arity::Flag, "Only running and verifying, which needs TensorFlow."},
                         {"--dot-seconds", Arity::Optional, "The time-out for flat dot.", "N"},
                         {"--child", Arity::Flag, "Used by the benchmark itself."}}},
                       words);
    const QString path = toQt(arguments.one("FILE"));
    if (arguments.has("--child"))
        showFirstPicture(path);
    std::cout << arguments.one("FILE") << '\n';
    if (arguments.has("--run")) {
        measureRunning(path);
        return;
    }
    if (!arguments.has("--start"))
        measureWindow(path, arguments.has("--memory"));
    if (arguments.has("--memory"))
        return;
    const Model model = loadModel(arguments.one("FILE"));
    const double bareParse = bareParseMilliseconds(model);
    report("bare parse", bareParse);
    measureStart(path, bareParse);
    if (arguments.has("--start"))
        return;
    measureSteps(model);
    measureFlatDot(model.top, parseNumber<int>(arguments.one("--dot-seconds")).value_or(25));
}
} // namespace
} // namespace graft::bench

int main(int argc, char** argv)
try {
    graft::bench::run({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& error) {
    std::cerr << "graft-bench: " << error.what() << '\n';
    return 2;
}
