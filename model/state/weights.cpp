#include "model/state/weights.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/state/variables.h"
#include "model/values/statistics.h"

namespace graft {
bool holdsValue(const Op& op)
{
    return op.has(Trait::Constant) || isVariable(op);
}

ValuePtr valueOf(const Model& model, std::string_view function, OpId id, const Progress& progress)
{
    const Graph& graph = model.graph(function);
    const Op& op = graph.op(id);
    if (!holdsValue(op))
        throw Refusal(cat(op.name, " has type ", op.type, ", and only a constant or a variable has a stored value"));
    if (isVariable(op) && !function.empty())
        throw Refusal(cat(op.name, " is a variable inside a function, and only those of the top level are stored"));
    if (isVariable(op))
        return std::make_shared<const tf::TensorProto>(readVariable(model, id, progress));
    if (!op.attr("value").has_tensor())
        throw Refusal(cat(op.name, " has no tensor in its attr value"));
    return {graph.record(id), &op.attr("value").tensor()};
}

NonFiniteSearch findNonFinite(const Model& model, const Progress& progress)
{
    NonFiniteSearch search;
    std::optional<StoredVariables> variables;
    const auto read = [&](const Op& op, const std::string& function, OpId id) {
        if (!isVariable(op) || !function.empty())
            return valueOf(model, function, id);
        if (!variables)
            variables.emplace(model);
        return std::make_shared<const tf::TensorProto>(variables->read(id, {progress.stop}));
    };
    const auto look = [&](const Graph& graph, const std::string& function) {
        for (const OpId id : graph.nodes()) {
            const Op& op = graph.op(id);
            const ElementKind kind = holdsValue(op) ? elementKind(op.attr("dtype").type()) : ElementKind::Opaque;
            if (kind != ElementKind::Real && kind != ElementKind::Complex)
                continue;
            if (function.empty())
                progress.report(static_cast<double>(id) / graph.idLimit());
            try {
                const ValuePtr value = read(op, function, id);
                const Statistics range = rangeOf(Elements(*value), {progress.stop});
                if (range.finite() < range.count)
                    search.found.push_back({function, id, range.nans, range.infinities});
            } catch (const Error& error) {
                search.unread.push_back(
                    cat(op.name, function.empty() ? "" : " in " + function, " was not searched: ", error.what()));
            }
        }
    };
    look(model.top, {});
    for (const FunctionPtr& function : model.library.functions())
        if (!model.library.isShadowed(*function))
            look(function->body, function->name());
    return search;
}
} // namespace graft
