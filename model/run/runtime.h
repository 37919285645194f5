#pragma once

#include <span>
#include <string>
#include <string_view>

namespace graft {
/// A program that runs models, as the user has it installed.
struct Runtime {
    /// As `--in` takes it. For a consumer, that is its target's key.
    const char* key;
    const char* name;
    /// The one in whose child process it runs, if that is not its own.
    const Runtime* host = nullptr;
    /// If not, it runs in a Python.
    bool runsInNode = false;
    /// One shell command that installs it.
    const char* installCommand = "";
    /// Of its own kind of file, which Graft converts to and runs, but does not open.
    const char* suffix = nullptr;
};

[[nodiscard]] const Runtime& tensorFlowRuntime();
[[nodiscard]] const Runtime& liteRuntime();
[[nodiscard]] const Runtime& onnxRuntime();
/// The one whose suffix the name has, or null.
[[nodiscard]] const Runtime* runtimeOfFile(std::string_view path);
/// The consumer of that key, or null if Graft cannot run one.
[[nodiscard]] const Runtime* findConsumer(std::string_view key);
/// Throws a UsageError that lists them.
[[nodiscard]] const Runtime& consumerNamed(std::string_view key);
} // namespace graft
