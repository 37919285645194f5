#pragma once
#include "model/base/words.h"
#include "model/graph/model.h"
#include "model/pattern/rule.h"

namespace graft {
class OwnRules;
class TargetView;

/// A program that a model is to run in.
struct Target {
    /// What it reads of a model.
    enum class Loads : std::uint8_t {
        /// What the outputs need, and the whole of each function that this calls.
        Needed,
        /// The same, less what is dead in those functions.
        Live,
        Everything,
    };

    /// The variables that stay variables.
    enum class Keeps : std::uint8_t { None, Written, All };

    /// As `--for` and `adapt` take it.
    std::string key;
    /// For people.
    std::string name;
    /// The key of the format that it is given.
    std::string format = "graphdef";
    /// The suffix of the file that is shipped, if that is converted from the format.
    std::string convertedSuffix = {};
    Loads loads = Loads::Needed;
    Keeps keeps = Keeps::None;
    /// Whether its list holds the forms that were seen to be right in it. If not, it holds what it declares.
    bool isProbed = false;
    /// Whether Graft writes its file by lowering the graph. What fails in that is in the way, and what is not on its
    /// list is only cured where it can be, for those who hand the graph to another converter.
    bool isLowered = false;
    /// Whether it lacks an attr that is not on its list.
    bool listsAttrs = false;
    bool foldsConstants = false;
    bool takesFusedOps = false;
    /// Whether it needs some attrs written out even at their defaults.
    bool lacksDefaults = false;
    /// The ways of `compress` that keep its file small.
    Words compressions = {"float16", "uint8"};
    /// Null if its lists say all.
    std::unique_ptr<OwnRules> (*ownRules)(TargetView&) = nullptr;

    /// Whether it loads a SavedModel as it is, and passes over attrs that it does not know.
    [[nodiscard]] bool isTensorFlow2() const { return keeps == Keeps::All; }
};

[[nodiscard]] const std::vector<Target>& allTargets();
/// Throws a UsageError that lists them.
[[nodiscard]] const Target& targetNamed(std::string_view key);
/// "tflite, tfjs, …".
[[nodiscard]] std::string targetKeys();
} // namespace graft
