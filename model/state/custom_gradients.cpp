#include "model/state/custom_gradients.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/names.h"

#include <deque>

// A custom gradient is a function that is bound to tensors of the forward function, by their names. So it breaks when
// one is renamed, and when its op is copied to another function. Those tensors are found again by the way that leads to
// them from the op: the same inputs, through ops of the same types.

namespace graft {
namespace {
/// The inputs to follow from one op back to a tensor. Nothing if the op does not need it.
std::optional<std::vector<int>> slotsLeadingTo(const Graph& graph, OpId from, Tensor wanted)
{
    std::map<OpId, std::pair<OpId, int>> cameFrom{{from, {noOp, 0}}};
    for (std::deque pending{from}; !pending.empty(); pending.pop_front()) {
        const std::vector<Tensor> inputs = graph.op(pending.front()).dataInputs();
        for (int slot = 0; slot < std::ssize(inputs); ++slot) {
            if (inputs[slot] == wanted) {
                std::vector slots{slot};
                for (OpId id = pending.front(); id != from; id = cameFrom[id].first)
                    slots.insert(slots.begin(), cameFrom[id].second);
                return slots;
            }
            if (cameFrom.try_emplace(inputs[slot].op, pending.front(), slot).second)
                pending.push_back(inputs[slot].op);
        }
    }
    return std::nullopt;
}

/// The tensor that is to a copy of an op what `captured` is to the original.
std::optional<Tensor> counterpartOf(Tensor captured, OpInFunction original, OpInFunction copy)
{
    const Graph& before = original.function->body;
    const Graph& now = copy.function->body;
    if (captured.op == original.op)
        return Tensor{copy.op, captured.port};
    const std::optional<std::vector<int>> slots = slotsLeadingTo(before, original.op, captured);
    if (!slots)
        return original.function->name() == copy.function->name() && now.contains(captured.op) ? std::optional(captured)
                                                                                               : std::nullopt;
    Tensor old{original.op, 0};
    Tensor tensor{copy.op, 0};
    for (const int slot : *slots) {
        const Op& op = now.op(tensor.op);
        if (op.type != before.op(old.op).type || slot >= std::ssize(op.dataInputs()))
            return std::nullopt;
        tensor = op.dataInputs()[slot];
        old = before.op(old.op).dataInputs()[slot];
    }
    return now.dtype(tensor) == before.dtype(captured) ? std::optional(tensor) : std::nullopt;
}

/// A gradient as the file that it comes from has it.
struct KnownGradient {
    std::string function;
    OpInFunction original;
    const tf::SavedObjectGraph* objects = nullptr;
    /// What those objects call the gradient's function, and the original's.
    std::string describedAs;
    std::string forwardAs;
    bool isJoined = false;
};

class GradientDeriver {
public:
    GradientDeriver(Model& model, Outliner& outliner, ObjectGraph& objects)
        : m_model(model)
        , m_opened(model.origin.opened->model())
        , m_outliner(outliner)
        , m_objects(objects)
    {
        std::map<std::string, OpInFunction> originals = opsWithCustomGradients(m_opened.library);
        for (const tf::RegisteredGradient& entry : m_opened.graphHeader->library().registered_gradients()) {
            const OpInFunction original = originals[entry.registered_op_type()];
            m_known[entry.registered_op_type()] = {entry.gradient_func(), original, &m_opened.meta->object_graph_def(),
                                                   entry.gradient_func(),
                                                   original.function ? original.function->name() : ""};
        }
        if (model.stateEdits)
            for (const auto& [type, joined] : model.stateEdits->gradients)
                m_known[type] = {joined.function,
                                 {joined.forward.get(), joined.op},
                                 &joined.meta->object_graph_def(),
                                 joined.theirFunction,
                                 joined.theirForward,
                                 true};
    }

    /// Gradient functions may have custom gradients of their own, so this goes on until no function is added.
    std::set<std::string> run(const std::set<std::string>& traces, Diagnostics& warnings)
    {
        std::set<std::string> seen;
        for (std::vector<std::string> roots(traces.begin(), traces.end()); !roots.empty();
             roots = std::exchange(m_newFunctions, {})) {
            std::vector<std::string> names;
            std::ranges::copy_if(functionsReachedFrom(m_model, roots), std::back_inserter(names),
                                 [&](const std::string& name) { return seen.insert(name).second; });
            // An original keeps its entry, and a copy takes it over only if the original is gone.
            std::ranges::stable_partition(
                names, [this](const std::string& name) { return m_opened.library.find(name) != nullptr; });
            for (const std::string& name : names)
                deriveIn(*m_model.library.find(name));
        }
        if (!m_plain.empty())
            warnings.push_back({cat("The custom gradient of ", listSome(m_plain, 3),
                                    " could not be kept, so training the saved model uses the plain gradient there")});

        const auto header = std::make_shared<tf::GraphDef>(*m_model.graphHeader);
        header->mutable_library()->clear_registered_gradients();
        std::set<std::string> functions;
        for (const auto& [type, function] : m_entries) {
            tf::RegisteredGradient& entry = *header->mutable_library()->add_registered_gradients();
            entry.set_registered_op_type(type);
            entry.set_gradient_func(function);
            functions.insert(function);
        }
        m_model.graphHeader = header;
        return functions;
    }

private:
    void deriveIn(Function function)
    {
        std::vector<OpChange> changes;
        for (const OpId id : function.body.nodes()) {
            const Op& op = function.body.op(id);
            const std::string& type = op.attr(customGradientAttr).s();
            // Other types are registered by the user's own code.
            if (!m_known.contains(type) && !type.starts_with("CustomGradient"))
                continue;
            const std::string entry = entryFor(type, {&function, id});
            if (entry == type)
                continue;
            const auto changed = std::make_shared<Op>(op);
            if (entry.empty()) {
                changed->attrs.erase(customGradientAttr);
                m_plain.push_back(op.name);
            } else {
                changed->attrs.set(customGradientAttr, stringAttr(entry));
            }
            changes.push_back({id, function.body.record(id), changed});
        }
        function.body.apply(changes, Direction::Forward);
        if (!changes.empty())
            m_model.library.set(std::make_shared<const Function>(std::move(function)));
    }

