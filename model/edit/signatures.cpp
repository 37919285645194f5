#include "model/edit/signatures.h"

#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/edit/stale_shapes.h"
#include "model/graph/names.h"
#include "model/graph/summary.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/state/serving.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
void feedNewPlaceholders(PatchBuilder& patch, const std::string& key, tf::SignatureDef& signature)
{
    const Model& before = patch.original();
    const Graph& graph = patch.model().top;
    const std::vector<OpId> unfed = unfedPlaceholders(graph, signatureEnds(graph, signature));
    if (unfed.empty() || !before.meta || !before.meta->signature_def().contains(key))
        return;
    const OpSet known(unfedPlaceholders(before.top, signatureEnds(before.top, before.meta->signature_def().at(key))));
    for (const OpId id : unfed) {
        if (known.contains(id) && isPlaceholder(before.top.op(id)))
            continue;
        const Op& op = graph.op(id);
        std::string name = op.name;
        std::ranges::replace(name, '/', '_');
        while (signature.inputs().contains(name))
            name += '_';
        (*signature.mutable_inputs())[name] = tensorInfoOf(graph, {id, 0}, storedShape(op, 0, before.producer()));
        patch.warn(cat("signature ", key, " now needs ", op.name, ", and has it as the new input ", name));
    }
}

/// Works out shapes at most once, and only if a signature asks.
class SignatureTypes {
public:
    explicit SignatureTypes(const PatchBuilder& patch) : m_patch(patch), m_graph(patch.model().top)
    {
        if (const auto edits = patch.edits().find({}); edits != patch.edits().end()) {
            m_changed = walkForward(m_graph, changedOps(m_graph, edits->second), {});
            m_loosened = walkForward(m_graph, reshapedInputs(m_graph, edits->second), {});
        }
        m_bodiesChanged = patch.original().library != patch.model().library;
    }

    void correct(tf::TensorInfo& info)
    {
        const auto [stem, port] = splitPort(info.name());
        const Tensor tensor{m_graph.find(stem), port.value_or(0)};
        if (tensor.op == noOp || (!m_changed.contains(tensor.op) && !m_bodiesChanged))
            return;
        if (const DType type = m_graph.dtype(tensor); !accepts(baseType(info.dtype()), type))
            info.set_dtype(baseType(type));
        if (!m_shapes)
            m_shapes = shapesOf(m_patch.model(), {}, m_patch.progress());
        const Shape& shape = m_shapes->of(tensor);
        if (m_loosened.contains(tensor.op) ||
            (info.has_tensor_shape() && !compatible(shapeFromProto(info.tensor_shape()), shape)))
            *info.mutable_tensor_shape() = shapeToProto(shape);
    }

private:
    const PatchBuilder& m_patch;
    const Graph& m_graph;
    OpSet m_changed;
    OpSet m_loosened;
    bool m_bodiesChanged = false;
    std::optional<Shapes> m_shapes;
};
} // namespace

tf::TensorInfo tensorInfoOf(const Graph& graph, Tensor tensor, const Shape& shape)
{
    tf::TensorInfo info;
    info.set_name(cat(graph.op(tensor.op).name, ':', tensor.port));
    info.set_dtype(baseType(graph.dtype(tensor)));
    *info.mutable_tensor_shape() = shapeToProto(shape);
    return info;
}

void updateSignatures(PatchBuilder& patch)
{
    patch.commit();
    const std::vector<std::string> keys = signatureKeys(patch.model());
    if (keys.empty())
        return;
    SignatureTypes types(patch);
    for (const std::string& key : keys) {
        tf::SignatureDef signature = patch.model().meta->signature_def().at(key);
        const std::string before = printBinary(signature);
        feedNewPlaceholders(patch, key, signature);
        for (auto* infos : {signature.mutable_inputs(), signature.mutable_outputs()})
            for (auto& [name, info] : *infos)
                if (!patch.keepsShapes())
                    types.correct(info);
        if (printBinary(signature) != before)
            patch.editMeta().mutable_signature_def()->at(key) = std::move(signature);
    }
}
} // namespace graft
