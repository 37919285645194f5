#include "model/run/first_difference.h"

#include "model/base/text.h"
#include "model/onnx/file.h"
#include "model/platform/files.h"
#include "model/run/cutting.h"

#include <cmath>
#include <queue>
#include <ranges>

// TensorFlow gives every tensor in one run. A consumer gives only outputs, so there the model is cut short, again and
// again, at the middle of what is still in question.

namespace graft {
namespace {
std::vector<Tensor> computedBy(const ModelPair::Side& side)
{
    return side.program.tensorsComputedFor(side.run.fetches, fedTensors(side.feeds));
}

/// For each tensor of one side that the first computes too: that one.
std::map<Tensor, Tensor> partnersOf(const ModelPair& pair, int which, std::span<const Tensor> tensors)
{
    const std::vector<Tensor> all = computedBy(pair.side(0));
    const std::set<Tensor> inFirst(all.begin(), all.end());
    std::map<Tensor, Tensor> partners;
    for (const Tensor tensor : tensors)
        if (const std::optional<Tensor> partner = which == 0 ? tensor : pair.pairing().partnerOf(tensor);
            partner && inFirst.contains(*partner))
            partners[tensor] = *partner;
    for (const OutputPair& output : pair.pairing().outputs())
        partners[which == 0 ? output.inFirst : output.inSecond] = output.inFirst;
    return partners;
}

/// Of each tensor's difference, as much as lasts on some way to an output. What a later op makes good again, as when a
/// batch norm is folded, does not.
std::map<Tensor, double> lastingDifferences(const ModelPair::Side& side, const std::map<Tensor, double>& differences,
                                            std::span<const Tensor> outputs)
{
    const Graph& graph = side.program.graph();
    std::map<Tensor, double> lasting;
    std::vector<double> throughOp(graph.idLimit(), -1);
    // The largest first, so that each tensor is settled when it is first taken.
    std::priority_queue<std::pair<double, Tensor>> pending;
    const auto offer = [&](Tensor tensor, double limit) {
        pending.emplace(differences.contains(tensor) ? std::min(limit, differences.at(tensor)) : limit, tensor);
    };
    for (const Tensor output : outputs)
        offer(output, INFINITY);
    while (!pending.empty()) {
        const auto [difference, tensor] = pending.top();
        pending.pop();
        if (!lasting.emplace(tensor, difference).second || side.feeds.contains(tensor) || throughOp[tensor.op] >= 0)
            continue;
        throughOp[tensor.op] = difference;
        for (const Tensor input : graph.op(tensor.op).dataInputs())
            offer(input, difference);
    }
    return lasting;
}

void noteFirst(const ModelPair& pair, int which, Tensor tensor, Tensor partner, Comparison& comparison)
{
    comparison.firstDifference = pair.side(which).program.flat().sourceOf(tensor.op);
    comparison.firstDifferenceInFirst = pair.side(0).program.flat().sourceOf(partner.op);
}

void compareInTensorFlow(ModelPair& pair, int which, std::span<const Tensor> outputs, Comparison& comparison)
{
    const std::vector<Tensor> tensors = computedBy(pair.side(which));
    const std::map<Tensor, Tensor> partners = partnersOf(pair, which, tensors);
    std::array<std::vector<Tensor>, 2> fetches;
    for (const auto& [tensor, partner] : partners) {
        fetches[0].push_back(partner);
        fetches[1].push_back(tensor);
    }
    const std::array runs{pair.runInFull(0, "first in full", fetches[0]),
                          pair.runInFull(which, "second in full", fetches[1])};
    std::vector<std::pair<HeldValue, HeldValue>> values;
    values.reserve(partners.size());
    for (const auto& [tensor, partner] : partners)
        values.emplace_back(runs[0].valueOf(partner), runs[1].valueOf(tensor));
    std::map<Tensor, double> differences;
    for (std::size_t at = 0; const Gap& gap : gapsBetween(pair.task(), values))
        differences[fetches[1][at++]] = gap.difference.value_or(INFINITY);
    const std::map<Tensor, double> lasting = lastingDifferences(pair.side(which), differences, outputs);
    const FlatModel& flat = pair.side(which).program.flat();
    for (const Tensor tensor : tensors) {
        const std::optional<OpInModel> source = flat.sourceOf(tensor.op);
        if (!source || !partners.contains(tensor))
            continue;
        const double difference = lasting.contains(tensor) ? lasting.at(tensor) : 0;
        if (which == 1 && runs[1].figuresOf(tensor))
            comparison.tensors.emplace_back(TensorInModel{source->function, {source->op, tensor.port}},
                                            std::isinf(difference) ? Difference() : difference);
        if (difference > pair.options().tolerance && !comparison.firstDifference)
            noteFirst(pair, which, tensor, partners.at(tensor), comparison);
    }
}

void compareByCutting(ModelPair& pair, std::span<const Tensor> differing, Comparison& comparison)
{
    RunTask& task = pair.task();
    const ModelPair::Side& second = pair.side(1);
    const Model& model = second.program.source();
    std::vector<Tensor> places = placesToCut(model.top, differing);
    const std::map<Tensor, Tensor> partners = partnersOf(pair, 1, places);
    std::erase_if(places, [&](Tensor place) { return !partners.contains(place); });
    const auto inFirst = std::views::values(partners);
    const SessionRun wanted = pair.runInFull(0, "first in full", std::vector(inFirst.begin(), inFirst.end()));
    const auto differs = [&](Tensor place) -> std::optional<bool> {
        try {
            const Program part(partOf(model, {&place, 1}, {}, task.progress()), {}, {}, task.progress());
            Feeds feeds = second.feeds;
            std::erase_if(feeds, [&](const auto& feed) {
                return std::ranges::count(part.inputs(), feed.first, &Input::tensor) == 0;
            });
            const SessionRun run = loadIn({pair.options().host.consumer}, task, part, {})->run(feeds, {&place, 1}, {});
            return !isWithin(
                gapsBetween(task, {{wanted.valueOf(partners.at(place)), run.valueOf(place)}})[0].difference,
                pair.options().tolerance);
        } catch (const Refusal&) {
            return std::nullopt;
        }
    };
    if (const std::optional<Tensor> first = earliestFailing(model.top, places, differs))
        noteFirst(pair, 1, *first, partners.at(*first), comparison);
}

/// The results of the file's nodes that are named after these tensors, on the feeds of its last call.
std::map<Tensor, ValuePtr> resultsInOnnxFile(ModelPair& pair, std::span<const Tensor> tensors)
{
    RunTask& task = pair.task();
    const std::string bytes = readFile(pair.options().host.file, task.progress());
    const std::map<std::string, std::string> named = onnx::namedResultsIn(bytes);
    std::map<std::string, Tensor> wanted;
    Words more;
    for (const Tensor tensor : tensors) {
        const auto found = named.find(cat(pair.side(0).program.graph().op(tensor.op).name, ':', tensor.port));
        if (found != named.end() && wanted.emplace(found->second, tensor).second &&
            std::ranges::count(pair.side(1).program.outputs(), found->second, &NamedTensor::name) == 0)
            more.push_back(found->second);
    }
    const Host host{&onnxRuntime(), task.newPath(".onnx")};
    writeFile(host.file, bytes + onnx::moreOutputs(more));
    const Program program(endsOfFile(task, host), {}, {}, task.progress());
    Feeds feeds;
    for (const auto& [tensor, feed] : pair.side(1).feeds)
        for (const Input& input : program.inputs())
            if (input.name == pair.side(1).program.asInput(tensor).name)
                feeds.emplace(input.tensor, feed);
    const SessionRun run = loadIn(host, task, program, {})->run(feeds, tensorsOf(program.outputs()), {});
    std::map<Tensor, ValuePtr> results;
    for (const NamedTensor& output : program.outputs())
        if (wanted.contains(output.name))
            results[wanted.at(output.name)] = fetchValue(task, run.valueOf(output.tensor));
    return results;
}

void compareInOnnxFile(ModelPair& pair, Comparison& comparison)
{
    const ModelPair::Side& first = pair.side(0);
    const Graph& graph = first.program.graph();
    const std::vector<Tensor> tensors = computedBy(first);
    const std::map<Tensor, ValuePtr> results = resultsInOnnxFile(pair, tensors);
    const SessionRun wanted = pair.runInFull(0, "first in full", tensors);
    for (Tensor tensor : tensors) {
        if (!results.contains(tensor) || !wanted.figuresOf(tensor))
            continue;
        // The file may hold it with other sizes of 1, or with wider integers.
        tf::TensorProto value = *results.at(tensor);
        const Figures& figures = *wanted.figuresOf(tensor);
        if (value.dtype() != figures.dtype ||
            elementCount(shapeFromProto(value.tensor_shape())) != elementCount(figures.dims))
            continue;
        *value.mutable_tensor_shape() = shapeToProto(figures.dims);
        const HeldValue held(pair.task(), std::move(value));
        if (isWithin(gapsBetween(pair.task(), {{wanted.valueOf(tensor), held}})[0].difference,
                     pair.options().tolerance))
            continue;
        // The ops before it that the file has no node for went into this one, or were lost.
        const auto isUnseen = [&](Tensor input) {
            return !results.contains(input) && !graph.op(input.op).dataInputs().empty() &&
                   first.program.flat().sourceOf(input.op);
        };
        for (std::vector<Tensor> inputs; !(inputs = graph.op(tensor.op).dataInputs()).empty() &&
                                         !isMerge(graph.op(tensor.op)) && isUnseen(inputs[0]);)
            tensor = inputs[0];
        noteFirst(pair, 0, tensor, tensor, comparison);
        comparison.firstDifference.reset();
        return;
    }
}
} // namespace

void findFirstDifference(ModelPair& pair, int which, std::span<const Gap> gaps, Comparison& comparison)
{
    std::vector<Tensor> outputs;
    std::vector<Tensor> differing;
    for (std::size_t at = 0; const OutputPair& output : pair.pairing().outputs()) {
        outputs.push_back(which == 0 ? output.inFirst : output.inSecond);
        if (!isWithin(gaps[at++].difference, pair.options().tolerance))
            differing.push_back(outputs.back());
    }
    if (which == 0 || !pair.options().host.consumer)
        compareInTensorFlow(pair, which, outputs, comparison);
    else if (!differing.empty() && !isStandIn(pair.side(1).program.source()))
        compareByCutting(pair, differing, comparison);
    else if (!differing.empty() && pair.options().host.consumer == &onnxRuntime())
        compareInOnnxFile(pair, comparison);
}
} // namespace graft
