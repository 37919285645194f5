#pragma once
#include "app/commands/command.h"
#include "model/run/compare.h"

// What the commands that start TensorFlow share.

namespace graft {
/// The command's own parameters, then those that choose a Python and limit it.
[[nodiscard]] std::vector<Parameter> withPython(std::vector<Parameter> own);
/// The same, with those that give feeds in between.
[[nodiscard]] std::vector<Parameter> withFeeds(std::vector<Parameter> own);
[[nodiscard]] Parameter toleranceParameter();
[[nodiscard]] Parameter runtimeParameter();

/// Where the file of that parameter runs. It has a file only for a `.tflite` one, which is no model to open.
[[nodiscard]] Host hostOf(const Arguments& arguments, const std::string& parameter);

/// These throw UsageError.
[[nodiscard]] PythonOptions pythonOptions(const Arguments& arguments);
[[nodiscard]] TaskLimits taskLimits(const Arguments& arguments);
[[nodiscard]] FeedOptions feedOptions(const Arguments& arguments);
[[nodiscard]] CompareOptions compareOptions(const Arguments& arguments);

void printNotes(const Words& notes, Console console);
/// `{"op", "function"}`, or null.
[[nodiscard]] QJsonValue opJson(const Model& model, const std::optional<OpInModel>& op);
/// `relu in __inference_call_12`.
[[nodiscard]] std::string opText(const Model& model, const OpInModel& op);
} // namespace graft
