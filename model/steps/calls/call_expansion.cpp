#include "model/steps/calls/call_expansion.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/colocation.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/walk/walk.h"

#include <algorithm>

// A call runs its body after its control inputs, and ends when the body's results and side effects are done. To keep
// both promises, the copied body waits for one NoOp, the gate, wherever order could matter, and the call itself lives
// on as an Identity of the results that waits for the side effects. So every name that could be fetched still can.

namespace graft {
namespace {
/// The scope of a call's ops: its name, less the middle where calls nest so deep that names would grow without end.
std::string scopeOfCall(const std::string& name)
{
    constexpr std::size_t longestScope = 400;
    const std::size_t slash = name.find('/');
    if (name.size() <= longestScope || slash == std::string::npos)
        return name;
    return cat(name.substr(0, slash), "/.../", baseName(name));
}

class CallExpansion {
public:
    CallExpansion(PatchBuilder& patch, OpId id, const Function& callee, const CallGuards& guards, CopyNames names)
        : m_patch(patch)
        , m_id(id)
        , m_call(patch.op(id))
        , m_callee(callee)
        , m_body(callee.body)
        , m_guards(guards)
        , m_names(names)
    {
    }

    std::vector<OpId> run()
    {
        bindArguments();
        std::vector<OpId> copies;
        for (const OpId id : m_body.nodes())
            m_outside[id] = {copies.emplace_back(m_patch.add(unwiredCopy(m_body.op(id)))), 0};
        for (const OpId id : m_body.nodes())
            wire(m_body.op(id), m_patch.edit(m_outside.at(id).op));
        passOnResults();
        return copies;
    }

private:
    std::string scoped(const std::string& name) { return m_patch.freeName(cat(scopeOfCall(m_call.name), '/', name)); }

    void bindArguments()
    {
        const std::vector<Tensor> inputs = m_call.dataInputs();
        const auto nodes = m_body.nodes();
        const bool isStateful = std::ranges::any_of(nodes, [&](OpId id) { return m_body.op(id).isStateful(); });
        std::vector<Tensor> awaited;
        for (const OpId id : m_call.controlInputs())
            awaited.push_back({id, controlPort});
        m_gatesAll = m_guards.isInControlFlow || !awaited.empty();
        for (int at = 0; const OpId id : m_body.ops(OpKind::Argument)) {
            Tensor input = inputs[at++];
            // Waiting for the producer itself would run it although its output is fed, and ignore a Switch's choice.
            if (m_guards.isInControlFlow || (isStateful && m_guards.ordersEffects(input))) {
                const DType type = inputType(m_call, at - 1);
                input = {m_patch.add(makeIdentity(scoped(m_body.op(id).name), input, type)), 0};
                awaited.push_back({input.op, controlPort});
            }
            m_outside[id] = input;
        }
        if (!awaited.empty())
            m_gate = m_patch.add(makeOp(scoped("inputs_ready"), "NoOp", std::move(awaited)));
    }

    /// The value that the call gives one of the function's own attrs.
    const tf::AttrValue& boundAttr(const std::string& key) const
    {
        if (m_call.type == m_callee.name())
            return m_call.attr(key);
        const auto& given = m_call.attr("f").func().attr();
        if (given.contains(key))
            return given.at(key);
        const tf::OpDef::AttrDef* declared = findAttrDef(m_callee.header->signature(), key);
        return declared ? declared->default_value() : tf::AttrValue::default_instance();
    }

    void bindPlaceholders(tf::AttrValue& outer) const
    {
        for (std::vector<tf::AttrValue*> pending{&outer}; !pending.empty();) {
            tf::AttrValue& value = *pending.back();
            pending.pop_back();
            std::vector<tf::NameAttrList*> functions;
            if (value.value_case() == tf::AttrValue::kPlaceholder)
                value = boundAttr(value.placeholder());
            else if (value.has_func())
                functions.push_back(value.mutable_func());
            else if (value.has_list())
                for (tf::NameAttrList& function : *value.mutable_list()->mutable_func())
                    functions.push_back(&function);
            for (tf::NameAttrList* function : functions)
                for (auto& [key, inner] : *function->mutable_attr())
                    pending.push_back(&inner);
        }
    }

    Op unwiredCopy(const Op& original)
    {
        Op copy = original;
        copy.name = m_names == CopyNames::Unchanged ? m_patch.freeName(original.name) : scoped(original.name);
        copy.inputs.clear();
        if (copy.device.empty())
            copy.device = m_call.device;
        for (const auto& [key, value] : original.attrs) {
            if (value->value_case() != tf::AttrValue::kPlaceholder && !value->has_func() &&
                value->list().func().empty())
                continue;
            tf::AttrValue bound = *value;
            bindPlaceholders(bound);
            copy.attrs.set(key, std::move(bound));
        }
        if (isEnter(copy))
            copy.attrs.set("frame_name", stringAttr(cat(m_call.name, '/', original.attr("frame_name").s())));
        if (original.attr("use_node_name_sharing").b() && original.attr("shared_name").s().empty())
            copy.attrs.set("shared_name", stringAttr(original.name));
        return copy;
    }

