#include "model/run/runtime.h"

#include "model/base/error.h"
#include "model/base/text.h"

#include <algorithm>
#include <array>

namespace graft {
namespace {
constexpr Runtime tensorFlow{
    .key = "tensorflow", .name = "TensorFlow", .installCommand = "python3 -m pip install tensorflow"};
constexpr std::array consumers{
    Runtime{.key = "tflite", .name = "TensorFlow Lite", .host = &tensorFlow, .suffix = ".tflite"},
    Runtime{.key = "onnx",
            .name = "ONNX Runtime",
            .installCommand = "python3 -m pip install onnxruntime onnx",
            .suffix = ".onnx"},
    Runtime{
        .key = "tfjs", .name = "TensorFlow.js", .runsInNode = true, .installCommand = "npm install @tensorflow/tfjs"},
    Runtime{.key = "opencv", .name = "OpenCV", .installCommand = "python3 -m pip install opencv-python"},
};
} // namespace

const Runtime& tensorFlowRuntime()
{
    return tensorFlow;
}

const Runtime& liteRuntime()
{
    return consumers[0];
}

const Runtime& onnxRuntime()
{
    return consumers[1];
}

const Runtime* runtimeOfFile(std::string_view path)
{
    const auto* found = std::ranges::find_if(
        consumers, [&](const Runtime& each) { return each.suffix && lowerCase(path).ends_with(each.suffix); });
    return found == consumers.end() ? nullptr : found;
}

const Runtime* findConsumer(std::string_view key)
{
    const auto* found = std::ranges::find(consumers, key, &Runtime::key);
    return found == consumers.end() ? nullptr : found;
}

const Runtime& consumerNamed(std::string_view key)
{
    if (const Runtime* found = findConsumer(key))
        return *found;
    throw UsageError(cat("there is no runtime named ", key, " (there are ",
                         join(consumers, ", ", [](const Runtime& each) { return each.key; }), ')'));
}
} // namespace graft
