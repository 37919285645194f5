#include "model/platform/this_process.h"

#include <sys/resource.h>

#include <filesystem>

namespace graft {
std::string findBesideProgram(std::string_view name, std::string_view otherFolder)
{
    std::error_code ignored;
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
    return exists(folder / name, ignored) ? folder / name : folder / otherFolder / name;
}

void lowerThreadPriority()
{
    // On Linux, niceness belongs to the thread.
    setpriority(PRIO_PROCESS, 0, 5);
}
} // namespace graft
