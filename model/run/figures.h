#pragma once
#include "model/values/shape.h"

#include <cmath>

namespace graft {
/// What is told of a tensor that stays in the child.
struct Figures {
    DType dtype = tf::DT_INVALID;
    Dims dims;
    /// These three are of the finite elements, and NaN if there is none. Complex numbers count by their magnitudes.
    double min = NAN;
    double max = NAN;
    double mean = NAN;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    /// Equal for tensors that hold the same, however often they repeat one example. Only where it was asked for.
    std::optional<std::int64_t> digest = {};

    [[nodiscard]] bool isFinite() const { return nans == 0 && infinities == 0; }
};

/// With few digits, and a short exponent: `0.25`, `3e-7`.
[[nodiscard]] std::string briefNumber(double number, int digits = 3);
/// `-1.5 to 2`, `0.5`, `0 to 1, 3 NaN`, `all NaN`. Empty for strings, and for no elements.
[[nodiscard]] std::string rangeText(const Figures& figures);
/// `float32 [1,10]: 0 to 1, mean 0.1`.
[[nodiscard]] std::string figuresText(const Figures& figures);

struct Score {
    std::int64_t index = 0;
    double value = 0;
};

/// The five highest of a vector of more than five finite floats, which may have further sizes of 1. Otherwise none.
[[nodiscard]] std::vector<Score> topScores(const tf::TensorProto& value);
} // namespace graft
