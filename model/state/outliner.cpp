#include "model/state/outliner.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/branches.h"
#include "model/graph/loop_frames.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/state/serving.h"
#include "model/state/table_saveables.h"

namespace graft {
namespace {
/// A larger constant is bound to a function and not copied into it, so that the file has it once.
constexpr std::size_t mostCopiedConstantBytes = 1024;
} // namespace

/// Makes one function.
class Outliner::Copier {
public:
    Copier(Outliner& outliner, const std::string& name)
        : m_outliner(outliner)
        , m_top(outliner.m_model.top)
        , m_builder(name)
    {
    }

    void run(const Ends& ends)
    {
        for (const End& input : ends.inputs) {
            m_arguments[input.tensor] = m_builder.addArgument(input.key, knownType(input.tensor), input.declaredShape);
            if (isPlaceholder(m_top.op(input.tensor.op)))
                m_alwaysReady.insert(input.tensor.op);
        }
        collect(ends.outputs);
        const std::vector<OpId> ops = m_needed.ids();
        for (const OpId id : ops)
            m_copies[id] = m_builder.add(unwired(m_top.op(id)));
        for (const OpId id : ops)
            wire(id);
        for (const End& output : ends.outputs)
            if (!output.tensor.isControl())
                m_builder.addResult(inside(output.tensor), knownType(output.tensor));
        if (std::ranges::all_of(ends.outputs, [](const End& output) { return output.tensor.isControl(); }))
            m_builder.addResult({m_builder.add(makeStringConst("done", {""})), 0}, tf::DT_STRING);
        markEffects(ops);
        m_outliner.addFunction(m_builder.finish(), m_bound);
    }

private:
    DType knownType(Tensor tensor) const
    {
        if (m_top.dtype(tensor) == tf::DT_INVALID)
            throw Refusal(cat("the dtype of ", tensorName(m_top, tensor), " is not known"));
        return baseType(m_top.dtype(tensor));
    }

    void collect(const std::vector<End>& outputs)
    {
        std::vector<Tensor> pending(outputs.size());
        std::ranges::transform(outputs, pending.begin(), &End::tensor);
        while (!pending.empty()) {
            const Tensor tensor = pending.back();
            pending.pop_back();
            if (m_arguments.contains(tensor) || (tensor.isControl() && m_alwaysReady.contains(tensor.op)))
                continue;
            const Op& op = m_top.op(tensor.op);
            const int object = tensor.isControl() && !op.inputs.empty()
                                   ? noObject
                                   : m_outliner.objectAt({tensor.op, std::max(tensor.port, 0)});
            if (object != noObject && tensor.isControl())
                m_alwaysReady.insert(tensor.op);
            else if (object != noObject)
                bind(tensor, object);
            else if (m_needed.insert(tensor.op))
                pending.insert(pending.end(), op.inputs.rbegin(), op.inputs.rend());
        }
    }

    void bind(Tensor tensor, int object)
    {
        const tf::SavedObject& saved = m_outliner.m_objects[object];
        const Op& op = m_top.op(tensor.op);
        const DType type = saved.has_variable() ? tf::DT_RESOURCE : knownType(tensor);
        const auto [argument, isNew] = m_boundArguments.try_emplace(object);
        if (isNew) {
            argument->second = m_builder.addArgument(
                op.name, type,
                saved.has_constant() ? shapeFromProto(op.attr("value").tensor().tensor_shape()) : Dims());
            if (saved.has_variable())
                m_builder.describeResource(saved.variable().dtype(), shapeFromProto(saved.variable().shape()));
            m_bound.push_back(object);
        }
        m_arguments[tensor] = argument->second;
        // Python has only variables that are passed as handles.
        if (isRef(m_top.dtype(tensor)))
            m_arguments[tensor] = {m_builder.add(makeVariableRead(op.name, argument->second, m_top.dtype(tensor))), 0};
    }

    static Op unwired(Op op)
    {
        if (op.kind != OpKind::Node)
            throw Refusal(cat("it reads ", op.name, ", which is not in the graph"));
        if (isPlaceholder(op))
            throw Refusal(cat("it needs ", op.name, ", which nothing feeds"));
        op.inputs.clear();
        op.attrs.erase("_class");
        return op;
    }

