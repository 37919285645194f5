#pragma once
#include "model/graph/model.h"

#include <QElapsedTimer>

namespace graft::bench {
/// Prints one line of the report.
void report(const std::string& measure, double value, const char* unit = "ms");
[[nodiscard]] double percentile(std::vector<double> values, double share);

template <typename Action>
[[nodiscard]] double millisecondsFor(const Action& action)
{
    QElapsedTimer timer;
    timer.start();
    action();
    return timer.nsecsElapsed() / 1e6;
}

template <typename Action>
[[nodiscard]] double medianMilliseconds(int runs, const Action& action)
{
    std::vector<double> times(runs);
    for (double& time : times)
        time = millisecondsFor(action);
    return percentile(times, 0.5);
}

/// An op in the middle of the main path that reads a tensor and is read.
[[nodiscard]] OpId middleOp(const Graph& graph);

/// Reading the file and parsing it with libprotobuf alone.
[[nodiscard]] double bareParseMilliseconds(const Model& model);
void measureFlatDot(const Graph& graph, int seconds);
void measureSteps(const Model& model);

/// Opens the window as the program does, prints a line once the picture is painted, and ends the process.
[[noreturn]] void showFirstPicture(const QString& path);
/// With `memoryOnly`: open, edit, undo and save, and nothing else.
void measureWindow(const QString& path, bool memoryOnly);
/// Running and verifying in the window, in the Python that GRAFT_PYTHON names.
void measureRunning(const QString& path);
} // namespace graft::bench
