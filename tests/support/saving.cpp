#include "tests/support/saving.h"

#include "model/base/text.h"

namespace graft::test {
void saveModel(const Model& model, const std::string& path, FileFormat format, const Progress& progress)
{
    planSave(model, path, format, progress).write(Consent::None, progress);
}

QString textOf(const Diagnostics& diagnostics)
{
    return toQt(join(diagnostics, "\n", commandLineText));
}
} // namespace graft::test
