#pragma once
#include "model/base/syntax.h"
#include "model/edit/step.h"
#include "model/values/dtype.h"

namespace graft {
/// A running step's arguments, and its way to files.
class StepInput : public Arguments {
public:
    StepInput(Arguments arguments, Step& step) : Arguments(std::move(arguments)), m_step(&step) {}

    /// A path as written, made relative to the step's folder.
    [[nodiscard]] std::string path(const std::string& written) const;
    /// The file's bytes, captured in the step so that it can run again without the file. A SavedModel's
    /// folder stands for its graph file. Throws FileError.
    [[nodiscard]] const std::string& file(const std::string& written) const;
    /// A literal, or `@file.npy`. Throws if it is not of the dtype asked for.
    [[nodiscard]] tf::TensorProto value(const std::string& written, std::optional<DType> dtype) const;
    /// Empty if the option was not given.
    [[nodiscard]] std::optional<DType> dtype(std::string_view option) const;

private:
    Step* m_step;
};
} // namespace graft
