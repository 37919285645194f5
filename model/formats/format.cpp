#include "model/formats/format.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace graft {
int LoadOptions::choiceAmong(std::size_t count, int otherwise) const
{
    const int index = choice.value_or(otherwise);
    if (index < 0 || index >= static_cast<int>(count))
        throw Error(
            cat("it holds ", counted(static_cast<std::int64_t>(count), "graph"), ", so there is no graph ", index + 1));
    return index;
}
} // namespace graft
