#include "model/run/loop_checks.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/graph/graph_builder.h"
#include "model/state/name_lookup.h"

#include <QRegularExpression>

// No tensor of a loop can be fetched. So each is passed through a CheckNumerics, whose message names its op, and the
// first that fails ends the run.

namespace graft {
namespace {
constexpr const char* checkMark = "graft-check-";

/// Numbers each checked op by its place in `checked`.
Graph withChecks(const Graph& graph, const std::vector<OpId>& ops, const std::string& function,
                 std::vector<OpInModel>& checked)
{
    GraphBuilder builder(graph);
    std::map<OpId, Op> readers;
    for (const OpId id : ops) {
        const Op& op = graph.op(id);
        // An infinite constant is a bound or a mask.
        if (op.dataInputs().empty() || op.has(Trait::RoutesControl) || op.has(Trait::PassesInputs))
            continue;
        for (Tensor tensor{id, 0}; tensor.port < graph.portCount(id); ++tensor.port) {
            const DType type = graph.dtype(tensor);
            if (type != tf::DT_FLOAT && type != tf::DT_DOUBLE && type != tf::DT_HALF)
                continue;
            Op check = makeOp("graft_check", "CheckNumerics", {tensor});
            check.attrs.set("T", typeAttr(type));
            check.attrs.set("message", stringAttr(cat(checkMark, checked.size())));
            checked.push_back({function, id});
            const OpId added = builder.add(std::move(check));
            for (const Use& use : graph.uses(tensor))
                readers.try_emplace(use.op, graph.op(use.op)).first->second.inputs[use.slot] = {added, 0};
        }
    }
    Graph result = builder.finish();
    std::vector<OpChange> changes;
    changes.reserve(readers.size());
    for (auto& [id, op] : readers)
        changes.push_back({id, result.record(id), std::make_shared<const Op>(std::move(op))});
    result.apply(changes, Direction::Forward);
    return result;
}
} // namespace

std::optional<OpInModel> firstNonFiniteInLoop(RunTask& task, const Program& program, const Feeds& feeds, Tensor end)
{
    const Graph& graph = program.graph();
    if (!isExit(graph.op(end.op)) && !isWhile(graph.op(end.op)) &&
        !graph.op(end.op).type.starts_with("TensorListStack") &&
        !graph.op(end.op).type.starts_with("TensorArrayGather"))
        return std::nullopt;
    const LoopFrames frames(graph);
    const OpSet needed = program.opsNeededBy({&end, 1}, fedTensors(feeds));
    std::vector<OpId> inLoops = needed.ids();
    std::erase_if(inLoops, [&](OpId id) { return frames.outputFrame(id) == LoopFrames::root; });
    std::vector<OpInModel> checked;
    const auto addChecks = [&](Model& model) {
        for (const std::string& name : functionsRunBy(model, needed)) {
            const Function& function = *model.library.find(name);
            model.library.set(std::make_shared<const Function>(
                Function{function.header, withChecks(function.body, function.body.nodes(), name, checked)}));
        }
        model.top = withChecks(model.top, inLoops, {}, checked);
    };
    try {
        std::ignore = loadInTensorFlow(task, program, "second", addChecks)->run(feeds, {&end, 1}, {"checked"});
    } catch (const RunFailure& failure) {
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        const QRegularExpressionMatch match = QRegularExpression(checkMark + QString("([0-9]+)")).match(failure.what());
        if (const std::size_t number = match.captured(1).toULongLong(); match.hasMatch() && number < checked.size())
            return checked[number].function.empty() ? program.flat().sourceOf(checked[number].op) : checked[number];
    }
    return std::nullopt;
}
} // namespace graft
