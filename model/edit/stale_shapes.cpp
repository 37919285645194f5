#include "model/edit/stale_shapes.h"

#include "model/edit/patch_builder.h"
#include "model/graph/calls.h"
#include "model/shapes/dims.h"
#include "model/shapes/shapes.h"
#include "model/walk/walk.h"

#include <algorithm>
#include <climits>
#include <utility>

// Staleness spreads from the changed ops along data edges, down into a function whose records no longer fit what it is
// passed, and up from a function's results to its callers. Whether a record still fits is decided by inference that
// believes nothing which callees have recorded. Records only ever widen, so the sweep ends, and a function stays right
// for all its callers.

namespace graft {
namespace {
/// Whether it had to change.
bool widenRecord(tf::TensorShapeProto& record, const Shape& shape)
{
    const Shape recorded = shapeFromProto(record);
    if (alwaysFits(shape, recorded))
        return false;
    record = shapeToProto(eitherShape(recorded, shape));
    return true;
}

/// The places where a header records an argument's shape: none, one or two.
std::vector<tf::TensorShapeProto*> argumentRecords(tf::FunctionDef& header, int index)
{
    std::vector<tf::TensorShapeProto*> records;
    const auto add = [&](google::protobuf::Map<std::string, tf::AttrValue>& attrs, const std::string& key, int item) {
        if (attrs.contains(key) && item < attrs.at(key).list().shape_size())
            records.push_back(attrs.at(key).mutable_list()->mutable_shape(item));
    };
    add(*header.mutable_attr(), "_input_shapes", index);
    if (header.arg_attr().contains(index))
        add(*header.mutable_arg_attr()->at(index).mutable_attr(), "_output_shapes", 0);
    return records;
}

/// TensorFlow looks through a captured tensor of sizes when it works out the shapes in a body.
bool mayHoldSizes(DType type, const Shape& shape)
{
    return (type == tf::DT_INT32 || type == tf::DT_INT64) && shape && shape->size() <= 1;
}

class StaleShapeSweep {
public:
    explicit StaleShapeSweep(PatchBuilder& patch) : m_patch(patch)
    {
        for (const auto& [function, edits] : patch.edits())
            if (std::vector<OpId> changed = changedOps(patch.model().graph(function), edits); !changed.empty())
                m_pending[function] = std::move(changed);
    }

    /// In rounds, so that a graph is not swept anew for each function that it calls.
    void run()
    {
        while (!m_pending.empty())
            for (const auto& [function, seeds] : std::exchange(m_pending, {}))
                sweep(function, seeds);
    }

private:
    struct Passing {
        Shape shape;
        /// What was passed before the step, if anything.
        Tensor former;
        bool mayHaveOtherValue = false;
    };

    /// By argument.
    using Passed = std::map<int, Passing>;

    void sweep(const std::string& function, const std::vector<OpId>& seeds)
    {
        m_patch.enter(function);
        const Graph& graph = m_patch.graph();
        if (graph.census().recordedShapes == 0 && m_patch.model().library.functions().empty())
            return;
        const OpSet stale = walkForward(graph, seeds, {});
        std::vector<OpId> calls;
        for (const OpId id : stale.ids()) {
            const Op& op = graph.op(id);
            if (op.attrs.contains("_output_shapes"))
                m_patch.edit(id).attrs.erase("_output_shapes");
            if (isDataResult(op) && m_climbed.insert(function).second)
                markCallers(function);
            if (!calleesOf(m_patch.model(), op).empty())
                calls.push_back(id);
        }
        m_patch.commit();
        if (calls.empty())
            return;
        const Shapes shapes = shapesWithoutCallRecords(m_patch.model(), function, calls, m_patch.progress());
        const OpSet changed(seeds);
        for (const OpId id : calls)
            sweepCall(id, changed.contains(id), stale, shapes);
        m_patch.commit();
    }

