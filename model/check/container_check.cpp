#include "model/check/container_check.h"

#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/state/bindings.h"
#include "model/state/loading_check.h"
#include "model/state/meta_references.h"
#include "model/state/object_graph.h"
#include "model/state/serving.h"

namespace graft {
namespace {
void checkMetaNames(Inspection& inspection)
{
    const Graph& graph = inspection.graph;
    std::map<std::pair<MetaPart, bool>, std::set<std::string>> dangling;
    visitMetaReferences(*inspection.model.meta, [&](const MetaReference& reference) {
        const auto [stem, port] = splitPort(reference.name);
        const OpId id = graph.find(stem);
        const bool exists = id != noOp && graph.op(id).kind == OpKind::Node &&
                            (!port || *port < outputCount(graph.op(id)).value_or(INT_MAX));
        if (!exists && (reference.isResolved || reference.part.kind == MetaPart::Kind::Saver))
            dangling[{reference.part, reference.isResolved}].insert(reference.name);
    });
    for (const auto& [place, names] : dangling) {
        const auto& [part, isResolved] = place;
        Problem& problem = inspection.error(
            noOp, "dangling-reference/" + part.label,
            cat(part.label, " names ", listSome({names.begin(), names.end()}), ", which the graph does not have"));
        problem.severity = isResolved ? Severity::Error : Severity::Warning;
        if (part.kind == MetaPart::Kind::Signature || part.key == initSignatureKey)
            problem.fix = Fix{"Remove the signature", {{"remove-signature", part.key}}};
    }
}

void checkSignature(Inspection& inspection, const std::string& key)
{
    const Graph& graph = inspection.graph;
    const tf::SignatureDef& signature = inspection.model.meta->signature_def().at(key);
    const Ends ends = signatureEnds(graph, signature);
    for (const OpId id : unfedPlaceholders(graph, ends))
        inspection.warning(id, "unfed/" + key,
                           cat("signature ", key, " needs ", opName(graph, id),
                               ", which is not among its inputs (tf.saved_model.load refuses that)"));
    for (const bool isInput : {true, false}) {
        for (const End& end : isInput ? ends.inputs : ends.outputs) {
            const tf::TensorInfo& info = (isInput ? signature.inputs() : signature.outputs()).at(end.key);
            const DType actual = graph.dtype(end.tensor);
            if (!info.name().empty() && !accepts(baseType(info.dtype()), actual))
                inspection.warning(end.tensor.op, cat("signature-dtype/", key, '/', end.key),
                                   cat("signature ", key, " declares ", end.key, " as ", dtypeName(info.dtype()),
                                       ", but ", tensorName(graph, end.tensor), " is ", dtypeName(actual)));
        }
    }
}
} // namespace

void checkContainer(Inspection& inspection)
{
    const Model& model = inspection.model;
    if (!model.meta)
        return;
    checkMetaNames(inspection);
    for (const std::string& key : signatureKeys(model))
        checkSignature(inspection, key);
    const auto& collections = model.meta->collection_def();
    if (collections.contains(mainOpCollection) && collections.at(mainOpCollection).node_list().value_size() != 1)
        inspection.error(noOp, "main-op", cat("collection ", mainOpCollection, " must name exactly one op"));
    if (model.origin.capabilities.isServable)
        checkLoading(inspection);

    // Steps leave the object graph as it was opened, and saving makes it follow them.
    const Model& opened = model.origin.opened ? model.origin.opened->model() : model;
    for (const std::string& function : objectGraphFunctions(opened))
        if (!opened.library.find(function))
            inspection.error(noOp, "object-function/" + function,
                             cat("the object graph names the function ", function, ", which the library lacks"));
    for (const tf::SavedObject& object : opened.meta->object_graph_def().nodes()) {
        const int index = object.asset().asset_file_def_index();
        if (object.has_asset() && (index < 0 || index >= opened.meta->asset_file_def_size()))
            inspection.error(noOp, cat("object-asset/", index),
                             cat("the object graph names asset ", index, ", which the meta graph lacks"));
    }
}
} // namespace graft
