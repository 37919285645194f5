#include "model/graph/fused_ops.h"

#include "model/base/text.h"
#include "model/base/words.h"
#include "model/graph/graph_builder.h"

namespace graft {
namespace {
std::string plainTypeOf(const Op& op)
{
    return op.type == "_FusedConv2D"                 ? "Conv2D"
           : op.type == "_FusedMatMul"               ? "MatMul"
           : op.type == "FusedDepthwiseConv2dNative" ? "DepthwiseConv2dNative"
                                                     : "";
}

/// Builds plain ops one after the other, each on the result of the one before.
class Unfuser {
public:
    Unfuser(const Op& fused, const std::function<OpId(Op)>& add) : m_fused(fused), m_add(add) {}

    /// It takes over the attrs that it knows.
    Op make(const std::string& type, std::vector<Tensor> inputs) const
    {
        Op op = makeOp(cat(m_fused.name, '/', type), type, std::move(inputs));
        op.device = m_fused.device;
        op.attrs.set("T", typeAttr(tf::DT_FLOAT));
        for (const auto& [key, value] : m_fused.attrs)
            if (findAttrDef(*op.definition, key))
                op.attrs.set(key, value);
        if (type == "LeakyRelu")
            op.attrs.set("alpha", m_fused.attr("leakyrelu_alpha"));
        return op;
    }

    Tensor add(Op op) const { return {m_add(std::move(op)), 0}; }

    /// Relu(x) + alpha * (x - Relu(x)), which needs no constant.
    Op prelu(Tensor x, Tensor alpha) const
    {
        const Tensor positive = add(make("Relu", {x}));
        return make("AddV2", {positive, add(make("Mul", {add(make("Sub", {x, positive})), alpha}))});
    }

private:
    const Op& m_fused;
    const std::function<OpId(Op)>& m_add;
};

Graph withPlainOpsIn(const Graph& graph)
{
    GraphBuilder builder(graph);
    std::vector<OpChange> changes;
    for (const OpId id : graph.nodes())
        if (isFusedOp(graph.op(id)))
            changes.push_back({id, graph.record(id), std::make_shared<Op>(unfuse(graph.op(id), [&](Op op) {
                                   return builder.add(std::move(op));
                               }))});
    Graph plain = builder.finish();
    plain.apply(changes, Direction::Forward);
    return plain;
}
} // namespace

std::shared_ptr<const OpTable> tfjsOnlyOps()
{
    const auto list = std::make_shared<tf::OpList>();
    tf::OpDef& depthwise = *list->add_op() = *builtinOps().find("_FusedDepthwiseConv2dNative");
    depthwise.set_name("FusedDepthwiseConv2dNative");
    if (!findAttrDef(depthwise, "explicit_paddings"))
        *depthwise.add_attr() = *findAttrDef(*builtinOps().find("Conv2D"), "explicit_paddings");
    tf::OpDef& prelu = *list->add_op() = *builtinOps().find("Mul");
    prelu.set_name("Prelu");
    prelu.set_is_commutative(false);
    prelu.mutable_input_arg(1)->set_name("alpha");
    prelu.mutable_attr(0)->mutable_default_value()->set_type(tf::DT_FLOAT);
    return std::make_shared<const OpTable>(list);
}

bool isFusedOp(const Op& op)
{
    if (op.type == "Prelu")
        return op.dataInputs().size() == 2;
    if (plainTypeOf(op).empty())
        return false;
    std::size_t inputs = 2;
    for (const std::string& part : op.attr("fused_ops").list().s()) {
        const bool takesInput = part == "BiasAdd" || part == "Prelu";
        inputs += takesInput ? 1 : 0;
        if (!takesInput &&
            std::ranges::count(Words{"NoOp", "Relu", "Relu6", "Elu", "LeakyRelu", "Sigmoid", "Tanh"}, part) == 0)
            return false;
    }
    return op.dataInputs().size() == inputs;
}

Op unfuse(const Op& fused, const std::function<OpId(Op)>& add)
{
    const Unfuser unfuser(fused, add);
    const std::vector<Tensor> inputs = fused.dataInputs();
    Op last = fused.type == "Prelu" ? unfuser.prelu(inputs[0], inputs[1])
                                    : unfuser.make(plainTypeOf(fused), {inputs[0], inputs[1]});
    for (const OpId awaited : fused.controlInputs())
        last.addControlInput(awaited);
    auto next = inputs.begin() + 2;
    for (const std::string& part : fused.attr("fused_ops").list().s()) {
        // It stands where there is no bias.
        if (part == "NoOp")
            continue;
        const Tensor x = unfuser.add(std::move(last));
        last = part == "Prelu" ? unfuser.prelu(x, *next++)
                               : unfuser.make(part, part == "BiasAdd" ? std::vector{x, *next++} : std::vector{x});
    }
    last.name = fused.name;
    return last;
}

Model withPlainOps(Model model)
{
    if (!model.origin.capabilities.holdsFusedOps)
        return model;
    model.top = withPlainOpsIn(model.top);
    const Library fused = model.library;
    for (const FunctionPtr& function : fused.functions())
        model.library.set(std::make_shared<const Function>(Function{function->header, withPlainOpsIn(function->body)}));
    return model;
}
} // namespace graft