    void sweepCall(OpId id, bool isChanged, const OpSet& stale, const Shapes& shapes)
    {
        const OpPtr op = m_patch.graph().record(id);
        const std::vector<Tensor> inputs = op->dataInputs();
        const std::vector<Callee> callees = calleesOf(m_patch.model(), *op);
        bool isAffected = isChanged;
        for (const Callee& callee : callees) {
            Passed passed;
            for (int slot = callee.firstInput.value_or(INT_MAX); slot < std::ssize(inputs); ++slot)
                if (stale.contains(inputs[slot].op) || formerInput(id, slot) != op->inputs[slot])
                    passed[slot - *callee.firstInput] = {shapes.of(inputs[slot]), formerInput(id, slot), true};
            isAffected = markArguments(callee.function, passed) || isAffected;
        }
        if (!isAffected)
            return;
        const CallKind kind = decodeCall(m_patch.model(), *op).kind;
        if (kind == CallKind::Loop) {
            // Later iterations are passed what the body returns, which the loop's outputs sum up.
            Passed carried;
            for (int port = 0; port < std::ssize(inputs); ++port)
                carried[port] = {shapes.of({id, port}), {id, port}};
            for (const Callee& callee : callees)
                markArguments(callee.function, carried);
        }
        if (kind == CallKind::Loop || kind == CallKind::Branch)
            widenOutputs(id, shapes);
    }

    /// What the call passed there before the step. No tensor if it is new, or called other functions.
    [[nodiscard]] Tensor formerInput(OpId id, int slot) const
    {
        const Op& now = m_patch.graph().op(id);
        const auto edits = m_patch.edits().find(m_patch.function());
        if (edits == m_patch.edits().end() || !edits->second.before.contains(id))
            return now.inputs[slot];
        const OpPtr& before = edits->second.before.at(id);
        const bool isSameCall =
            before && before->type == now.type && functionsInAttrs(*before) == functionsInAttrs(now);
        return isSameCall && slot < std::ssize(before->inputs) ? before->inputs[slot] : Tensor();
    }

    /// For a function that does not say what shape it was made for.
    bool hasFormerShape(const Passing& passing)
    {
        const std::string& function = m_patch.function();
        if (!passing.shape || (!function.empty() && !m_patch.original().library.find(function)))
            return false;
        const auto [shapes, isNew] = m_formerShapes.try_emplace(function);
        if (isNew)
            shapes->second = declaredShapesOf(m_patch.original(), function, m_patch.progress());
        return shapes->second.of(passing.former) == passing.shape;
    }

    void widenOutputs(OpId id, const Shapes& shapes)
    {
        tf::AttrValue records = m_patch.op(id).attr("output_shapes");
        bool isWidened = false;
        for (int port = 0; port < records.list().shape_size(); ++port)
            isWidened = widenRecord(*records.mutable_list()->mutable_shape(port), shapes.of({id, port})) || isWidened;
        if (isWidened)
            m_patch.edit(id).attrs.set("output_shapes", std::move(records));
    }

    void markCallers(const std::string& function)
    {

        for (const Caller& caller : callersOf(m_patch.model(), function))
            m_pending[caller.function].push_back(caller.op);
    }

    /// Makes the function's records fit what it is passed. Returns whether shapes in its body may be others now.
    bool markArguments(const std::string& name, const Passed& passed)
    {
        if (passed.empty())
            return false;
        m_patch.commit();
        const FunctionPtr function = m_patch.model().library.share(name);
        const std::vector<OpId> arguments = function->body.ops(OpKind::Argument);
        const auto header = std::make_shared<tf::FunctionDef>(*function->header);
        bool isAffected = false;
        bool isHeaderChanged = false;
        for (const auto& [index, passing] : passed) {
            if (index >= std::ssize(arguments))
                break;
            const DType type = function->body.dtype({arguments[index], 0});
            if (type == tf::DT_RESOURCE)
                continue;
            const std::vector<tf::TensorShapeProto*> records = argumentRecords(*header, index);
            bool isWidened = false;
            for (tf::TensorShapeProto* record : records)
                isWidened = widenRecord(*record, passing.shape) || isWidened;
            const std::pair argument(name, index);
            const bool isUnsure = (records.empty() && !hasFormerShape(passing)) ||
                                  (passing.mayHaveOtherValue && mayHoldSizes(type, passing.shape));
            if (!isWidened && !isUnsure && !m_entered.contains(argument))
                continue;
            isAffected = true;
            isHeaderChanged = isHeaderChanged || isWidened;
            if (m_entered.insert(argument).second || isWidened)
                m_pending[name].push_back(arguments[index]);
        }
        if (isHeaderChanged)
            m_patch.setFunction({header, function->body});
        return isAffected;
    }

