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
#include "model/state/name_lookup.h"
#include "model/state/resource_flow.h"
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

QJsonObject pathsOfOwnFiles(RunTask& task, const Model& model, const Setup& setup)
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

std::optional<Figures> figuresFrom(RunTask& task, const QJsonValue& answer)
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
    if (answer["digest"].isDouble())
        figures.digest = answer["digest"].toInteger();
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

/// Whether any op, in functions too, has state of its own beyond variables and tables.
bool mayKeepOtherState(const Model& model, const OpSet& ops)
{
    const auto keepsState = [](const Op& op) {
        return op.isStateful() && (!op.definition || findAttrDef(*op.definition, "seed") || isDataSource(op));
    };
    for (const std::string& function : functionsRunBy(model, ops))
        if (const Graph& body = model.graph(function);
            std::ranges::any_of(body.nodes(), [&](OpId id) { return keepsState(body.op(id)); }))
            return true;
    return std::ranges::any_of(ops.ids(), [&](OpId id) { return keepsState(model.top.op(id)); });
}

class TensorFlowModel : public LoadedModel {
public:
    TensorFlowModel(RunTask& task, const Program& program, std::string name, std::function<void(Model&)> change)
        : m_task(task)
        , m_program(program)
        , m_name(std::move(name))
        , m_change(std::move(change))
    {
    }

    SessionRun run(const Feeds& feeds, std::span<const Tensor> fetches, const CallOptions& options) override
    {
        SessionRun run;
        for (const Tensor tensor : fetches)
            run.addFetch(tensor);
        const std::pair wanted(run.fetches, fedTensors(feeds));
        const std::string graphFile = m_loaded == wanted ? "" : prepare(run.fetches, feeds);
        QJsonObject fed;
        for (const auto& [tensor, feed] : feeds)
            fed.insert(toQt(tensorName(m_program.graph(), tensor)), feed.value.json());
        const int number = m_task.newRunNumber();
        QJsonObject request = m_request;
        for (const auto& [key, value] :
             std::initializer_list<std::pair<const char*, QJsonValue>>{{"slot", toQt(options.slot)},
                                                                       {"number", number},
                                                                       {"graph", toQt(graphFile)},
                                                                       {"restart", m_isStateful && !options.continues},
                                                                       {"feeds", fed},
                                                                       {"profile", options.profiles},
                                                                       {"digests", options.digests},
                                                                       {"repeats", options.repeats}})
            request.insert(key, value);
        m_loaded.reset();
        const QJsonObject answer = ask(request);
        m_loaded = wanted;
        if (!graphFile.empty())
            QFile::remove(toQt(graphFile));
        const QJsonArray figures = answer.value("figures").toArray();
        if (figures.size() != std::ssize(run.fetches))
            m_task.rejectAnswer();
        for (const QJsonValueConstRef each : figures) {
            run.values.emplace_back(options.slot, number, run.figures.size());
            run.figures.push_back(figuresFrom(m_task, each));
        }
        run.microseconds = timesFrom(m_program.flat(), answer.value("times").toObject());
        if (options.repeats > 0)
            run.milliseconds = answer.value("milliseconds").toDouble();
        run.initialValues = m_initialValues;
        return run;
    }

private:
    /// Writes the graph for these fetches, and returns its path.
    std::string prepare(std::span<const Tensor> fetches, const Feeds& feeds)
    {
        const OpSet ops = m_program.opsNeededBy(fetches, fedTensors(feeds));
        const Setup setup = setupFor(m_program, ops);
        requireHarmless(m_task.limits(), m_program, setup, ops);
        m_initialValues = std::ssize(setup.initialValues);
        // Seeded random numbers and queues, too, go on from call to call.
        m_isStateful = writesState(m_program, fetches) || mayKeepOtherState(m_program.flat().model(), ops);

        Model model = m_program.flat().model();
        if (m_change)
            m_change(model);
        model.top = withSeededInitialValues(model.top, setup);
        const QJsonArray fetched = addFetches(model.top, fetches, feeds);
        std::string graphFile = m_task.newPath(".pb");
        writeMessage(graphFile, *graphDefOf(model), Encoding::Binary, false, m_task.progress());
        QJsonArray stages;
        for (const std::vector<OpId>& stage : setup.stages)
            stages.append(jsonList(opNames(model.top, stage)));
        m_request = {{"model", toQt(m_name)},
                     {"setup", stages},
                     {"paths", pathsOfOwnFiles(m_task, model, setup)},
                     {"fetches", fetched}};
        return graphFile;
    }

    QJsonObject ask(const QJsonObject& request)
    try {
        return m_task.ask("run", request);
    } catch (const RunFailure& failure) {
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        throw placeFailure(m_program.flat(), failure.what());
    }

    RunTask& m_task;
    const Program& m_program;
    std::string m_name;
    std::function<void(Model&)> m_change;
    /// The fetches and the feeds for which the child has the graph.
    std::optional<std::pair<std::vector<Tensor>, std::set<Tensor>>> m_loaded;
    QJsonObject m_request;
    int m_initialValues = 0;
    bool m_isStateful = false;
};
} // namespace

std::unique_ptr<LoadedModel> loadInTensorFlow(RunTask& task, const Program& program, std::string name,
                                              std::function<void(Model&)> change)
{
    return std::make_unique<TensorFlowModel>(task, program, std::move(name), std::move(change));
}

bool writesState(const Program& program, std::span<const Tensor> fetches)
{
    const Model& model = program.flat().model();
    const OpSet ops = program.opsNeededBy(fetches, {});
    return std::ranges::any_of(ResourceFlow(model).accessesOf(ops),
                               [](const auto& each) { return each.second.writes; });
}
} // namespace graft
