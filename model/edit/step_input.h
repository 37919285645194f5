#pragma once
#include "model/base/progress.h"
#include "model/base/syntax.h"
#include "model/edit/step.h"
#include "model/values/dtype.h"

namespace graft {
struct Model;
class StoredValues;

/// Starts the name of an entry of Step::files that is no file, but a digest of a checkpoint too large to capture.
constexpr std::string_view checkpointDigestMark = "digest of the checkpoint ";

/// A running step's arguments, and its way to files.
class StepInput : public Arguments {
public:
    StepInput(Arguments arguments, Step& step) : Arguments(std::move(arguments)), m_step(&step) {}

    /// A path as written, made relative to the step's folder.
    [[nodiscard]] std::string path(const std::string& written) const;
    /// The file's bytes, captured in the step so that it can run again without the file. A SavedModel's
    /// folder stands for its graph file. Throws FileError.
    [[nodiscard]] const std::string& file(const std::string& written) const;
    /// The model there with its values and files, captured like a file: as a tar archive if it has any. Of a model
    /// over 2 GiB only a digest is kept, by which a replay refuses other values. Throws an Error.
    [[nodiscard]] Model model(const std::string& written, const Progress& progress = {}) const;
    /// Like path(), for a checkpoint. Throws an Error if there is none, or if its values are not those of the step's
    /// first run.
    [[nodiscard]] std::string checkpointPath(const std::string& written) const;
    /// A literal, or `@file.npy`. Throws if it is not of the dtype asked for.
    [[nodiscard]] tf::TensorProto value(const std::string& written, std::optional<DType> dtype) const;
    /// The lines of a UTF-8 text file, as a list of strings. Empty lines at its end do not count.
    [[nodiscard]] tf::TensorProto lines(const std::string& written) const;

    /// Empty if the option was not given.
    [[nodiscard]] std::optional<DType> dtype(std::string_view option) const;

private:
    void requireSameValues(const std::string& written, const StoredValues& values) const;

    Step* m_step;
};
} // namespace graft
