#pragma once
#include "model/edit/patch_builder.h"

namespace graft {
/// A copy of `net/y` is named `S/net/y` under scope S, and `S/y` if it is from scope `net` as well.
struct CopyNaming {
    std::string scope;
    std::string fromScope;
    /// Otherwise a scope in use gets a suffix.
    bool reuseScope = false;
};

/// Copies the ops, and returns each one's copy. Edges and colocation among them join the copies; whole loops get
/// fresh frame names, and their TensorArrays and Stacks fresh names. Inputs from elsewhere stay.
std::unordered_map<OpId, OpId> copyOps(PatchBuilder& patch, std::span<const OpId> ops, const CopyNaming& naming);

/// Hands out labels, such as frame names, that no op of a model has in a given attr.
class FreshLabels {
public:
    FreshLabels(const Model& model, std::string_view attr);
    /// The same for the same label: `prefix` + `label`, with a suffix if that is in use.
    [[nodiscard]] const std::string& insteadOf(const std::string& label, const std::string& prefix = {});

private:
    std::set<std::string> m_used;
    std::map<std::string, std::string> m_given;
};

/// Whether the ops bring loops of their own, and not just parts for a loop that exists.
[[nodiscard]] bool holdsWholeLoop(const Graph& graph, std::span<const OpId> ops);

/// The op's attrs with a `shared_name` that sets its variable, table or queue apart from the model's. Empty if
/// nothing has to change.
[[nodiscard]] std::optional<Attrs> withOwnResource(const Op& op, FreshLabels& sharedNames, const std::string& prefix);
} // namespace graft
