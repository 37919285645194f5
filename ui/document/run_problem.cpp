#include "ui/document/run_problem.h"

#include "model/base/text.h"
#include "model/run/python.h"
#include "ui/document/document.h"
#include "ui/document/messages.h"

namespace graft {
RunProblem::RunProblem(const Error& error)
{
    message = windowText(error.diagnostic());
    if (const auto* failure = dynamic_cast<const RunFailure*>(&error)) {
        kind = failure->kind() == RunFailure::Kind::NotTrusted ? Kind::NotTrusted : Kind::Other;
        op = failure->op();
        untrusted = failure->untrusted;
        const auto nameOf = [](const auto& source) { return fileLabel(source->path).toStdString(); };
        if (!untrusted.empty())
            message += toQt(cat(" To allow that, trust ", join(untrusted, " and ", nameOf), '.'));
    } else if (dynamic_cast<const NoTensorFlow*>(&error)) {
        kind = Kind::NoTensorFlow;
        message = QString("No TensorFlow was found: %1.\n\nChoose a Python that has it, or install it with:\n%2")
                      .arg(toQt(error.diagnostic().cause), tensorFlowInstallCommand);
    }
}
} // namespace graft
