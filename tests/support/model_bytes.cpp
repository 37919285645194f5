#include "tests/support/model_bytes.h"

#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"

#include <google/protobuf/unknown_field_set.h>

namespace graft::test {
std::string savedModelBytes(std::string_view statements)
{
    tf::SavedModel saved;
    std::ignore =
        saved.add_meta_graphs()->ParseFromString(metaGraphBytes(statements, "meta_info_def { tags: 'serve' }"));
    return printBinary(saved);
}

std::string graphEvent(std::string_view statements)
{
    tf::Event event;
    event.set_graph_def(printBinary(graphDefFrom(statements)));
    return printBinary(event);
}

std::string traceEvent(const std::string& tag, std::string_view statements)
{
    const auto field = [](int number, const std::string& content) {
        google::protobuf::UnknownFieldSet fields;
        fields.AddLengthDelimited(number, content);
        std::string bytes;
        std::ignore = fields.SerializeToString(&bytes);
        return bytes;
    };
    const std::string runMetadata = field(4, field(2, printBinary(graphDefFrom(statements))));
    const std::string plugin = field(1, field(1, "graph_run_metadata_graph"));
    return field(5, field(1, field(1, tag) + field(8, field(8, runMetadata)) + field(9, plugin)));
}
} // namespace graft::test
