#include "layout/engine/helper_path.h"

#include "model/platform/this_process.h"

namespace graft {
std::string installedHelper()
{
    return findHelper("graft-layout");
}
} // namespace graft
