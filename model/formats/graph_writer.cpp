#include "model/formats/graph_writer.h"

#include "model/formats/spelling.h"
#include "model/proto/arena.h"

#include <algorithm>

namespace graft {
namespace {
using NodeDefs = google::protobuf::RepeatedPtrField<tf::NodeDef>;

/// Whether the stored spelling still means exactly these inputs.
template <typename Stored>
bool stillReads(const Graph& graph, const Stored& stored, std::span<const Tensor> inputs, Spelling spelling)
{
    std::vector<Tensor> tensors;
    std::size_t dangling = 0;
    for (const std::string& name : stored) {
        const std::size_t before = tensors.size();
        resolveInput(graph, name, spelling, tensors);
        if (tensors.size() > before)
            continue;
        // The reader gives an input that names no output a Missing op of its own.
        const OpId missing = before < inputs.size() ? inputs[before].op : noOp;
        if (missing != noOp && graph.op(missing).kind == OpKind::Missing &&
            (graph.op(missing).name == name || graph.op(missing).name == name + ':'))
            tensors.push_back(inputs[before]);
        else
            ++dangling;
    }
    return dangling == 0 && std::ranges::equal(tensors, inputs);
}

bool isAsRead(const Graph& graph, const Op& op, Spelling spelling)
{
    const tf::NodeDef* source = op.source.get();
    const auto isStored = [source](const Attrs::Entry& entry) {
        const auto stored = source->attr().find(entry.first);
        return stored != source->attr().end() && &stored->second == entry.second.get();
    };
    return source && op.name == source->name() && op.type == source->op() && op.device == source->device() &&
           op.attrs.size() == source->attr().size() && std::ranges::all_of(op.attrs, isStored) &&
           stillReads(graph, source->input(), op.inputs, spelling);
}

void fillNode(const Graph& graph, const Op& op, Spelling spelling, tf::NodeDef& node)
{
    node.set_name(op.name);
    node.set_op(op.type);
    node.set_device(op.device);
    for (const auto& [key, value] : op.attrs) {
        tf::AttrValue& stored = (*node.mutable_attr())[key];
        // A node on an arena can borrow the weights.
        if (node.GetArena() && value->has_tensor() && tf::AttrValue::GetReflection()->GetUnknownFields(*value).empty())
            stored.unsafe_arena_set_allocated_tensor(const_cast<tf::TensorProto*>(&value->tensor()));
        else
            stored = *value;
    }
    for (int slot = 0; const Tensor& input : op.inputs) {
        const bool keeps = op.source && slot < op.source->input_size() &&
                           stillReads(graph, std::span(&op.source->input(slot), 1), {&input, 1}, spelling);
        node.add_input(keeps ? op.source->input(slot) : spellInput(graph, input, spelling));
        ++slot;
    }
    if (!op.source)
        return;
    if (op.source->has_experimental_debug_info())
        *node.mutable_experimental_debug_info() = op.source->experimental_debug_info();
    if (op.source->has_experimental_type() && op.type == op.source->op())
        *node.mutable_experimental_type() = op.source->experimental_type();
    tf::NodeDef::GetReflection()->MutableUnknownFields(&node)->MergeFrom(
        tf::NodeDef::GetReflection()->GetUnknownFields(*op.source));
}

void fillNodes(const Graph& graph, Spelling spelling, NodeDefs& nodes)
{
    for (const OpId id : graph.nodes()) {
        const Op& op = graph.op(id);
        if (isAsRead(graph, op, spelling))
            nodes.UnsafeArenaAddAllocated(const_cast<tf::NodeDef*>(op.source.get()));
        else
            fillNode(graph, op, spelling, *nodes.Add());
    }
}

void fillFunction(const Function& function, tf::FunctionDef& stored)
{
    const Graph& body = function.body;
    stored = *function.header;
    fillNodes(body, Spelling::Function, *stored.mutable_node_def());
    for (int index = 0; const OpId id : body.ops(OpKind::Argument))
        stored.mutable_signature()->mutable_input_arg(index++)->set_name(body.op(id).name);
    for (const OpId id : body.ops(OpKind::Result)) {
        const Op& result = body.op(id);
        if (isDataResult(result)) {
            if (result.inputs.empty())
                continue;
            std::string& name = (*stored.mutable_ret())[result.name];
            if (!stillReads(body, std::span(&name, 1), result.inputs, Spelling::Function))
                name = spellInput(body, result.inputs[0], Spelling::Function);
        } else if (!result.inputs.empty()) {
            (*stored.mutable_control_ret())[result.name] = body.op(result.inputs[0].op).name;
        } else {
            stored.mutable_control_ret()->erase(result.name);
            auto& outputs = *stored.mutable_signature()->mutable_control_output();
            outputs.erase(std::ranges::remove(outputs, result.name).begin(), outputs.end());
        }
    }
}
} // namespace

std::shared_ptr<tf::GraphDef> graphDefOf(const Model& model)
{
    // The result keeps the model alive, since it borrows from it.
    const auto parts =
        std::make_shared<std::pair<Model, std::shared_ptr<tf::GraphDef>>>(model, makeOnArena<tf::GraphDef>());
    tf::GraphDef& stored = *parts->second;
    stored = *model.graphHeader;
    fillNodes(model.top, Spelling::TopLevel, *stored.mutable_node());
    for (const FunctionPtr& function : model.library.functions())
        fillFunction(*function, *stored.mutable_library()->add_function());
    return {parts, &stored};
}

tf::NodeDef nodeDefOf(const Graph& graph, OpId id)
{
    tf::NodeDef node;
    fillNode(graph, graph.op(id), Spelling::TopLevel, node);
    return node;
}
} // namespace graft
