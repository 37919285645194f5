#include "model/io/op_limit.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/io/wire.h"
#include "model/proto/containers.pb.h"

namespace graft {
namespace {
void countOneOp(std::int64_t& count)
{
    if (++count > maxOps)
        throw Error(cat("it holds more than ", counted(maxOps, "op"), ", which is the most that Graft opens"));
}

/// Counts the messages at the end of a path of field numbers.
void countOpsAt(std::string_view bytes, std::span<const int> path, std::int64_t& count)
{
    while (const std::optional<WireField> field = takeField(bytes)) {
        if (field->number != path.front() || !field->content)
            continue;
        if (path.size() == 1)
            countOneOp(count);
        else
            countOpsAt(*field->content, path.subspan(1), count);
    }
}
} // namespace

void requireFewOpsInBinary(std::string_view bytes, Container container)
{
    std::int64_t count = 0;
    const int library = tf::GraphDef::kLibraryFieldNumber;
    const int function = tf::FunctionDefLibrary::kFunctionFieldNumber;
    for (std::vector<int> path : {std::vector<int>{tf::GraphDef::kNodeFieldNumber},
                                  {library, function},
                                  {library, function, tf::FunctionDef::kNodeDefFieldNumber}}) {
        if (container != Container::GraphDef)
            path.insert(path.begin(), tf::MetaGraphDef::kGraphDefFieldNumber);
        if (container == Container::SavedModel)
            path.insert(path.begin(), tf::SavedModel::kMetaGraphsFieldNumber);
        countOpsAt(bytes, path, count);
    }
}

void requireFewOpsInText(std::string_view text)
{
    std::int64_t count = 0;
    for (std::size_t at = text.find("node"); at != std::string_view::npos; at = text.find("node", at + 1)) {
        const std::size_t end = at + (text.substr(at).starts_with("node_def") ? 8 : 4);
        const std::size_t next = text.find_first_not_of(": \t\r\n", end);
        if (next != std::string_view::npos && (text[next] == '{' || text[next] == '<'))
            countOneOp(count);
    }
}
} // namespace graft
