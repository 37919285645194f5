#pragma once
#include "model/base/error.h"

#include <random>
#include <string>
#include <vector>

namespace graft::fuzz {
using Random = std::minstd_rand;
using Inputs = std::vector<std::string>;

struct Target {
    std::string_view name;
    /// May throw an Error, which is how bad input should end. Anything else is a find.
    void (*run)(const std::string& input);
    Inputs (*seeds)();
    /// Changes an input in a way that keeps its form. Null leaves all changes to libFuzzer, which works on bytes.
    std::string (*mutate)(const std::string& input, Random& random) = nullptr;
};

[[nodiscard]] Target modelsTarget();
[[nodiscard]] Target stepsTarget();
[[nodiscard]] Target tensorsTarget();
[[nodiscard]] Target kernelsTarget();
[[nodiscard]] Target patternsTarget();
[[nodiscard]] Target npyTarget();
[[nodiscard]] Target eventsTarget();
[[nodiscard]] Target checkpointsTarget();
[[nodiscard]] Target archivesTarget();
[[nodiscard]] Target tfjsTarget();
[[nodiscard]] Target onnxTarget();
[[nodiscard]] Target adaptingTarget();

/// Whether the action ends without an Error.
template <typename Action>
bool succeeds(const Action& action)
{
    try {
        static_cast<void>(action());
    } catch (const Error&) {
        return false;
    }
    return true;
}

/// Makes a find of a broken promise.
inline void expect(bool holds, const char* promise)
{
    if (!holds)
        throw std::logic_error(promise);
}

template <typename Items>
[[nodiscard]] const auto& pick(const Items& items, Random& random)
{
    return items[random() % std::size(items)];
}

/// One of libFuzzer's own changes.
[[nodiscard]] std::string mutatedBytes(std::string bytes);

/// In a folder that goes when the fuzzer ends.
[[nodiscard]] std::string scratchPath(const std::string& name);
/// Unlike writeFile, it does not wait for the disk.
void writeQuickly(const std::string& path, std::string_view bytes);

/// An input of several parts has this between them.
constexpr std::string_view partSeparator = "|||";
[[nodiscard]] Inputs partsOf(const std::string& input);
} // namespace graft::fuzz
