#include "model/io/detect.h"

#include "model/base/arena.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/io/look_alikes.h"
#include "model/io/messages.h"
#include "model/proto/containers.pb.h"

#include <algorithm>

namespace graft {
namespace {
constexpr std::array plainContainers{Container::GraphDef, Container::MetaGraph, Container::SavedModel};

std::shared_ptr<google::protobuf::Message> emptyMessage(Container container)
{
    switch (container) {
    case Container::MetaGraph: return makeOnArena<tf::MetaGraphDef>();
    case Container::SavedModel: return makeOnArena<tf::SavedModel>();
    default: return makeOnArena<tf::GraphDef>();
    }
}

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
    const std::optional<std::string> lookAlike = describeLookAlike(bytes);
    return Error(lookAlike ? cat("it is not a TensorFlow graph: it looks like ", *lookAlike) : std::string(otherwise));
}

Detected detectText(const std::string& text, const Progress& progress)
{
    TextError farthest{0, 0, "it holds no ops"};
    for (const Container container : plainContainers) {
        progress.throwIfCancelled();
        const auto message = emptyMessage(container);
        const std::optional<TextError> error = parseText(text, *message);
        if (!error && holdsNodes(*message))
            return {container, Encoding::Text, message};
        if (!error)
            throw Error("it holds no ops");
        if (error->line == 0)
            throw Error(error->message());
        if (std::pair(error->line, error->column) > std::pair(farthest.line, farthest.column))
            farthest = *error;
    }
    throw notAGraph(text, farthest.message());
}

Detected detectBinary(const std::string& bytes, const Progress& progress)
{
    Detected best;
    int fewestUnknown = INT_MAX;
    for (const Container container : plainContainers) {
        progress.throwIfCancelled();
        const auto message = emptyMessage(container);
        if (!parseBinary(bytes, *message) || !holdsNodes(*message))
            continue;
        const int unknown = message->GetReflection()->GetUnknownFields(*message).field_count();
        if (unknown < fewestUnknown)
            best = {container, Encoding::Binary, message};
        fewestUnknown = std::min(fewestUnknown, unknown);
        if (unknown == 0)
            break;
    }
    if (best.message)
        return best;
    const bool isUtf16 = bytes.size() > 4 && ((bytes[0] == 0 && bytes[2] == 0) || (bytes[1] == 0 && bytes[3] == 0)) &&
                         (bytes[0] | bytes[1]) != 0;
    throw notAGraph(bytes, isUtf16 ? "it looks like UTF-16 text with no byte order mark (save it as UTF-8)"
                                   : "it is not a GraphDef, a MetaGraphDef or a SavedModel, or else it is damaged, cut "
                                     "short or nested too deeply");
}
} // namespace

Detected detect(std::string bytes, const Progress& progress)
{
    if (bytes.empty())
        throw Error("the file is empty");
    // Taking the bytes frees them as soon as they are parsed.
    const std::string content = std::move(bytes);
    return looksLikeText(content) ? detectText(decodeText(content), progress) : detectBinary(content, progress);
}
} // namespace graft
