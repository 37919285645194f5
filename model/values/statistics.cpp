#include "model/values/statistics.h"

#include <algorithm>
#include <cmath>

namespace graft {
namespace {
/// Calls `visit(numbers, times)` with runs of numbers, each of which stands for `times` elements.
template <typename Visit>
void forEachNumberRun(const Elements& elements, const Progress& progress, double shareFrom, double shareTo,
                      const Visit& visit)
{
    constexpr std::int64_t runLength = 1 << 15;
    const std::int64_t stored = elements.storedSize();
    std::vector<double> run;
    for (std::int64_t first = 0; first < stored; first += runLength) {
        progress.report(std::lerp(shareFrom, shareTo, static_cast<double>(first) / static_cast<double>(stored)));
        run.resize(std::min(runLength, stored - first));
        elements.readNumbers(first, run);
        visit(run, 1);
    }
    if (stored < elements.size())
        visit({elements.number(stored)}, elements.size() - stored);
}

Statistics scanRange(const Elements& elements, const Progress& progress, double shareTo)
{
    Statistics found{.count = elements.size()};
    double least = INFINITY;
    double most = -INFINITY;
    forEachNumberRun(elements, progress, 0, shareTo, [&](const std::vector<double>& run, std::int64_t times) {
        for (const double number : run) {
            if (!std::isfinite(number)) {
                (std::isnan(number) ? found.nans : found.infinities) += times;
                continue;
            }
            found.zeros += number == 0 ? times : 0;
            least = std::min(least, number);
            most = std::max(most, number);
        }
    });
    if (found.finite() > 0) {
        found.min = least;
        found.max = most;
    }
    return found;
}
} // namespace

Statistics rangeOf(const Elements& elements, const Progress& progress)
{
    return scanRange(elements, progress, 1);
}

Statistics statisticsOf(const Elements& elements, int bins, const Progress& progress)
{
    Statistics found = scanRange(elements, progress, 0.4);
    if (found.finite() == 0)
        return found;
    if (found.min == found.max) {
        found.mean = found.min;
        found.deviation = 0;
        found.histogram = {found.finite()};
        return found;
    }
    // Scaled to about 1 by a power of two, which is exact, no sum overflows and no square vanishes.
    const double scale = std::ldexp(1.0, -std::max(std::ilogb(std::max(-found.min, found.max)), -1000));
    const double low = found.min * scale;
    found.histogram.resize(std::max(bins, 1));
    const auto binsPerUnit = static_cast<double>(found.histogram.size()) / (found.max * scale - low);
    double seen = 0;
    double mean = 0;
    double squares = 0;
    forEachNumberRun(elements, progress, 0.4, 1, [&](const std::vector<double>& run, std::int64_t times) {
        double count = 0;
        double sum = 0;
        for (const double number : run) {
            if (!std::isfinite(number))
                continue;
            const auto bin = static_cast<std::size_t>((number * scale - low) * binsPerUnit);
            found.histogram[std::min(bin, found.histogram.size() - 1)] += times;
            sum += number * scale;
            ++count;
        }
        if (count == 0)
            return;
        const double runMean = sum / count;
        double runSquares = 0;
        for (const double number : run)
            runSquares += std::isfinite(number) ? (number * scale - runMean) * (number * scale - runMean) : 0;
        // Chan's rule joins the moments of two samples without cancellation.
        const double weight = count * static_cast<double>(times);
        const double shift = runMean - mean;
        squares += runSquares * static_cast<double>(times) + shift * shift * seen * weight / (seen + weight);
        seen += weight;
        mean += shift * (weight / seen);
    });
    found.mean = mean / scale;
    found.deviation = std::sqrt(squares / seen) / scale;
    return found;
}
} // namespace graft
