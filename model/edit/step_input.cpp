#include "model/edit/step_input.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/platform/files.h"
#include "model/values/npy.h"
#include "model/values/tensor_text.h"

#include <filesystem>

namespace graft {
std::string StepInput::path(const std::string& written) const
{
    return (std::filesystem::path(m_step->folder) / written).string();
}

const std::string& StepInput::file(const std::string& written) const
{
    if (!m_step->files.contains(written))
        m_step->files.emplace(written, std::make_shared<const std::string>(readFile(graphFileAt(path(written)))));
    return *m_step->files[written];
}

tf::TensorProto StepInput::value(const std::string& written, std::optional<DType> dtype) const
{
    if (!written.starts_with('@'))
        return parseTensor(written, dtype);
    const std::string name = written.substr(1);
    const std::string& bytes = file(name);
    tf::TensorProto tensor;
    try {
        tensor = parseNpy(bytes);
    } catch (const Error& error) {
        throw FileError(cat("cannot read ", path(name), ": ", error.what()));
    }
    if (dtype && baseType(*dtype) != tensor.dtype())
        throw Refusal(cat(name, " holds ", dtypeName(tensor.dtype()), ", not ", dtypeName(*dtype),
                          " (convert it with NumPy's astype)"));
    return tensor;
}

std::optional<DType> StepInput::dtype(std::string_view option) const
{
    return has(option) ? std::optional(parseDType(one(option))) : std::nullopt;
}
} // namespace graft
