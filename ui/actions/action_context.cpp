#include "ui/actions/action_context.h"

#include "model/base/text.h"
#include "ui/document/descriptions.h"

namespace graft {
Job& ActionContext::spareJob()
{
    const auto idle = std::ranges::find_if_not(spareJobs, &Job::isBusy);
    return idle == spareJobs.end() ? spareJobs.emplace_back(workspace.jobs) : *idle;
}

void ActionContext::exportFile(const std::string& path, std::function<void(const Progress&)> write)
{
    const auto work = [path, write = std::move(write)](const Progress& progress) {
        write(progress);
        return path;
    };
    spareJob().run("Writing " + fileLabel(path), work,
                   [this](const std::string& written) { banner.post(Tone::Info, "Wrote " + toQt(written)); });
}
} // namespace graft
