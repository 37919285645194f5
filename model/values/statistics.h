#pragma once
#include "model/base/progress.h"
#include "model/values/elements.h"

namespace graft {
/// Of the elements' numbers, so of magnitudes for complex numbers and of lengths for strings.
struct Statistics {
    std::int64_t count = 0;
    std::int64_t zeros = 0;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    /// These four are of the finite elements, and NaN if there is none. The deviation is the population's.
    double min = NAN;
    double max = NAN;
    double mean = NAN;
    double deviation = NAN;
    /// Counts in bins of equal width from min to max. One bin if they are equal, and none if nothing is finite.
    std::vector<std::int64_t> histogram;

    [[nodiscard]] std::int64_t finite() const { return count - nans - infinities; }
};

/// These take time in proportion to the stored elements, and constant memory.
[[nodiscard]] Statistics statisticsOf(const Elements& elements, int bins = 64, const Progress& progress = {});
/// Fills in only the four counts, min and max, in less than half the time.
[[nodiscard]] Statistics rangeOf(const Elements& elements, const Progress& progress = {});
} // namespace graft
