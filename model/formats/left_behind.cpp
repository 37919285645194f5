#include "model/formats/left_behind.h"

#include "model/base/text.h"
#include "model/formats/container_writer.h"
#include "model/formats/tfjs_writer.h"
#include "model/graph/summary.h"
#include "model/platform/held_file.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/state/variables.h"

#include <algorithm>

namespace graft {
namespace {
template <typename Message>
bool hasOwnUnknownFields(const Message* message)
{
    return message && !Message::GetReflection()->GetUnknownFields(*message).empty();
}

void listMetaParts(const Model& model, std::vector<std::string>& lost)
{
    const tf::MetaGraphDef& meta = *model.meta;
    if (const std::vector<std::string> keys = signatureKeys(model); !keys.empty())
        lost.push_back(cat(counted(std::ssize(keys), "signature"), " (", listSome(keys, 3), ')'));
    if (meta.collection_def_size() > 0)
        lost.push_back(counted(meta.collection_def_size(), "collection"));
    if (meta.has_saver_def())
        lost.emplace_back("the saver");
    if (meta.has_object_graph_def())
        lost.emplace_back("the object graph");
    if (hasOwnUnknownFields(&meta))
        lost.emplace_back("the meta graph's unknown fields");
}
} // namespace

std::vector<std::string> leftBehind(const Model& model, FileFormat format)
{
    std::vector<std::string> lost;
    const Container from = model.origin.format.container;
    const bool isConverted = format.container != from;
    const bool hasVariables =
        model.meta && std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); });
    const bool keepsValues =
        format.container != Container::GraphDef && format.container != Container::Tfjs && model.values;
    if (hasVariables && !keepsValues && (isConverted || model.values))
        lost.emplace_back("the stored values of the variables");
    const bool keepsAssets = format.container == Container::SavedModel && model.files;
    if (model.meta && !keepsAssets && (isConverted || (model.files && !model.files->byPath.empty())) &&
        (model.meta->asset_file_def_size() > 0 || model.meta->collection_def().contains("saved_model_assets")))
        lost.emplace_back("the assets");
    if (model.meta && format.container == Container::GraphDef)
        listMetaParts(model, lost);
    if (format.container == Container::Tfjs)
        std::ranges::copy(lostInTfjs(model), std::back_inserter(lost));
    if (isConverted && from == Container::SavedModel && model.origin.choices.size() > 1)
        lost.push_back(counted(std::ssize(model.origin.choices) - 1, "other meta graph"));
    if (isConverted && hasOwnUnknownFields(model.origin.savedModel.get()))
        lost.emplace_back("the SavedModel's unknown fields");
    if (format.encoding == Encoding::Text && format.container != Container::Events)
        std::ranges::copy(lostInText(*messageOf(model, format.container)), std::back_inserter(lost));
    return lost;
}
} // namespace graft
