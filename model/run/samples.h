#pragma once

#include "model/run/feeds.h"

namespace graft {
/// The files of a folder of samples, sorted, without hidden ones. Throws a FileError if there is none.
[[nodiscard]] Words samplesIn(const std::string& folder);

/// What one sample gives, by input: an `.npz` file its arrays, and any other file the one input among `open` that needs
/// a value. An array may lack its batch axis. Throws an Error that does not name the file if it does not fit.
[[nodiscard]] std::vector<std::pair<Input, Given>> readSample(RunTask& task, const Program& program,
                                                              const std::vector<Input>& open, const std::string& path);

/// A sentence on the samples that did not fit, given as `name (cause)`. Throws a Refusal if no other did.
[[nodiscard]] std::string unfitSamplesNote(const Words& unfit, std::int64_t fitting);
} // namespace graft
