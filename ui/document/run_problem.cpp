#include "ui/document/run_problem.h"

#include "model/base/text.h"
#include "model/run/runners.h"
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
    } else if (const auto* missing = dynamic_cast<const MissingRuntime*>(&error)) {
        const Runtime& runtime = missing->runtime();
        kind = runtime.runsInNode ? Kind::Other : Kind::NeedsPython;
        message = toQt(cat("No ", runtime.name, " was found: ", error.diagnostic().cause, ".\n\n",
                           runtime.runsInNode ? "Install" : "Choose a Python that has it, or install", " it with:\n",
                           runtime.installCommand));
    }
}
} // namespace graft
