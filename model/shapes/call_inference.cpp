#include "model/shapes/call_inference.h"

#include "model/base/text.h"

#include <algorithm>

namespace graft {
namespace {
constexpr std::size_t deepestCall = 32;
constexpr std::int64_t mostOpsInCalls = 1'000'000;
constexpr int mostNarrowOutputs = 16;
constexpr std::int64_t mostWideOutputs = 500'000;

std::vector<Fact> argumentsFrom(const ShapeContext& context, int firstSlot)
{
    std::vector<Fact> arguments;
    for (int slot = firstSlot; slot < context.inputCount(); ++slot)
        arguments.push_back(context.fact(slot));
    return arguments;
}

/// `output_shapes` fills in what the bodies leave open. An edit may have made it stale, so it never overrules them.
void setCallResults(ShapeContext& context, std::vector<Fact> results, bool trustsAttr)
{
    const auto& declared = context.op().attr("output_shapes").list().shape();
    results.resize(context.outputCount());
    for (int port = 0; port < context.outputCount(); ++port) {
        Fact& result = results[port];
        if (trustsAttr && port < declared.size() && compatible(result.shape, shapeFromProto(declared[port])))
            result.shape = sameShape(result.shape, shapeFromProto(declared[port]));
        context.setFact(port, std::move(result));
    }
}

Shape firstListedShape(const google::protobuf::Map<std::string, tf::AttrValue>& attrs, const std::string& key,
                       int index)
{
    const auto found = attrs.find(key);
    return found != attrs.end() && index < found->second.list().shape_size()
               ? shapeFromProto(found->second.list().shape(index))
               : Shape();
}
} // namespace

std::vector<Fact> declaredArguments(const Function& function)
{
    const tf::FunctionDef& header = *function.header;
    std::vector<Fact> arguments(header.signature().input_arg_size());
    const Op none;
    ShapeContext context(none, {}, arguments, 0);
    for (int at = 0; at < context.outputCount(); ++at) {
        const tf::OpDef::ArgDef& argument = header.signature().input_arg(at);
        Fact fact{.shape = firstListedShape(header.attr(), "_input_shapes", at)};
        if (!fact.shape && header.arg_attr().contains(at))
            fact.shape = firstListedShape(header.arg_attr().at(at).attr(), "_output_shapes", 0);
        // For a resource, some writers record the shape of the variable and not of the handle.
        if (argument.type() == tf::DT_RESOURCE && fact.shape != Dims())
            fact.shape.reset();
        if (argument.handle_data_size() == 1)
            fact.contents = shapeFromProto(argument.handle_data(0).shape());
        context.setFact(at, std::move(fact));
    }
    return arguments;
}

InferenceInputs inputsOfCall(const Function& function, std::vector<Fact> arguments)
{
    const std::vector<Fact> declared = declaredArguments(function);
    InferenceInputs inputs{std::move(arguments)};
    inputs.arguments.resize(declared.size());
    for (std::size_t at = 0; at < declared.size(); ++at) {
        Fact& given = inputs.arguments[at];
        if (!given.contents)
            given.contents = declared[at].contents;
        // Nothing enforces a declaration: a caller whose batch size was opened up passes any size.
        if (!given.shape)
            given.shape = declared[at].shape;
        else if (declared[at].shape && eitherShape(given.shape, declared[at].shape) != declared[at].shape)
            inputs.trustsRecords = false;
    }
    return inputs;
}

bool CallInference::admitsOutputs(int count)
{
    if (count > mostNarrowOutputs && m_wideOutputs + count > mostWideOutputs)
        return false;
    m_wideOutputs += count > mostNarrowOutputs ? count : 0;
    return true;
}

const Inferred* CallInference::call(std::string_view name, const std::vector<Fact>& arguments, CallOutcome& outcome)
{
    const Function* function = m_model.library.find(name);
    if (!function || function->header->signature().input_arg_size() != std::ssize(arguments))
        return nullptr;
    auto known = m_known.find({function, arguments});
    if (known == m_known.end()) {
        if (m_active.size() >= deepestCall || m_opsVisited > mostOpsInCalls ||
            std::ranges::count(m_active, function) > 0)
            return nullptr;
        m_opsVisited += function->body.idLimit() + 1;
        m_active.push_back(function);
        InferenceInputs inputs = inputsOfCall(*function, arguments);
        if (!m_trustsRecords) {
            inputs.trustsRecords = false;
            for (std::size_t at = 0; at < arguments.size(); ++at)
                inputs.arguments[at].shape = arguments[at].shape;
        }
        Inferred inferred = inferGraph(function->body, inputs, *this);
        inferred.arguments = std::make_shared<const std::vector<Fact>>(arguments);
        m_active.pop_back();
        known = m_known.emplace(std::pair(function, arguments), std::move(inferred)).first;
    }
    outcome.bodies.push_back({m_model.library.share(name), known->second.shapes, known->second.arguments});
    for (const auto& [id, conflict] : known->second.shapes->conflicts())
        if (outcome.conflict.empty() && !conflict.isRecorded)
            outcome.conflict = cat("in ", name, ", ", conflict.message);
    return &known->second;
}

void CallInference::followBranches(ShapeContext& context, const Call& branches, CallOutcome& outcome)
{
    const std::vector<Fact> arguments = argumentsFrom(context, 1);
    std::optional<std::vector<Fact>> results;
    for (const Callee& callee : branches.callees) {
        const Inferred* branch = call(callee.function, arguments, outcome);
        std::vector<Fact> own = branch ? branch->results : std::vector<Fact>();
        own.resize(context.outputCount());
        if (results)
            std::ranges::transform(own, *results, own.begin(), eitherFact);
        results = std::move(own);
    }
    // A branch may be there just for other shapes than these.
    outcome.conflict.clear();
    setCallResults(context, results.value_or(std::vector<Fact>()), m_trustsRecords);
}

void CallInference::followLoop(ShapeContext& context, const Call& loop, CallOutcome& outcome)
{
    std::vector<Fact> carried = argumentsFrom(context, 0);
    // Each round but the last forgets something of `carried`, so they end.
    for (std::vector<Fact> before; before != carried;) {
        before = carried;
        outcome = {};
        const Inferred* body = call(loop.callees[0].function, carried, outcome);
        if (!body || body->results.size() != carried.size()) {
            setCallResults(context, {}, m_trustsRecords);
            return;
        }
        std::ranges::transform(carried, body->results, carried.begin(), eitherFact);
    }
    call(loop.callees[1].function, carried, outcome);
    setCallResults(context, std::move(carried), m_trustsRecords);
}

CallOutcome CallInference::follow(ShapeContext& context)
{
    const Call decoded = decodeCall(m_model, context.op());
    CallOutcome outcome;
    if (decoded.kind == CallKind::Branch) {
        followBranches(context, decoded, outcome);
    } else if (decoded.kind == CallKind::Loop) {
        followLoop(context, decoded, outcome);
    } else if (decoded.kind == CallKind::Once) {
        const Callee& callee = decoded.callees[0];
        if (const Inferred* body = call(callee.function, argumentsFrom(context, *callee.firstInput), outcome))
            setCallResults(context, body->results, false);
    }
    return outcome;
}
} // namespace graft