    /// The objects that the gradient's function must be bound to for this op.
    std::optional<std::vector<int>> rebind(const tf::SavedConcreteFunction& gradient, const KnownGradient& known,
                                           OpInFunction op)
    {
        const OpInFunction original = known.original;
        std::vector<int> bound;
        for (const int id : gradient.bound_inputs()) {
            if (id < 0 || id >= known.objects->nodes_size() ||
                (known.isJoined ? !known.objects->nodes(id).has_captured_tensor() : m_objects.isDropped(id)))
                return std::nullopt;
            tf::SavedObject object = known.objects->nodes(id);
            if (!object.has_captured_tensor()) {
                bound.push_back(id);
                continue;
            }
            const auto [name, port] = splitPort(object.captured_tensor().name());
            const Tensor captured{original.function->body.find(name), port.value_or(0)};
            const bool isLocal = object.captured_tensor().concrete_function() == known.forwardAs && captured.op != noOp;
            const std::optional<Tensor> tensor = isLocal ? counterpartOf(captured, original, op) : std::nullopt;
            if (!tensor)
                return std::nullopt;
            const std::string now = tensorName(op.function->body, *tensor);
            const bool isSame = !known.isJoined && now == object.captured_tensor().name() &&
                                op.function->name() == original.function->name();
            object.mutable_captured_tensor()->set_name(now);
            object.mutable_captured_tensor()->set_concrete_function(op.function->name());
            bound.push_back(isSame ? id : m_objects.add(std::move(object)));
        }
        return bound;
    }

    /// The type under which the op's gradient is now registered. Empty if it cannot be.
    std::string entryFor(const std::string& type, OpInFunction op)
    {
        const KnownGradient known = m_known.contains(type) ? m_known[type] : KnownGradient();
        const Function* gradient = m_model.library.find(known.function);
        if (!gradient || !known.original.function)
            return {};
        const auto& described = known.objects->concrete_functions();
        const tf::SavedConcreteFunction old =
            described.contains(known.describedAs) ? described.at(known.describedAs) : tf::SavedConcreteFunction();
        const std::optional<std::vector<int>> bound = rebind(old, known, op);
        if (!bound)
            return {};

        Function function = *gradient;
        std::string ownType = type;
        // What a function is bound to goes by its name, so each op needs its own.
        if (m_entries.contains(type) || !m_taken.insert(gradient->name()).second) {
            const auto header = std::make_shared<tf::FunctionDef>(*gradient->header);
            header->mutable_signature()->set_name(m_outliner.freeFunctionName("gradient"));
            function.header = header;
            ownType = "CustomGradient" + function.name();
        }
        m_entries[ownType] = m_newFunctions.emplace_back(function.name());
        tf::SavedConcreteFunction& entry = m_outliner.addFunction(std::move(function), *bound);
        *entry.mutable_canonicalized_input_signature() = old.canonicalized_input_signature();
        *entry.mutable_output_signature() = old.output_signature();
        return ownType;
    }

    Model& m_model;
    const Model& m_opened;
    Outliner& m_outliner;
    ObjectGraph& m_objects;
    /// By type.
    std::map<std::string, KnownGradient> m_known;
    std::set<std::string> m_taken;
    /// As they will be saved.
    std::map<std::string, std::string> m_entries;
    std::vector<std::string> m_newFunctions;
    std::vector<std::string> m_plain;
};
} // namespace

std::map<std::string, OpInFunction> opsWithCustomGradients(const Library& library)
{
    std::map<std::string, OpInFunction> ops;
    for (const FunctionPtr& function : library.functions())
        for (const OpId id : function->body.nodes())
            if (const tf::AttrValue* type = function->body.op(id).attrs.find(customGradientAttr))
                ops.emplace(type->s(), OpInFunction{function.get(), id});
    return ops;
}

std::set<std::string> deriveCustomGradients(Model& model, Outliner& outliner, ObjectGraph& objects,
                                            const std::set<std::string>& traces, Diagnostics& warnings)
{
    return GradientDeriver(model, outliner, objects).run(traces, warnings);
}
} // namespace graft