    Tensor inside(Tensor tensor) const
    {
        if (const auto argument = m_arguments.find(tensor); argument != m_arguments.end())
            return argument->second;
        const Op& op = m_top.op(tensor.op);
        if (!tensor.isControl() && !outputPlace(op, tensor.port).argument)
            throw Refusal(
                cat("it reads ", op.name, ", and a function cannot name the outputs of the unknown type ", op.type));
        return {m_copies.at(tensor.op), tensor.port};
    }

    void wire(OpId id)
    {
        const Op& op = m_top.op(id);
        for (int slot = 0; slot < std::ssize(op.inputs); ++slot) {
            const Tensor input = op.inputs[slot];
            if (!input.isControl() && m_arguments.contains(input) && isRef(inputType(op, slot)))
                throw Refusal(cat(op.name, " needs a reference to ", m_top.op(input.op).name,
                                  ", and Python has no such variables (freeze that model first)"));
            if (!input.isControl() || m_copies.contains(input.op))
                m_builder.edit(m_copies[id]).inputs.push_back(inside(input));
        }
    }

    /// An op on a branch or in a loop runs when the ops behind it need it, and may not be waited for from outside.
    void markEffects(const std::vector<OpId>& ops)
    {
        const Branches branches(m_top);
        const LoopFrames frames(m_top);
        for (const OpId id : ops) {
            const Op& op = m_top.op(id);
            if ((op.isStateful() || isNoOp(op)) && !makesResource(op) && !branches.hold({id, controlPort}) &&
                frames.outermostLoop(id) == LoopFrames::root)
                m_builder.addEffect(m_copies[id]);
        }
    }

