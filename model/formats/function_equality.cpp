#include "model/formats/function_equality.h"

#include "model/formats/graph_writer.h"
#include "model/proto/messages.h"

namespace graft {
bool sameFunction(const Function& a, const Function& b)
{
    const auto savedBytes = [](const Function& function) {
        Model alone;
        alone.library.set(std::make_shared<const Function>(function));
        return printBinary(*graphDefOf(alone));
    };
    return savedBytes(a) == savedBytes(b);
}
} // namespace graft
