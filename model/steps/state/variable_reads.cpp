#include "model/steps/state/variable_reads.h"

#include "model/edit/rewriter.h"
#include "model/edit/stale_shapes.h"
#include "model/graph/calls.h"
#include "model/graph/ports.h"
#include "model/state/resource_flow.h"
#include "model/steps/state/handle_flow.h"
#include "model/values/tensor_text.h"

namespace graft {
namespace {
using Handles = std::map<Tensor, CarriedVariable>;

void retypeDeclared(tf::OpDef::ArgDef& argument, DType type)
{
    argument.set_type(type);
    argument.clear_type_attr();
    argument.clear_is_ref();
    argument.clear_handle_data();
    argument.clear_experimental_full_type();
}

Function withValueArguments(const Function& function, const Handles& handles)
{
    const auto header = std::make_shared<tf::FunctionDef>(*function.header);
    const std::vector<OpId> arguments = function.body.ops(OpKind::Argument);
    for (int index = 0; index < std::ssize(arguments); ++index) {
        const auto handle = handles.find({arguments[index], 0});
        if (handle == handles.end())
            continue;
        retypeDeclared(*header->mutable_signature()->mutable_input_arg(index), handle->second.dtype);
        recordArgumentShape(*header, index, handle->second.shape);
        header->mutable_resource_arg_unique_id()->erase(index);
        if (header->arg_attr().contains(index))
            for (const char* key : {"_handle_dtypes", "_handle_shapes"})
                header->mutable_arg_attr()->at(index).mutable_attr()->erase(key);
    }
    const std::vector<OpId> results = resultsOf(function);
    for (int index = 0; index < std::ssize(results); ++index)
        if (const auto handle = handles.find({results[index], 0}); handle != handles.end())
            retypeDeclared(*header->mutable_signature()->mutable_output_arg(index), handle->second.dtype);
    return {header, function.body};
}

/// One op's attrs, with its lists copied once however many entries change.
class AttrLists {
public:
    explicit AttrLists(Op& op) : m_op(op) {}

    void setType(PortPlace place, DType type)
    {
        if (place.argument && !place.argument->type_list_attr().empty())
            list(place.argument->type_list_attr()).set_type(place.index, type);
        else if (place.argument && !place.argument->type_attr().empty())
            m_op.attrs.set(place.argument->type_attr(), typeAttr(type));
    }

    void setShape(int port, const Shape& shape)
    {
        for (const char* key : {"_output_shapes", "output_shapes"})
            if (port < m_op.attr(key).list().shape_size())
                *list(key).mutable_shape(port) = shapeToProto(shape);
    }

private:
    tf::AttrValue::ListValue& list(const std::string& key)
    {
        std::shared_ptr<tf::AttrValue>& own = m_copies[key];
        if (!own) {
            own = std::make_shared<tf::AttrValue>(m_op.attr(key));
            m_op.attrs.set(key, own);
        }
        return *own->mutable_list();
    }

    Op& m_op;
    std::map<std::string, std::shared_ptr<tf::AttrValue>> m_copies;
};

void retypeCarrier(Op& op, OpId id, const Handles& handles)
{
    if (op.kind != OpKind::Node) {
        op.attrs.set("T", typeAttr(handles.at({id, 0}).dtype));
        return;
    }
    AttrLists lists(op);
    for (int slot = 0; slot < std::ssize(op.inputs); ++slot)
        if (const auto handle = handles.find(op.inputs[slot]); handle != handles.end())
            lists.setType(inputPlace(op, slot), handle->second.dtype);
    for (auto output = handles.lower_bound({id, 0}); output != handles.end() && output->first.op == id; ++output) {
        lists.setType(outputPlace(op, output->first.port), output->second.dtype);
        lists.setShape(output->first.port, output->second.shape);
    }
    op.attrs.erase("_read_only_resource_inputs");
    if (op.has(Trait::KeepsRef))
        op.setType(op.type.substr(3));
}

/// A Const has no input to place it in a loop or on a branch, so it waits for what passes the handle in.
void placeBeside(PatchBuilder& patch, Tensor handle, Op& constant)
{
    if (!patch.graph().op(handle.op).inputs.empty())
        constant.addControlInput(Rewriter(patch).pivotOf(handle));
}

/// Returns whether the op is one that reads a variable.
bool readByValue(PatchBuilder& patch, OpId id, DType type)
{
    Op& op = patch.edit(id);
    const Tensor handle = op.inputs[0];
    const auto become = [&](std::string newType, std::string_view typeKey) {
        op.setType(std::move(newType));
        op.attrs.erase("dtype");
        op.attrs.erase("validate_indices");
        op.attrs.set(typeKey, typeAttr(type));
    };
    if (op.is({"ReadVariableOp", "DisableCopyOnRead"})) {
        become("Identity", "T");
        if (patch.graph().op(id).type == "DisableCopyOnRead")
            op.attrs.erase("_output_shapes");
    } else if (op.type == "VariableShape") {
        become("Shape", "T");
    } else if (op.type == "ResourceGatherNd") {
        become("GatherNd", "Tparams");
    } else if (op.type == "ResourceGather" && op.inputs.size() >= 2) {
        Op axis = makeConst(patch.freeName(op.name + "/axis"),
                            parseTensor(std::to_string(op.attr("batch_dims").i()), tf::DT_INT32));
        placeBeside(patch, handle, axis);
        op.inputs.insert(op.inputs.begin() + 2, {patch.add(std::move(axis)), 0});
        op.attrs.set("Taxis", typeAttr(tf::DT_INT32));
        become("GatherV2", "Tparams");
    } else if (op.has(Trait::TestsVariable)) {
        Op answer = makeConst(op.name, parseTensor("true", tf::DT_BOOL));
        answer.inputs.assign(op.inputs.begin() + 1, op.inputs.end());
        placeBeside(patch, handle, answer);
        op = std::move(answer);
    } else {
        return false;
    }
    return true;
}

void rewriteHandleUsers(PatchBuilder& patch, const Handles& handles)
{
    const Graph& graph = patch.graph();
    std::map<OpId, DType> users;
    for (const auto& [tensor, handle] : handles) {
        if (!isVariable(graph.op(tensor.op)))
            users.emplace(tensor.op, handle.dtype);
        for (const Use& use : graph.uses(tensor))
            if (takesHandle(graph, use))
                users.emplace(use.op, handle.dtype);
    }
    // Switches first, since a pivot takes its dtype from them.
    for (const bool takesSwitches : {true, false})
        for (const auto& [id, type] : users)
            if (isSwitch(graph.op(id)) == takesSwitches &&
                (graph.op(id).inputs.empty() || !readByValue(patch, id, type)))
                retypeCarrier(patch.edit(id), id, handles);
}
} // namespace

void readVariablesByValue(PatchBuilder& patch, std::span<const OpId> variables)
{
    patch.commit();
    const HandleFlow flow = traceHandles(patch.model(), variables);
    // Headers come first, since an op whose type is a function takes its definition from there.
    for (const auto& [name, handles] : flow)
        if (!name.empty())
            patch.setFunction(withValueArguments(*patch.model().library.find(name), handles));
    for (const auto& [name, handles] : flow) {
        patch.enter(name);
        rewriteHandleUsers(patch, handles);
    }
    patch.enter({});
}
} // namespace graft