    PatchBuilder& m_patch;
    /// By function, the ops from which staleness has yet to spread.
    std::map<std::string, std::vector<OpId>> m_pending;
    std::map<std::string, Shapes> m_formerShapes;
    std::set<std::string> m_climbed;
    std::set<std::pair<std::string, int>> m_entered;
};
} // namespace

bool alwaysFits(const Shape& shape, const Shape& recorded)
{
    return eitherShape(shape, recorded) == recorded;
}

bool computesTheSame(const Op& before, const Op& after)
{
    return agreeButFor(before, after, [](std::string_view key) { return key.starts_with('_'); });
}

bool agreeButFor(const Op& before, const Op& after, bool (*isIgnored)(std::string_view key))
{
    const auto hasAllOf = [&](const Op& op, const Op& other) {
        return std::ranges::all_of(other.attrs, [&](const Attrs::Entry& entry) {
            return isIgnored(entry.first) || sameAttr(op.attr(entry.first), *entry.second);
        });
    };
    return before.type == after.type && (before.inputs == after.inputs || before.dataInputs() == after.dataInputs()) &&
           hasAllOf(before, after) && hasAllOf(after, before);
}

bool differsBeyondShapes(const Op& before, const Op& after)
{
    const auto lacksOne = [](const Op& op, const Op& other) {
        return std::ranges::any_of(other.attrs, [&](const Attrs::Entry& entry) {
            return entry.first != "_output_shapes" && op.attrs.find(entry.first) != entry.second.get();
        });
    };
    return before.inputs != after.inputs || before.name != after.name || before.type != after.type ||
           before.device != after.device || before.definition != after.definition || lacksOne(before, after) ||
           lacksOne(after, before);
}

std::vector<OpId> changedOps(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops = edits.reshaped;
    for (const auto& [id, before] : edits.before) {
        if (!graph.contains(id))
            continue;
        const auto original = edits.originals.find(id);
        const bool isCopy = original != edits.originals.end() && graph.contains(original->second);
        const Op* earlier = isCopy ? &graph.op(original->second) : before.get();
        if (earlier && !computesTheSame(*earlier, graph.op(id)))
            ops.push_back(id);
    }

    return ops;
}

std::vector<OpId> reshapedInputs(const Graph& graph, const GraphEdits& edits)
{
    std::vector<OpId> ops;
    for (const auto& [id, before] : edits.before)
        if (before && graph.contains(id) && graph.op(id).has(Trait::Feedable) &&
            !sameAttr(before->attr("shape"), graph.op(id).attr("shape")))
            ops.push_back(id);
    return ops;
}

void recordArgumentShape(tf::FunctionDef& header, int index, const Shape& shape)
{
    if (const auto all = header.mutable_attr()->find("_input_shapes");
        all != header.mutable_attr()->end() && index < all->second.list().shape_size())
        *all->second.mutable_list()->mutable_shape(index) = shapeToProto(shape);
    if (!header.arg_attr().contains(index))
        return;
    auto& attrs = *header.mutable_arg_attr()->at(index).mutable_attr();
    if (attrs.erase("_output_shapes") > 0 && shape)
        *attrs["_output_shapes"].mutable_list()->add_shape() = shapeToProto(shape);
}

void dropStaleShapes(PatchBuilder& patch)
{
    if (!patch.keepsShapes())
        StaleShapeSweep(patch).run();
}
} // namespace graft
