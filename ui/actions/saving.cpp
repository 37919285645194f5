#include "ui/actions/saving.h"

#include "ui/dialogs/prompts.h"
#include "ui/document/document.h"
#include "ui/document/messages.h"

namespace graft {
void confirmSaving(QWidget* window, const Saving& saving, QStringList doubts, const std::function<void()>& write)
{
    doubts = windowTexts(saving.objections) + doubts + windowTexts(saving.warnings);
    if (doubts.empty())
        write();
    else
        askChoice(window, "Save " + fileLabel(saving.path) + '?', doubts.join("\n\n"), {{"&Save Anyway", write}},
                  saving.objections.empty() ? DefaultChoice::First : DefaultChoice::Cancel);
}
} // namespace graft
