#pragma once
#include "model/run/program.h"
#include "model/run/trial.h"

namespace graft {
// All of these throw an Error that does not name the input.

/// From a literal, `@x.npy`, `@picture`, or for a string input `@file`, which gives its bytes.
[[nodiscard]] tf::TensorProto valueFromText(const Input& input, const std::string& text);
/// An `.npy` file, a picture, or for a string input any file.
[[nodiscard]] tf::TensorProto valueFromFile(const Input& input, const std::string& path);

/// In the input's dtype, if no more than rounding is lost. The shape must fit.
[[nodiscard]] tf::TensorProto valueFittedTo(const Input& input, tf::TensorProto value);

/// The sizes that a random value has: an open one is `examples` in the first place, and 32 elsewhere.
[[nodiscard]] Dims randomShapeOf(const Input& input, int examples = 1);
/// Numbers as the trial has them, and short words.
[[nodiscard]] tf::TensorProto randomValue(const Input& input, const Draw& draw);

/// The same for a string that is decoded as a picture, or as sound: PNG or WAV files of noise.
[[nodiscard]] tf::TensorProto randomPictureFiles(const Input& input, const Draw& draw);
[[nodiscard]] tf::TensorProto randomSoundFiles(const Input& input, const Draw& draw);

/// A single bool, which usually chooses what the model does.
[[nodiscard]] inline bool isFlag(const Input& input)
{
    return input.dtype == tf::DT_BOOL && randomShapeOf(input).empty();
}
} // namespace graft
