#include "model/targets/target.h"

#include "model/base/text.h"
#include "model/targets/lite_rules.h"
#include "model/targets/opencv_rules.h"
#include "model/targets/tfjs_rules.h"

namespace graft {
namespace {
template <typename Rules>
std::unique_ptr<OwnRules> makeRules(TargetView& view)
{
    return std::make_unique<Rules>(view);
}
} // namespace

const std::vector<Target>& allTargets()
{
    static const std::vector<Target> targets = [] {
        std::vector<Target> all{{.key = "tflite",
                                 .name = "TensorFlow Lite",
                                 .format = "savedmodel",
                                 .convertedSuffix = "tflite",
                                 .loads = Target::Loads::Live,
                                 .keeps = Target::Keeps::Written,
                                 .isProbed = true,
                                 .foldsConstants = true,
                                 .ownRules = makeRules<LiteRules>},
                                {.key = "tfjs",
                                 .name = "TensorFlow.js",
                                 .format = "tfjs",
                                 .isProbed = true,
                                 .takesFusedOps = true,
                                 .lacksDefaults = true,
                                 .ownRules = makeRules<TfjsRules>},
                                {.key = "onnx", .name = "ONNX", .convertedSuffix = "onnx", .isLowered = true},
                                {.key = "opencv",
                                 .name = "OpenCV",
                                 .isProbed = true,
                                 .lacksDefaults = true,
                                 .compressions = {"uint8"},
                                 .ownRules = makeRules<OpenCvRules>}};
        for (const std::string_view version : {"1.14", "2.8", "2.13", "2.15", "2.18"})
            all.push_back({.key = cat("tensorflow-", version),
                           .name = cat("TensorFlow ", version),
                           .format = version.starts_with('1') ? "graphdef" : "savedmodel",
                           .loads = Target::Loads::Everything,
                           .keeps = version.starts_with('1') ? Target::Keeps::None : Target::Keeps::All,
                           .listsAttrs = true,
                           .compressions = version.starts_with('1') ? Words{"float16", "uint8"} : Words()});
        return all;
    }();
    return targets;
}

const Target& targetNamed(std::string_view key)
{
    const auto found = std::ranges::find(allTargets(), key, &Target::key);
    if (found == allTargets().end())
        throw UsageError(cat("there is no target named ", key, " (there are ", targetKeys(), ')'));
    return *found;
}

std::string targetKeys()
{
    return join(allTargets(), ", ", [](const Target& target) { return target.key; });
}
} // namespace graft
