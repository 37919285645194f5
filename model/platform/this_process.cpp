#include "model/platform/this_process.h"

#include <sys/resource.h>

#include <filesystem>

namespace graft {
namespace {
std::filesystem::path programFolder()
{
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}
} // namespace

std::string pythonOfOwnEnvironment()
{
    std::error_code ignored;
    const std::filesystem::path python = programFolder() / "python3";
    return exists(programFolder() / "../conda-meta", ignored) && exists(python, ignored) ? python : "";
}

std::string findHelper(std::string_view name)
{
    std::error_code ignored;
    const std::filesystem::path folder = programFolder();
    return exists(folder / name, ignored) ? folder / name : folder / GRAFT_HELPER_FOLDER / name;
}

void lowerThreadPriority()
{
    // On Linux, niceness belongs to the thread.
    setpriority(PRIO_PROCESS, 0, 5);
}
} // namespace graft
