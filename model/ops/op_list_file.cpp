#include "model/ops/op_list_file.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/proto/messages.h"

#include <algorithm>

namespace graft {
tf::OpList readOpList(const std::string& path)
{
    return parseOpList(readFile(path), path);
}

tf::OpList parseOpList(const std::string& bytes, const std::string& path)
{
    try {
        const std::string content = gunzip(bytes).value_or(bytes);
        tf::OpList list;
        // A short binary list can pass for text, while text never parses as a list of named ops.
        const auto holdsOps = [&list] {
            return list.op_size() > 0 && std::ranges::none_of(list.op(), [](const tf::OpDef& definition) {
                       return definition.name().empty();
                   });
        };
        if (parseBinary(content, list) && holdsOps())
            return list;
        if (!looksLikeText(content))
            throw Error("it is something else, or damaged");
        if (const auto error = parseText(decodeText(content), list))
            throw Error(error->message());
        if (!holdsOps())
            throw Error("it lists no ops, or one without a name");
        return list;
    } catch (const Error& error) {
        throw FileError(cat("cannot read ", path, " as an OpList: ", error.what()));
    }
}

bool isNameOnly(const tf::OpDef& definition)
{
    return definition.input_arg_size() + definition.output_arg_size() + definition.attr_size() == 0;
}
} // namespace graft
