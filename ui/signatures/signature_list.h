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

/// The default one first.
[[nodiscard]] std::vector<ListedSignature> listSignatures(const Model& model);

/// The op behind a top-level tensor, as people know the model: past the calls that only wrap its layers.
/// Its `op` is noOp if there is no such tensor.
[[nodiscard]] OpInModel opBehindEnd(const Model& model, const std::string& tensor, bool isInput);

/// The steps that take an output from a signature and from its twins.
[[nodiscard]] std::vector<Words> stepsToRemoveOutput(std::span<const ListedSignature> signatures,
                                                     const std::string& signature, const std::string& output);
} // namespace graft
