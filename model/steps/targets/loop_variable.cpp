#include "model/steps/targets/loop_variable.h"

#include "model/base/text.h"
#include "model/eval/array.h"
#include "model/graph/calls.h"

namespace graft {
namespace {
/// Declares an argument, or with `given` a result.
Function withEnd(Function function, DType type, std::optional<Tensor> given = {})
{
    const auto header = std::make_shared<tf::FunctionDef>(*function.header);
    tf::OpDef& signature = *header->mutable_signature();
    tf::OpDef::ArgDef& declared = given ? *signature.add_output_arg() : *signature.add_input_arg();
    const OpId id = function.body.idLimit();
    declared.set_name(cat(given ? "carried_on_" : "carried_", id));
    declared.set_type(type);
    header->mutable_attr()->erase("_input_shapes");
    Op end{.kind = given ? OpKind::Result : OpKind::Argument,
           .name = declared.name(),
           .type = given ? dataResultType : argumentType,
           .inputs = given ? std::vector{*given} : std::vector<Tensor>()};
    end.attrs.set("T", typeAttr(type));
    function.body.apply(std::vector<OpChange>{{id, nullptr, std::make_shared<const Op>(std::move(end))}},
                        Direction::Forward);
    function.header = header;
    return function;
}

/// Other loops may have the same condition, so this one gets a copy.
tf::AttrValue conditionWithArgument(PatchBuilder& patch, tf::AttrValue named, DType type)
{
    Function condition = withEnd(*patch.model().library.find(named.func().name()), type);
    while (patch.model().library.find(named.func().name()))
        named.mutable_func()->mutable_name()->push_back('_');
    const auto header = std::make_shared<tf::FunctionDef>(*condition.header);
    header->mutable_signature()->set_name(named.func().name());
    condition.header = header;
    patch.setFunction(std::move(condition));
    return named;
}
} // namespace

void carryThroughLoop(PatchBuilder& patch, Tensor tensor)
{
    const std::string body = patch.function();
    const DType type = patch.graph().dtype(tensor);
    const std::vector<Caller> loops = callersOf(patch.model(), body);
    patch.enter({});
    patch.setFunction(withEnd(withEnd(*patch.model().library.find(body), type), type, tensor));
    for (const Caller& caller : loops) {
        patch.enter(caller.function);
        Op loop = patch.op(caller.op);
        const OpId start = patch.add(makeConst(patch.freeName(loop.name + "/carried"), Array(type, {}).toProto()));
        loop.inputs.insert(loop.inputs.begin() + std::ssize(loop.dataInputs()), {start, 0});
        tf::AttrValue types = loop.attr("T");
        types.mutable_list()->add_type(type);
        loop.attrs.set("T", std::move(types));
        loop.attrs.erase("_output_shapes");
        if (tf::AttrValue shapes = loop.attr("output_shapes"); shapes.list().shape_size() > 0) {
            shapes.mutable_list()->add_shape()->set_unknown_rank(true);
            loop.attrs.set("output_shapes", std::move(shapes));
        }
        loop.attrs.set("cond", conditionWithArgument(patch, loop.attr("cond"), type));
        // Its record may declare a full type for each output.
        loop.source = nullptr;
        patch.edit(caller.op) = std::move(loop);
        patch.commit();
    }
    patch.enter(body);
}
} // namespace graft
