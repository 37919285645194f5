#pragma once
#include "model/base/words.h"
#include "model/graph/model.h"
#include "model/pattern/rule.h"

namespace graft {
enum class TargetFamily : std::uint8_t { Lite, Tfjs, Onnx, OpenCv, TensorFlow };

/// A program that a model is to run in.
struct TargetInfo {
    /// As `--for` and `adapt` take it.
    std::string key;
    /// For people.
    std::string name;
    TargetFamily family = TargetFamily::TensorFlow;
    /// The key of the format that it is given. TensorFlow Lite's converter then makes its own file of that.
    std::string format = "graphdef";

    /// Whether it loads a SavedModel as it is, and passes over attrs that it does not know.
    [[nodiscard]] bool isTensorFlow2() const { return key.starts_with("tensorflow-2"); }
};

[[nodiscard]] const std::vector<TargetInfo>& allTargets();
/// Throws a UsageError that lists them.
[[nodiscard]] const TargetInfo& targetNamed(std::string_view key);
/// "tflite, tfjs, …".
[[nodiscard]] std::string targetKeys();

/// What `resources/targets` says of one target.
struct TargetFacts {
    /// For a TensorFlow: each of an op's attrs, with the values that it allows, or none if it allows all.
    using AttrValues = std::map<std::string, Words, std::less<>>;

    std::map<std::string, AttrValues, std::less<>> ops;
    /// Whatever matches one of these runs, whichever ops it has.
    std::vector<Pattern> wholes;
    /// The target's own come before the equivalents that all share. One without a reason only cures an op that is in
    /// the way for another.
    std::vector<Rule> rules;
    /// Types that can take the place of others.
    std::map<std::string, std::string, std::less<>> retypes;
    /// Attrs whose value changes no result.
    Words hints;
    /// Attrs that are in the way, each with the reason.
    std::map<std::string, std::string, std::less<>> refusedAttrs;
};

/// Read when they are first asked for.
[[nodiscard]] const TargetFacts& factsOf(const TargetInfo& target);
} // namespace graft
