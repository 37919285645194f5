#pragma once
#include "model/graph/model.h"

namespace tensorflow {
class SignatureDef;
}

namespace graft {
/// A tensor that is fed or fetched.
struct End {
    Tensor tensor;
    /// Its key in the signature, if it comes from one.
    std::string key;
    /// The shape that the signature declares.
    Shape declaredShape;
};

struct Ends {
    std::vector<End> inputs;
    std::vector<End> outputs;
};

/// The outputs of a model without a signature, which edits keep. Unread ops that steps add count too.
struct HeldOutputs {
    std::vector<Tensor> tensors;
    /// Whether someone chose them. If not, they were guessed.
    bool areChosen = false;
    /// The top level as it was then.
    Graph start;
    /// Ops that have come in since, and are no output though nothing reads them.
    OpSet ignored = {};
};

/// The unread ops that steps have added to a model without a signature, less those that were cut off again.
[[nodiscard]] std::vector<OpId> addedOutputs(const Model& model);

/// The key of `serving_default`, else of the first signature that computes something, else empty.
[[nodiscard]] std::string servingSignatureKey(const Model& model);
/// Sorted by key, with the parts of sparse and composite tensors. Names that are not in the graph are left out.
[[nodiscard]] Ends signatureEnds(const Graph& graph, const tf::SignatureDef& signature);

/// Whether loaders feed this top-level op the path of the checkpoint.
[[nodiscard]] bool isSaversFileName(const Model& model, OpId id);

/// A function's arguments and results. For the top level, the serving signature's tensors; without a signature,
/// the Placeholders and the held outputs, or else the likely results, best guess first.
[[nodiscard]] Ends endsOf(const Model& model, std::string_view function = {});
} // namespace graft
