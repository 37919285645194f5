#include "model/onnx/control_flow.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/lists.h"
#include "model/onnx/recurrent.h"

// Both kinds of cond become an If, and both kinds of loop a Loop. TensorFlow 1's have no functions, so their ops are
// found by asking for a result in a scope of its own, which hands each Switch or Enter on to the scope around it.

namespace graft::onnx {
namespace {
/// As it crosses the border of a body.
Wire carried(Net& net, const Value& value, DType type)
{
    return value.isList() ? sequenceOf(net, value) : net.cast(plain(net, value), baseType(type));
}

/// Runs `fill` with the net in a new body, whose outputs it gives.
std::shared_ptr<Body> bodyOf(Net& net, const std::function<Wires()>& fill)
{
    constexpr int deepest = 24;
    constexpr int firstWithSequenceIdentity = 14;
    int depth = 0;
    for (const Body* each = net.body; each; each = each->outer)
        if (++depth > deepest)
            throw Unwritable("is nested too deeply, or calls itself");
    auto body = std::make_shared<Body>(Body{net.body});
    net.bodies.push_back(body);
    Body* const outer = std::exchange(net.body, body.get());
    const int firstNew = net.wireCount();
    // Each output has to be a result of its own, of a node inside.
    for (const Wire wire : fill()) {
        const bool isOwn =
            wire.id >= firstNew && std::ranges::count(body->outputs, wire) == 0 &&
            std::ranges::any_of(body->nodes, [&](const Node& node) { return &node == net.source(wire).node; });
        if (!isOwn && wire.isList && net.opset < firstWithSequenceIdentity)
            throw Unwritable("hands on a list as it is, which needs opset 14");
        body->known.clear();
        body->outputs.push_back(isOwn ? wire : net.addAsItIs({"Identity", {}, {wire}, {}, {}}, {wire})[0]);
    }
    net.body = outer;
    return body;
}

Wire truthOf(Net& net, const Value& condition)
{
    if (condition.type() != tf::DT_BOOL && !condition.shape.value_or(Dims{1}).empty())
        throw Unwritable("has a condition that is no scalar");
    return net.cast(plain(net, condition), tf::DT_BOOL);
}

/// What does not change is read from outside, and stays as it is.
Values loop(Net& net, Values values, const std::vector<DType>& types, const std::vector<bool>& changes,
            const std::function<Value(const Values&)>& condition, const std::function<Values(const Values&)>& step)
{
    Wires inputs{{}, truthOf(net, condition(values))};
    std::vector<std::size_t> changing;
    for (std::size_t at = 0; at < values.size(); ++at) {
        if (changes[at]) {
            changing.push_back(at);
            inputs.push_back(carried(net, values[at], types[at]));
        }
    }
    if (changing.empty())
        return values;
    const Wires initial(inputs.begin() + 2, inputs.end());
    const std::string stem = net.stem;
    const auto body = bodyOf(net, [&] {
        std::ignore = net.input({.type = tf::DT_INT64}, stem + "/iteration");
        std::ignore = net.input({.type = tf::DT_BOOL}, stem + "/goes_on");
        Values inside = values;
        for (std::size_t at = 0; at < changing.size(); ++at)
            inside[changing[at]] = net.input(initial[at], cat(stem, "/variable_", changing[at]));
        const Values next = step(inside);
        Wires outputs{{}};
        for (std::size_t at = 0; at < changing.size(); ++at) {
            inside[changing[at]] = outputs.emplace_back(carried(net, next.at(changing[at]), types[changing[at]]));
            if (outputs.back().isList != initial[at].isList)
                throw Unwritable("carries a list that cannot be written");
        }
        outputs[0] = truthOf(net, condition(inside));
        return outputs;
    });
    const Wires results = net.addAsItIs({"Loop", {}, inputs, {}, {{"body", body}}}, initial);
    for (std::size_t at = 0; at < changing.size(); ++at)
        values[changing[at]] = results[at];
    return values;
}

/// The function has to give `resultCount` results, by default the op's own.
Values call(Site& site, const std::string& function, std::span<const Value> arguments,
            std::optional<int> resultCount = {})
{
    const std::unique_ptr<Place> place = site.place.inside(site.id, function);
    const FunctionInterface ends(*site.place.model.library.find(function));
    if (ends.arguments.size() != arguments.size() || std::ranges::count(ends.results, noOp) > 0 ||
        std::ssize(ends.results) != resultCount.value_or(site.place.graph.portCount(site.id)))
        throw Unwritable(cat("does not fit the function ", function));
    Scope scope(site.net, *place, site.scope.progress);
    scope.prefix = cat(site.scope.prefix, site.op.name, '/');
    for (std::size_t at = 0; at < arguments.size(); ++at)
        scope.bind({ends.arguments[at], 0}, arguments[at]);
    Values results;
    for (const OpId result : ends.results)
        results.push_back(scope.valueOf(place->graph.op(result).inputs.at(0)));
    return results;
}

std::vector<DType> resultTypesOf(const Site& site)
{
    std::vector<DType> types(site.place.graph.portCount(site.id));
    for (int port = 0; port < std::ssize(types); ++port)
        types[port] = site.place.graph.dtype({site.id, port});
    return types;
}

Values functionalIf(Site& site)
{
    return branch(site.net, truthOf(site.net, site[0]), resultTypesOf(site), [&](bool isThen) {
        return call(site, site.op.attr(isThen ? "then_branch" : "else_branch").func().name(),
                    std::span(site.inputs).subspan(1));
    });
}

/// An index that names no branch takes the last.
Values casesFrom(Site& site, int first)
{
    const auto& functions = site.op.attr("branches").list().func();
    if (first >= functions.size())
        throw Unwritable("has no branches");
    const auto own = [&] { return call(site, functions[first].name(), std::span(site.inputs).subspan(1)); };
    if (first + 1 == functions.size())
        return own();
    return branch(site.net, site.spell(cat("Equal(a, ", first, ')')), resultTypesOf(site),
                  [&](bool isThen) { return isThen ? own() : casesFrom(site, first + 1); });
}

Values functionalLoop(Site& site)
{
    const std::string& body = site.op.attr("body").func().name();
    const Function* function = site.place.model.library.find(body);
    if (!function || FunctionInterface(*function).results.size() != site.inputs.size())
        throw Unwritable(cat("does not fit the function ", body));
    if (std::optional<Values> layer = recurrentLayer(site))
        return std::move(*layer);
    std::vector<bool> changes;
    for (const FunctionInterface ends(*function); changes.size() < site.inputs.size();)
        changes.push_back(!ends.passesThrough(static_cast<int>(changes.size())));
    return loop(
        site.net, site.inputs, resultTypesOf(site), changes,
        [&](const Values& values) { return call(site, site.op.attr("cond").func().name(), values, 1)[0]; },
        [&](const Values& values) { return call(site, body, values); });
}

Values merging(Site& site)
{
    const std::vector<Tensor> inputs = site.op.dataInputs();
    if (inputs.size() == 1)
        return site.scope.valueOf(inputs[0]);
    const std::optional<Place::Side> first = inputs.size() == 2 ? site.place.sideOf(inputs[0]) : std::nullopt;
    const std::optional<Place::Side> second = first ? site.place.sideOf(inputs[1]) : std::nullopt;
    if (!second || first->predicate != second->predicate || first->port == second->port)
        throw Unwritable("does not join the two branches of one cond");
    const Wire condition = truthOf(site.net, site.scope.valueOf(first->predicate));
    return branch(site.net, condition, {site.resultType()}, [&](bool isThen) {
        Scope scope(site.net, site.place, site.scope.progress, &site.scope, first->predicate);
        scope.prefix = site.scope.prefix;
        return scope.valueOf(inputs[(first->port == 1) == isThen ? 0 : 1]);
    });
}

Values switching(Site& site)
{
    Scope* outer = site.scope.outer;
    if (!outer || !site.scope.predicate)
        throw Unwritable("has a result that exists on one branch only");
    const bool isOwn = site.scope.predicate == behindIdentities(site.place.graph, site.op.inputs[1]);
    return Values(2, outer->valueOf(isOwn ? site.op.inputs[0] : Tensor{site.id, 1}));
}

Values entering(Site& site)
{
    if (!site.scope.outer)
        throw Unwritable("has a result that exists only inside a loop");
    return site.scope.outer->valueOf(site.scope.predicate ? Tensor{site.id, 0} : site.op.inputs[0]);
}

/// One variable of a TensorFlow 1 loop.
struct FrameVariable {
    OpId merge = noOp;
    OpId chooser = noOp;
    Tensor initial;
    Tensor next;
};

std::vector<FrameVariable> variablesOf(const Graph& graph, OpId loopCond)
{
    std::vector<FrameVariable> variables;
    for (const Use& use : graph.uses(Tensor{loopCond, 0})) {
        const Op& chooser = graph.op(use.op);
        const Op& merge = graph.op(chooser.inputs[0].op);
        const std::vector<Tensor> inputs = merge.dataInputs();
        const auto back =
            std::ranges::find_if(inputs, [&](Tensor input) { return isNextIteration(graph.op(input.op)); });
        if (!isSwitch(chooser) || !isMerge(merge) || inputs.size() != 2 || back == inputs.end())
            throw Unwritable("ends a loop that is not built as TensorFlow builds them");
        const Op& enter = graph.op(inputs[back == inputs.begin() ? 1 : 0].op);
        if (!isEnter(enter))
            throw Unwritable("ends a loop that is not built as TensorFlow builds them");
        variables.push_back({chooser.inputs[0].op, use.op, enter.inputs.at(0), *back});
    }
    return variables;
}

/// The first Exit that is asked for lowers the whole loop, and leaves the results at its Switch ops.
Values exiting(Site& site)
{
    const Graph& graph = site.place.graph;
    const Tensor own = behindIdentities(graph, site.op.inputs[0]);
    const Op& chooser = graph.op(own.op);
    if (!isSwitch(chooser) || own.port != 0 || graph.op(chooser.inputs.at(1).op).type != "LoopCond")
        throw Unwritable("ends a loop that is not built as TensorFlow builds them");
    if (const Value* known = site.scope.find(own))
        return *known;
    const std::vector<FrameVariable> variables = variablesOf(graph, chooser.inputs[1].op);
    Values initial;
    std::vector<DType> types;
    for (const FrameVariable& variable : variables) {
        initial.push_back(site.scope.valueOf(variable.initial));
        types.push_back(graph.dtype({variable.merge, 0}));
    }
    const auto inside = [&](const Values& values, const std::vector<Tensor>& wanted) {
        Scope scope(site.net, site.place, site.scope.progress, &site.scope);
        scope.prefix = site.scope.prefix;
        for (std::size_t at = 0; at < variables.size(); ++at)
            for (const Tensor tensor : {Tensor{variables[at].merge, 0}, Tensor{variables[at].chooser, 1}})
                scope.bind(tensor, values[at]);
        Values results;
        for (const Tensor tensor : wanted)
            results.push_back(scope.valueOf(tensor));
        return results;
    };
    std::vector<Tensor> nexts;
    std::ranges::transform(variables, std::back_inserter(nexts), &FrameVariable::next);
    const Values results = loop(
        site.net, initial, types, std::vector<bool>(variables.size(), true),
        [&](const Values& values) { return inside(values, {chooser.inputs[1]})[0]; },
        [&](const Values& values) { return inside(values, nexts); });
    for (std::size_t at = 0; at < variables.size(); ++at)
        site.scope.bind({variables[at].chooser, 0}, results[at]);
    return *site.scope.find(own);
}
} // namespace

Wires branch(Net& net, Wire condition, const std::vector<DType>& types, const std::function<Values(bool)>& side)
{
    NodeAttrs attrs;
    Wires results;
    for (const bool isThen : {true, false}) {
        const auto body = bodyOf(net, [&] {
            const Values values = side(isThen);
            Wires wires;
            for (std::size_t at = 0; at < types.size(); ++at)
                wires.push_back(carried(net, values.at(at), types[at]));
            return wires;
        });
        attrs.emplace(isThen ? "then_branch" : "else_branch", body);
        results = body->outputs;
    }
    return net.addAsItIs({"If", {}, {condition}, {}, attrs}, results);
}

void addControlFlow(LoweringTable& table)
{
    table.add("PartitionedCall StatefulPartitionedCall",
              [](Site& site) { return call(site, site.op.attr("f").func().name(), site.inputs); });
    table.add("If StatelessIf", functionalIf);
    table.add("Case StatelessCase", [](Site& site) { return casesFrom(site, 0); });
    table.add("While StatelessWhile", functionalLoop);
    table.add("Merge", merging);
    table.add("Switch", switching);
    table.add("Enter", entering);
    table.add("Exit", exiting);
}
} // namespace graft::onnx
