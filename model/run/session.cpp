#include "model/run/session.h"

#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/formats/graph_writer.h"
#include "model/graph/graph_builder.h"
#include "model/graph/names.h"
#include "model/platform/held_file.h"
#include "model/platform/new_file.h"
#include "model/proto/messages.h"
#include "model/run/failure_place.h"
#include "model/run/trust.h"
#include "model/walk/walk.h"

#include <QJsonArray>

namespace graft {
namespace {
/// Two loads then give a variable the same initial value, so that models without a checkpoint can be compared.
Graph withSeededInitialValues(Graph graph, const Setup& setup)
{
    std::vector<OpChange> changes;
    for (const OpId id : walkBackward(graph, setup.initialValues, {}).ids()) {
        const Op& op = graph.op(id);
        if (!op.definition || !findAttrDef(*op.definition, "seed2") || op.attr("seed").i() != 0 ||
            op.attr("seed2").i() != 0)
            continue;
        const auto seeded = std::make_shared<Op>(op);
        seeded->attrs.set("seed", intAttr(1));
        seeded->attrs.set("seed2", intAttr(qChecksum(op.name)));
        changes.push_back({id, graph.record(id), seeded});
    }
    graph.apply(changes, Direction::Forward);
    return graph;
}

/// To fetch a tensor on a branch that is not taken is an error. So it goes through a Merge, whose other input comes
/// only after the tensor's op has had its turn, and comes even if that op is dead. The Merge says which came first.
OpId addProbe(GraphBuilder& builder, Tensor tensor, DType type)
{
    tf::TensorProto nothing;
    nothing.set_dtype(type);
    *nothing.mutable_tensor_shape() = shapeToProto(Dims{0});
    Op standIn = makeConst("graft_probe/nothing", std::move(nothing));
    standIn.addControlInput(builder.add(makeOp("graft_probe/after", "ControlTrigger", {{tensor.op, controlPort}})));
    Op merge = makeOp("graft_probe/value", "Merge", {tensor, {builder.add(std::move(standIn)), 0}});
    merge.attrs.set("T", typeAttr(type));
    merge.attrs.set("N", intAttr(2));
    return builder.add(std::move(merge));
}

/// As the runner takes them. It adds to the graph what they need.
QJsonArray addFetches(Graph& graph, std::span<const Tensor> fetches, const Feeds& feeds)
{
    std::vector<OpId> switches = graph.nodes();
    std::erase_if(switches, [&](OpId id) { return !isSwitch(graph.op(id)); });
    const OpSet mayBeDead = walkForward(graph, switches, {.control = true});
    GraphBuilder builder(graph);
    const auto nameOf = [&](OpId id, int port) { return toQt(cat(builder.op(id).name, ':', port)); };
    QJsonArray list;
    for (const Tensor tensor : fetches) {
        const DType type = baseType(graph.dtype(tensor));
        if (mayBeDead.contains(tensor.op) && type != tf::DT_INVALID && !feeds.contains(tensor)) {
            const OpId probe = addProbe(builder, tensor, type);
            list.append(QJsonArray{nameOf(probe, 0), nameOf(probe, 1)});
        } else {
            list.append(QJsonArray{nameOf(tensor.op, tensor.port)});
        }
    }
    graph = builder.finish();
    return list;
}

QJsonObject pathsOfOwnFiles(PythonTask& task, const Model& model, const Setup& setup)
{
    QJsonObject paths;
    if (setup.checkpoint.op != noOp)
        paths.insert(toQt(tensorName(model.top, setup.checkpoint)), toQt(task.checkpointOf(model.values)));
    for (const auto& [tensor, name] : setup.assets) {
        const std::string path = task.newPath('-' + std::string(baseName(name)));
        paths.insert(toQt(tensorName(model.top, tensor)), toQt(path));
        const auto held = model.files->byPath.find(name);
        if (held == model.files->byPath.end())
            continue;
        NewFile copy(path, name);
        held->second->readPieces(0, held->second->size(), [&](std::string_view piece) { copy.write(piece); });
        held->second->requireUnchanged();
    }
    return paths;
}

std::optional<Figures> figuresFrom(PythonTask& task, const QJsonValue& answer)
{
    if (answer.isNull())
        return std::nullopt;
    if (!tf::DataType_IsValid(answer["dtype"].toInt(-1)) || !answer["shape"].isArray())
        task.rejectAnswer();
    Figures figures{static_cast<DType>(answer["dtype"].toInt()),
                    {},
                    answer["min"].toDouble(NAN),
                    answer["max"].toDouble(NAN),
                    answer["mean"].toDouble(NAN),
                    answer["nan"].toInteger(),
                    answer["inf"].toInteger()};
    for (const QJsonValueConstRef size : answer["shape"].toArray())
        figures.dims.push_back(size.toInteger());
    return figures;
}

/// TensorFlow lays out a loop by itself, under the loop's name, which is where that time is counted.
std::map<OpId, std::int64_t> timesFrom(const FlatModel& flat, const QJsonObject& answer)
{
    std::map<OpId, std::int64_t> times;
    for (auto each = answer.begin(); each != answer.end(); ++each) {
        std::string name = each.key().toStdString();
        while (flat.graph().find(name) == noOp && name.find('/') != std::string::npos)
            name.resize(name.rfind('/'));
        if (const OpId id = flat.graph().find(name); id != noOp && !flat.sourceName(id).empty())
            times[id] += std::max<std::int64_t>(0, each.value().toInteger());
    }
    return times;
}
} // namespace

SessionRun runSession(PythonTask& task, const Program& program, const char* slot, const Feeds& feeds,
                      std::span<const Tensor> fetches, Timing timing)
{
    SessionRun run;
    run.slot = slot;
    run.number = task.newRunNumber();
    for (const Tensor tensor : fetches)
        run.addFetch(tensor);
    const OpSet ops = program.opsNeededBy(fetches, fedTensors(feeds));
    const Setup setup = setupFor(program, ops);
    requireHarmless(task.limits(), program, setup, ops);
    run.initialValues = std::ssize(setup.initialValues);

    Model model = program.flat().model();
    model.top = withSeededInitialValues(model.top, setup);
    const QJsonArray fetched = addFetches(model.top, run.fetches, feeds);
    const std::string graphFile = task.newPath(".pb");
    writeMessage(graphFile, *graphDefOf(model), Encoding::Binary, false, task.progress());
    QJsonArray stages;
    for (const std::vector<OpId>& stage : setup.stages)
        stages.append(jsonList(opNames(model.top, stage)));
    QJsonObject fed;
    for (const auto& [tensor, feed] : feeds)
        fed.insert(toQt(tensorName(model.top, tensor)), feed.value.json());

    QJsonObject answer;
    try {
        answer = task.ask("run", {{"slot", slot},
                                  {"number", run.number},
                                  {"graph", toQt(graphFile)},
                                  {"setup", stages},
                                  {"feeds", fed},
                                  {"paths", pathsOfOwnFiles(task, model, setup)},
                                  {"fetches", fetched},
                                  {"profile", timing == Timing::On}});
    } catch (const RunFailure& failure) {
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        throw placeFailure(program.flat(), failure.what());
    }
    QFile::remove(toQt(graphFile));
    const QJsonArray figures = answer.value("figures").toArray();
    if (figures.size() != fetched.size())
        task.rejectAnswer();
    for (const QJsonValueConstRef each : figures)
        run.figures.push_back(figuresFrom(task, each));
    run.microseconds = timesFrom(program.flat(), answer.value("times").toObject());
    return run;
}
} // namespace graft
