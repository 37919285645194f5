#include "ui/document/run_problem.h"

#include "model/run/python.h"
#include "ui/document/descriptions.h"

#include <QRegularExpression>

namespace graft {
RunProblem::RunProblem(const Error& error)
{
    // The window has buttons where the command line has flags.
    static const QRegularExpression adviceOnFlags(R"( \([^()]*--[a-z][^()]*\)$)");
    const QString cause = QString::fromUtf8(error.what()).remove(adviceOnFlags);
    message = asSentence(cause);
    if (const auto* failure = dynamic_cast<const RunFailure*>(&error)) {
        kind = failure->kind() == RunFailure::Kind::NotTrusted ? Kind::NotTrusted : Kind::Other;
        op = failure->op();
    } else if (dynamic_cast<const NoTensorFlow*>(&error)) {
        kind = Kind::NoTensorFlow;
        message = QString("No TensorFlow was found: %1.\n\nChoose a Python that has it, or install it with:\n%2")
                      .arg(cause, tensorFlowInstallCommand);
    }
}
} // namespace graft