    Tensor outside(Tensor inner) const
    {
        const Tensor place = m_outside.at(inner.op);
        const bool isArgument = m_body.op(inner.op).kind == OpKind::Argument;
        return isArgument && !inner.isControl() ? place : Tensor{place.op, inner.port};
    }

    void wire(const Op& original, Op& copy) const
    {
        for (const Tensor input : original.inputs)
            copy.inputs.push_back(outside(input));
        const bool isFirst = std::ranges::all_of(
            original.inputs, [&](Tensor input) { return m_body.op(input.op).kind == OpKind::Argument; });
        if (m_gate != noOp && (m_gatesAll ? isFirst : original.isStateful()))
            copy.addControlInput(m_gate);
        const auto rename = [&](const std::string& name) {
            const OpId id = m_body.find(name);
            return id == noOp ? std::string() : m_patch.op(m_outside.at(id).op).name;
        };
        if (std::optional<Attrs> attrs = mapColocation(copy, rename))
            copy.attrs = std::move(*attrs);
    }

    /// The control outputs, and the stateful ops that no result needs: a call runs those too.
    std::vector<OpId> sideEffects() const
    {
        std::vector<OpId> effects;
        const std::vector<OpId> results = m_body.ops(OpKind::Result);
        for (const OpId id : results)
            std::ranges::copy(m_body.op(id).controlInputs(), std::back_inserter(effects));
        const OpSet needed = walkBackward(m_body, results, {.control = true});
        std::vector<OpId> switches = m_body.nodes();
        std::erase_if(switches, [&](OpId id) { return !isSwitch(m_body.op(id)); });
        // Waiting for an op on a dead branch would make the results dead.
        const OpSet conditional = walkForward(
            m_body, switches,
            {.control = true, .admits = [&](OpId id) { return !isMerge(m_body.op(id)) && !isExit(m_body.op(id)); }});
        for (const OpId id : m_body.nodes())
            if (!needed.contains(id) && m_body.op(id).isStateful() && !conditional.contains(id))
                effects.push_back(id);
        return effects;
    }

    void passOnResults()
    {
        const std::vector<OpId> results = resultsOf(m_callee);
        Op op = makeOp(m_call.name, results.empty() ? "NoOp" : results.size() == 1 ? "Identity" : "IdentityN");
        op.device = m_call.device;
        tf::AttrValue types;
        for (int port = 0; const OpId id : results) {
            op.inputs.push_back(outside(m_body.op(id).inputs[0]));
            types.mutable_list()->add_type(baseType(outputType(m_call, port++)));
        }
        if (!results.empty())
            op.attrs.set("T", results.size() == 1 ? typeAttr(types.list().type(0)) : types);
        for (const auto& [key, value] : m_call.attrs)
            if (key == "_class" || key == "_output_shapes")
                op.attrs.set(key, value);
        for (OpSet awaited; const OpId id : sideEffects())
            if (awaited.insert(m_outside.at(id).op))
                op.inputs.push_back({m_outside.at(id).op, controlPort});
        if (m_gate != noOp)
            op.addControlInput(m_gate);
        m_patch.edit(m_id) = std::move(op);
    }

    PatchBuilder& m_patch;
    OpId m_id;
    Op m_call;
    const Function& m_callee;
    const Graph& m_body;
    const CallGuards& m_guards;
    CopyNames m_names;
    /// For an argument, the tensor that is passed; for any other op of the body, its copy.
    std::unordered_map<OpId, Tensor> m_outside;
    OpId m_gate = noOp;
    bool m_gatesAll = false;
};
} // namespace

std::optional<std::string> obstacleToInlining(const Op& call, const Function& callee, bool atTopLevel)
{
    const Graph& body = callee.body;
    const tf::OpDef& signature = callee.header->signature();
    if (std::ranges::any_of(signature.input_arg(), isList) || std::ranges::any_of(signature.output_arg(), isList))
        return cat(callee.name(), " takes or gives a list of tensors as one argument");
    if (std::ssize(call.dataInputs()) != signature.input_arg_size() || outputCount(call) != signature.output_arg_size())
        return cat("its inputs or outputs do not match those of ", callee.name());
    const auto isUnset = [&](OpId id) { return id == noOp || body.op(id).dataInputs().size() != 1; };
    if (!body.ops(OpKind::Missing).empty() || std::ranges::any_of(resultsOf(callee), isUnset))
        return cat(callee.name(), " has a dangling input or result");
    for (const OpId id : body.nodes())
        if (atTopLevel && !body.op(id).opaqueOutputs.empty())
            return cat(callee.name(), " reads ", body.op(id).name, ", whose type ", body.op(id).type,
                       " is unknown, so its outputs cannot be numbered");
    return std::nullopt;
}

std::vector<OpId> expandCall(PatchBuilder& patch, OpId call, const Function& callee, const CallGuards& guards,
                             CopyNames names)
{
    return CallExpansion(patch, call, callee, guards, names).run();
}
} // namespace graft
