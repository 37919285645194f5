#pragma once
#include "model/edit/step.h"
#include "model/graph/model.h"
#include "model/state/variable_names.h"

namespace graft {
/// An input or an output of a signature.
struct ListedEnd {
    std::string key;
    /// `float32 [?,10]`.
    std::string type;
    std::string tensor;

    bool operator==(const ListedEnd&) const = default;
};

struct ListedSignature {
    std::string key;
    std::vector<std::string> twins;
    std::vector<ListedEnd> inputs;
    std::vector<ListedEnd> outputs;

    bool operator==(const ListedSignature&) const = default;
};

/// The default one first. A model without any has one with an empty key, whose ends go by their names.
[[nodiscard]] std::vector<ListedSignature> listSignatures(const Model& model);

/// In the top level of a SignatureView. noOp if it is gone.
[[nodiscard]] OpId cardOfEnd(const Model& shown, const std::string& signature, const ListedEnd& end, bool isInput);
} // namespace graft
