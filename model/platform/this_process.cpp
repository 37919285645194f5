#include "model/platform/this_process.h"

#include <sys/resource.h>

#include <filesystem>

namespace graft {
std::string findHelper(std::string_view name)
{
    std::error_code ignored;
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
    return exists(folder / name, ignored) ? folder / name : folder / GRAFT_HELPER_FOLDER / name;
}

void lowerThreadPriority()
{
    // On Linux, niceness belongs to the thread.
    setpriority(PRIO_PROCESS, 0, 5);
}
} // namespace graft
