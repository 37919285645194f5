#include "model/formats/detect.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/look_alikes.h"
#include "model/graph/names.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/proto/wire.h"

#include <algorithm>
#include <map>

namespace graft {
namespace {
/// Bytes of one type often parse as another, so parsing proves nothing until a node turns up.
bool holdsNodes(const google::protobuf::Message& message)
{
    if (const auto* saved = dynamic_cast<const tf::SavedModel*>(&message))
        return std::ranges::any_of(saved->meta_graphs(), holdsNodes);
    if (const auto* meta = dynamic_cast<const tf::MetaGraphDef*>(&message))
        return holdsNodes(meta->graph_def());
    const auto& graph = static_cast<const tf::GraphDef&>(message);
    const auto isNode = [](const tf::NodeDef& node) {
        return !node.name().empty() &&
               isLegalName(node.op().substr(std::min(node.op().find_first_not_of('_'), node.op().size())));
    };
    const auto hasBody = [&](const tf::FunctionDef& function) {
        return std::ranges::any_of(function.node_def(), isNode);
    };
    return std::ranges::any_of(graph.node(), isNode) || std::ranges::any_of(graph.library().function(), hasBody);
}

Error notAGraph(std::string_view bytes, std::string_view otherwise)
{
    const std::optional<Diagnostic> lookAlike = describeLookAlike(bytes);
    return lookAlike ? Error({"it is not a TensorFlow graph: it looks like " + lookAlike->cause, lookAlike->remedy})
                     : Error(std::string(otherwise));
}

Detected detectText(std::string_view text, const Progress& progress)
{
    TextError farthest{0, 0, "it holds no ops"};
    for (const Format* format : allFormats()) {
        progress.throwIfCancelled();
        const MessagePtr message = format->emptyMessage();
        if (!message)
            continue;
        const std::optional<TextError> error = parseText(text, *message);
        if (!error && holdsNodes(*message))
            return {format, Encoding::Text, message, hasComments(text)};
        if (!error)
            throw Error("it holds no ops");
        if (error->line == 0)
            throw Error(error->message());
        if (std::pair(error->line, error->column) > std::pair(farthest.line, farthest.column))
            farthest = *error;
    }
    throw notAGraph(text, farthest.message());
}

/// How many top-level fields of the bytes the message has no place for.
int foreignFieldCount(std::string_view bytes, const google::protobuf::Descriptor& schema)
{
    int count = 0;
    while (const std::optional<WireField> field = takeField(bytes)) {
        const google::protobuf::FieldDescriptor* known = schema.FindFieldByNumber(field->number);
        count += known && (known->message_type() ? field->content.has_value() : field->integer.has_value()) ? 0 : 1;
    }
    return count;
}

Detected detectBinary(std::string_view bytes, const Progress& progress)
{
    // The likeliest reading comes first, so that never two are in memory at once.
    std::multimap<int, const Format*> readings;
    for (const Format* format : allFormats())
        if (const MessagePtr message = format->emptyMessage())
            readings.emplace(foreignFieldCount(bytes, *message->GetDescriptor()), format);
    for (const auto& [foreign, format] : readings) {
        progress.throwIfCancelled();
        if (const MessagePtr message = parseAs(bytes, *format))
            return {format, Encoding::Binary, message};
    }
    const bool isUtf16 = bytes.size() > 4 && ((bytes[0] == 0 && bytes[2] == 0) || (bytes[1] == 0 && bytes[3] == 0)) &&
                         (bytes[0] | bytes[1]) != 0;
    throw notAGraph(bytes, isUtf16 ? "it looks like UTF-16 text with no byte order mark (save it as UTF-8)"
                                   : "it is not a GraphDef, a MetaGraphDef or a SavedModel, or else it is damaged, cut "
                                     "short or nested too deeply");
}
} // namespace

MessagePtr parseAs(std::string_view bytes, const Format& format)
{
    const MessagePtr message = format.emptyMessage();
    return parseBinary(bytes, *message) && holdsNodes(*message) ? message : nullptr;
}

Detected detect(std::string_view bytes, const Progress& progress)
{
    if (bytes.empty())
        throw Error("the file is empty");
    for (const Format* format : allFormats())
        if (format->recognises(bytes))
            return {format};
    if (!looksLikeText(bytes))
        return detectBinary(bytes, progress);
    std::string text = decodeText(std::string(bytes));
    // Protobuf ends a comment only at a line feed, so one comment would swallow a file whose lines end in returns.
    if (trimmed(text).find('\n') == std::string_view::npos)
        std::ranges::replace(text, '\r', '\n');
    return detectText(text, progress);
}
} // namespace graft
