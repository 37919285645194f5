#pragma once
#include "model/run/compare.h"
#include "model/targets/target.h"

namespace graft {
class Format;

/// The format in which the target is given this model.
[[nodiscard]] const Format& formatForTarget(const Target& target, const Model& model);

struct ShipmentChoices {
    /// Computes in integers, calibrated on the samples.
    bool int8 = false;
    std::optional<int> opset = {};
};

/// What is known of the file that a target would get.
struct Shipment {
    std::int64_t bytes = 0;
    /// The file itself, if it is converted and so cannot be written again without Python.
    std::string converted = {};
    /// Of the file with the original. Nothing if no runtime that it needs is installed.
    std::optional<Comparison> comparison = {};
    /// The comparison in a sentence, and the runtime in which the file ran for it.
    std::string verdict = {};
    std::string runtime = {};
    /// Sentences on what was not tried, and why.
    Words notes = {};
};

/// Writes the adapted model to a private file, and runs and times that in the target itself if it is installed, or else
/// in TensorFlow. Throws the errors of a ModelPair.
[[nodiscard]] Shipment tryShipment(RunTask& task, const Model& opened, const Model& adapted, const Target& target,
                                   ShipmentChoices choices, CompareOptions options);
} // namespace graft
