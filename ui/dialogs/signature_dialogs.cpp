#include "ui/dialogs/signature_dialogs.h"

#include "model/base/text.h"
#include "model/graph/ends.h"
#include "model/proto/containers.pb.h"
#include "model/state/name_lookup.h"
#include "ui/dialogs/step_dialog.h"
#include "ui/document/data_flow.h"

#include <QRegularExpression>

namespace graft {
namespace {
/// The name of the widest scope that ends with the op, or else of the one that it is in, or else its own.
std::string layerEndingWith(const Graph& graph, OpId op)
{
    const std::string_view name = graph.op(op).name;
    const auto parentOf = [](std::string_view scope) { return scopePrefix(scope.substr(0, scope.size() - 1)); };
    const auto endsHere = [&](std::string_view scope) {
        return std::ranges::none_of(graph.uses(op),
                                    [&](const Use& use) { return graph.op(use.op).name.starts_with(scope); });
    };
    std::string_view layer = scopePrefix(name);
    // The outermost scope is the model's.
    while (!parentOf(parentOf(layer)).empty() && endsHere(parentOf(layer)))
        layer = parentOf(layer);
    return std::string(layer.empty() ? name : baseName(layer.substr(0, layer.size() - 1)));
}

/// The layer's name, as a Python identifier that no output has yet.
std::string keyForOutput(const Focus& focus, Tensor tensor, const std::string& signature)
{
    QString word = toQt(layerEndingWith(focus.graph(), tensor.op)).toLower();
    word.replace(QRegularExpression("[^a-z0-9_]+"), "_").replace(QRegularExpression("^(?=[0-9]|$)"), "output_");

    const Model& model = focus.model();
    const std::string chosen = signature.empty() ? servingSignatureKey(model) : signature;
    const auto isTaken = [&](const std::string& key) {
        return model.meta && model.meta->signature_def().contains(chosen) &&
               model.meta->signature_def().at(chosen).outputs().contains(key);
    };
    std::string key = word.toStdString();
    for (int suffix = 1; isTaken(key); ++suffix)
        key = cat(word.toStdString(), '_', suffix);
    return key;
}
} // namespace

void askSignature(Workspace& workspace, QWidget* parent, const std::string& key)
{
    const Model& model = workspace.focus.model();
    const Ends ends = endsOf(model);
    const auto pairs = [&](std::span<const End> side, std::size_t mostGuessed) {
        Words words;
        for (const End& end : side) {
            if (end.key.empty() && words.size() >= mostGuessed)
                continue;
            const std::string tensor = tensorName(model.top, end.tensor);
            words.push_back(cat(end.key.empty() ? baseName(model.top.op(end.tensor.op).name) : end.key, '=', tensor));
            // The step would take the function's op of that name.
            if (hasName(workspace.focus.graph(), tensor))
                workspace.focus.enter("");
        }
        return joinWords(words);
    };
    askStep(workspace, parent, "Set Signature", "set-signature",
            {{"KEY", key}, {"--input", pairs(ends.inputs, 20)}, {"--output", pairs(ends.outputs, 1)}});
}

void askOutput(Workspace& workspace, QWidget* parent, const std::string& signature)
{
    const Focus& focus = workspace.focus;
    std::map<std::string, std::string> given{{"--signature", signature}};
    if (const std::vector<Tensor> results = resultsOfSelection(focus); !results.empty()) {
        given["TENSOR"] = tensorName(focus.graph(), results.back());
        given["KEY"] = keyForOutput(focus, results.back(), signature);
    }
    askStep(workspace, parent, "Add as Output", "add-output", given);
}
} // namespace graft