    Outliner& m_outliner;
    const Graph& m_top;
    FunctionBuilder m_builder;
    /// The top-level tensors that the function is given, and what stands for each inside it.
    std::map<Tensor, Tensor> m_arguments;
    std::map<int, Tensor> m_boundArguments;
    std::vector<int> m_bound;
    /// Ops that need not be waited for.
    OpSet m_alwaysReady;
    OpSet m_needed;
    std::unordered_map<OpId, OpId> m_copies;
};

Outliner::Outliner(Model& model, const ModelState& state, ObjectGraph& objects)
    : m_model(model)
    , m_state(state)
    , m_objects(objects)
{
    for (int id = 0; id < objects.size(); ++id)
        if (objects[id].has_constant() && !objects.isDropped(id))
            m_opObjects.emplace(model.top.find(objects[id].constant().operation()), id);
    findAssets();
}

void Outliner::findAssets()
{
    std::map<int, int> objectsByIndex;
    for (int id = 0; id < m_objects.size(); ++id)
        if (m_objects[id].has_asset() && !m_objects.isDropped(id))
            objectsByIndex.emplace(m_objects[id].asset().asset_file_def_index(), id);
    const Graph& top = m_model.top;
    for (int index = 0; index < m_model.meta->asset_file_def_size(); ++index) {
        const OpId path = assetOp(top, m_model.meta->asset_file_def(index));
        if (path == noOp)
            continue;
        tf::SavedObject asset;
        asset.mutable_asset()->set_asset_file_def_index(index);
        const int object = objectsByIndex.contains(index) ? objectsByIndex[index] : m_objects.add(std::move(asset));
        m_opObjects[path] = object;
        // The init op keeps the path in a variable that only session loaders have, so its reads are the asset too.
        for (const Use& use : top.uses(path))
            if (top.op(use.op).has(Trait::AssignsVariable) && use.slot == 1)
                for (const Use& read : top.uses(top.op(use.op).inputs[0]))
                    if (top.op(read.op).has(Trait::GivesVariableValue) && top.dtype({read.op, 0}) == tf::DT_STRING)
                        m_opObjects[read.op] = object;
    }
}

int Outliner::objectAt(Tensor tensor)
{
    if (const ResourceId id = m_state.flow().madeAt(tensor); id != noResource)
        return id == m_beingCreated ? noObject : objectOf(id);
    const Op& op = m_model.top.op(tensor.op);
    const bool isLarge = isConst(op) && op.inputs.empty() && op.attr("value").ByteSizeLong() > mostCopiedConstantBytes;
    const auto known = m_opObjects.find(tensor.op);
    if (known != m_opObjects.end())
        return isLarge || !m_objects[known->second].has_constant() ? known->second : noObject;
    if (!isLarge)
        return noObject;
    tf::SavedObject constant;
    constant.mutable_constant()->set_operation(op.name);
    return m_opObjects[tensor.op] = m_objects.add(std::move(constant));
}

int Outliner::addVariableObject(ResourceId id)
{
    const Binding& binding = m_state.binding(id);
    const Op& maker = *m_state.resources()[id].maker;
    const auto [entry, isNew] = m_addedVariables.try_emplace(binding.names[0].key);
    if (!isNew)
        return entry->second;
    const auto stored = m_model.values ? m_model.values->typeOf(binding.names[0].key) : std::nullopt;
    tf::SavedObject object;
    tf::SavedVariable& variable = *object.mutable_variable();
    variable.set_name(maker.name);
    variable.set_dtype(baseType(maker.attr("dtype").type()));
    *variable.mutable_shape() =
        stored && !isResourceVariable(maker) ? shapeToProto(stored->second) : maker.attr("shape").shape();
    variable.set_trainable(binding.isTrainable);
    entry->second = m_objects.add(std::move(object));
    m_objects.store(entry->second, objectWithNames(binding.names));
    return entry->second;
}

int Outliner::objectOf(ResourceId id)
{
    const Resource& resource = m_state.resources()[id];
    const Binding& binding = m_state.binding(id);
    if (binding.object != noObject)
        return binding.object;
    if (resource.kind == ResourceKind::Variable)
        return binding.names.empty() ? noObject : addVariableObject(id);
    if (resource.handle.op == noOp || m_model.top.dtype(resource.handle) != tf::DT_RESOURCE)
        return noObject;
    if (m_resourceObjects.contains(id))
        return m_resourceObjects[id];

    tf::SavedObject saved;
    saved.mutable_resource();
    const int object = m_resourceObjects[id] = m_objects.add(std::move(saved));
    renewCreator(id);
    if (binding.names.size() == 2) {
        m_objects.store(object, objectWithNames(binding.names));
        addTableSaveable(*this, m_objects, object, *resource.maker);
    }
    return object;
}

void Outliner::outlineCreators()
{
    while (!m_creatorsToOutline.empty()) {
        m_beingCreated = m_creatorsToOutline.back();
        m_creatorsToOutline.pop_back();
        const std::string function =
            outline("create_resource", {.outputs = {{m_state.resources()[m_beingCreated].handle}}});
        m_objects.setChild(objectOf(m_beingCreated), "_create_resource", addProcedure(function, tf::DT_RESOURCE));
    }
    m_beingCreated = noResource;
}

std::string Outliner::freeFunctionName(const std::string& stem)
{
    std::string plain = parameterName(stem);
    std::erase_if(plain, [](unsigned char byte) { return byte >= 0x80; });
    for (;;)
        if (std::string name = cat("__inference_", plain, '_', ++m_lastNumber);
            !m_model.library.find(name) && !m_objects.proto().concrete_functions().contains(name))
            return name;
}

tf::SavedConcreteFunction& Outliner::addFunction(Function function, const std::vector<int>& boundObjects)
{
    tf::SavedConcreteFunction& described = (*m_objects.proto().mutable_concrete_functions())[function.name()];
    described.mutable_bound_inputs()->Assign(boundObjects.begin(), boundObjects.end());
    m_model.library.set(std::make_shared<const Function>(std::move(function)));
    return described;
}

std::string Outliner::outline(const std::string& stem, const Ends& ends)
{
    std::string name = freeFunctionName(stem);
    Copier(*this, name).run(ends);
    return name;
}

int Outliner::addProcedure(const std::string& function, DType result)
{
    tf::SavedConcreteFunction& described = m_objects.proto().mutable_concrete_functions()->at(function);
    *described.mutable_canonicalized_input_signature() = callArguments({});
    *described.mutable_output_signature() = structureOf({"", result, Dims()});
    tf::SavedObject object;
    object.mutable_function()->add_concrete_functions(function);
    *object.mutable_function()->mutable_function_spec() = functionSpecOf({});
    *object.mutable_function()->mutable_function_spec()->mutable_input_signature() = tupleOf({});
    return m_objects.add(std::move(object));
}
} // namespace graft
