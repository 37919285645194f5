#include "model/run/consumer.h"

#include "model/base/text.h"
#include "model/eval/array.h"
#include "model/formats/format_table.h"
#include "model/formats/save_plan.h"
#include "model/graph/graph_builder.h"
#include "model/graph/names.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/run/convert.h"
#include "model/run/failure_place.h"
#include "model/run/run_failure.h"
#include "model/shapes/dims.h"
#include "model/shapes/shapes.h"
#include "model/state/bindings.h"
#include "model/state/derive.h"
#include "model/targets/target.h"
#include "model/values/statistics.h"

#include <QFile>
#include <QJsonArray>

#include <filesystem>

// A consumer's child may have no TensorFlow, so a tensor travels as its dtype, its shape and a file of its bytes.

namespace graft {
namespace {
constexpr const char* standInScope = "converted_file/";

Dims dimsFrom(const QJsonValue& shape)
{
    Dims dims;
    for (const QJsonValueConstRef size : shape.toArray())
        dims.push_back(size.toInteger());
    return dims;
}

DType dtypeFrom(RunTask& task, const QJsonValue& name)
try {
    return parseDType(name.toString().toStdString());
} catch (const UsageError&) {
    task.rejectAnswer();
}

tf::TensorProto unpacked(RunTask& task, const QJsonValue& answer, const std::string& path)
{
    tf::TensorProto tensor;
    tensor.set_dtype(dtypeFrom(task, answer["dtype"]));
    *tensor.mutable_tensor_shape() = shapeToProto(dimsFrom(answer["shape"]));
    for (const QJsonValueConstRef text : answer["strings"].toArray())
        tensor.add_string_val(QByteArray::fromBase64(text.toString().toLatin1()).toStdString());
    if (tensor.dtype() != tf::DT_STRING)
        tensor.set_tensor_content(readFile(path, task.progress()));
    QFile::remove(toQt(path));
    return tensor;
}

Figures figuresOfValue(const tf::TensorProto& value)
{
    const Elements elements(value);
    if (elements.kind() == ElementKind::String)
        return {value.dtype(), elements.dims()};
    const Statistics found = statisticsOf(elements);
    return {value.dtype(), elements.dims(), found.min, found.max, found.mean, found.nans, found.infinities};
}

/// OpenCV adds and drops sizes of 1. This puts them where TensorFlow has them, if the other sizes allow that.
Dims withOnesAsIn(const Shape& wanted, const Dims& given)
{
    Dims sizes = given;
    std::erase(sizes, 1);
    Dims result;
    const auto known = wanted ? std::ranges::count_if(*wanted, [](std::int64_t size) { return size > 1; }) : 0;
    auto open = std::ssize(sizes) - known;
    auto next = sizes.begin();
    for (const std::int64_t size : wanted.value_or(Dims()))
        result.push_back(next != sizes.end() && (size > 1 || (size == unknownDim && open-- > 0)) ? *next++ : 1);
    return wanted && next == sizes.end() && compatible(wanted, result) && !compatible(wanted, given) ? result : given;
}

/// The model's own file if that is what the consumer reads, and else a copy.
std::string fileFor(RunTask& task, const Runtime& consumer, const Program& program)
{
    const Model& model = program.source();
    if (consumer.suffix)
        return convertFor(consumer, task, model, {program.signature()});
    const Format& format = *formatWithKey(targetNamed(consumer.key).format);
    const Origin& origin = model.origin;
    if (origin.format == FileFormat{&format, origin.format.encoding} && !origin.holder.isArchive && !isEdited(model) &&
        (consumer.runsInNode || origin.format.encoding == Encoding::Binary))
        return std::filesystem::absolute(origin.path);
    std::string path = task.newPath('.' + format.suffixes[0]);
    planSave(model, path, {&format}, task.progress()).writeCopy(path, task.progress());
    return path;
}

class ConsumerModel : public LoadedModel {
public:
    ConsumerModel(const Host& host, RunTask& task, const Program& program)
        : m_consumer(*host.consumer)
        , m_task(task)
        , m_program(program)
        , m_file(host.file.empty() ? fileFor(task, m_consumer, program) : std::filesystem::absolute(host.file).string())
        , m_shapes(shapesOf(program.flat().model()))
    {
    }

    SessionRun run(const Feeds& feeds, std::span<const Tensor> fetches, const CallOptions& options) override
    {
        SessionRun run;
        for (const Tensor tensor : fetches)
            run.addFetch(tensor);
        QJsonObject fed;
        for (const auto& [tensor, feed] : feeds)
            fed.insert(nameOf(m_program.asInput(tensor)), packedForConsumer(m_task, fetchValue(m_task, feed.value)));
        QJsonArray fetched;
        for (const Tensor tensor : run.fetches)
            fetched.append(namesOfFetch(tensor));
        const std::string prefix = m_task.newPath("-");
        const QJsonObject answer =
            ask({{"runtime", m_consumer.key},
                 {"path", toQt(m_file)},
                 {"restart", !std::exchange(m_isLoaded, true) || (!options.continues && m_isStateful)},
                 {"feeds", fed},
                 {"fetches", fetched},
                 {"repeats", options.repeats},
                 {"prefix", toQt(prefix)}});
        for (const QJsonValueConstRef each : std::as_const(fed))
            QFile::remove(each.toObject().value("path").toString());
        const QJsonArray results = answer.value("results").toArray();
        if (results.size() != fetched.size())
            m_task.rejectAnswer();
        for (qsizetype at = 0; at < results.size(); ++at) {
            tf::TensorProto value = unpacked(m_task, results.at(at), cat(prefix, at));
            if (answer.value("drops_ones").toBool())
                *value.mutable_tensor_shape() =
                    shapeToProto(withOnesAsIn(m_shapes.of(run.fetches[at]), dimsFrom(results.at(at)["shape"])));
            run.figures.emplace_back(figuresOfValue(value));
            run.values.emplace_back(m_task, std::move(value));
        }
        if (options.repeats > 0)
            run.milliseconds = answer.value("milliseconds").toDouble();
        return run;
    }

private:
    [[nodiscard]] bool goesByKeys() const { return m_consumer.suffix != nullptr; }

    [[nodiscard]] QString nameOf(const NamedTensor& end) const
    {
        const Graph& graph = m_program.graph();
        if (goesByKeys())
            return toQt(end.isKeyed || &m_consumer == &onnxRuntime() ? end.name : keyForEnd(graph, end.tensor));
        return toQt(end.tensor.port == 0 ? graph.op(end.tensor.op).name : tensorName(graph, end.tensor));
    }

    /// Its own, and then those of the ops before it into which a consumer may have joined it.
    [[nodiscard]] QJsonArray namesOfFetch(Tensor tensor) const
    {
        constexpr int mostJoined = 8;
        const auto output = std::ranges::find(m_program.outputs(), tensor, &NamedTensor::tensor);
        if (goesByKeys() && output == m_program.outputs().end())
            throw Refusal(cat(m_consumer.name, " gives only the model's outputs"));
        QJsonArray names{nameOf(goesByKeys() ? *output : NamedTensor{{}, tensor})};
        for (const Op* op = &m_program.graph().op(tensor.op);
             !goesByKeys() && names.size() < mostJoined &&
             (isIdentity(*op) || op->type == "BiasAdd" || op->has(Trait::Addition)) && !op->inputs.empty();
             op = &m_program.graph().op(op->inputs[0].op))
            names.append(nameOf({{}, op->inputs[0]}));
        return names;
    }

    QJsonObject ask(const QJsonObject& request)
    try {
        return m_task.ask("consume", request, m_consumer);
    } catch (const RunFailure& failure) {
        m_isLoaded = false;
        if (failure.kind() != RunFailure::Kind::Refused)
            throw;
        throw RunFailure(failure.kind(), cat(m_consumer.name, " failed: ", tidyReason(failure.what())));
    }

    const Runtime& m_consumer;
    RunTask& m_task;
    const Program& m_program;
    std::string m_file;
    Shapes m_shapes;
    bool m_isLoaded = false;
    /// Nothing is known of the inside of a stand-in.
    bool m_isStateful = isStandIn(m_program.source()) || writesState(m_program, tensorsOf(m_program.outputs()));
};
} // namespace

QJsonObject packedForConsumer(RunTask& task, const ValuePtr& value)
{
    const std::optional<Array> array = Array::of(value, mostFedElements);
    if (!array)
        throw RunFailure(RunFailure::Kind::Refused, cat("no consumer takes an input of ", dtypeName(value->dtype())));
    QJsonArray shape;
    for (const std::int64_t size : array->dims())
        shape.append(static_cast<qint64>(size));
    QJsonArray strings;
    for (std::int64_t at = 0; array->kind() == ElementKind::String && at < array->size(); ++at)
        strings.append(QString(QByteArray::fromStdString(array->string(at)).toBase64()));
    QFile file(toQt(task.newPath()));
    if (!file.open(QIODevice::WriteOnly) ||
        file.write(array->bytes().data(), array->bytes().size()) != std::ssize(array->bytes()))
        throw FileError(cat("cannot write ", file.fileName().toStdString(), ": ", file.errorString().toStdString()));
    return {
        {"dtype", toQt(dtypeName(array->dtype()))}, {"shape", shape}, {"path", file.fileName()}, {"strings", strings}};
}

std::unique_ptr<LoadedModel> loadIn(const Host& host, RunTask& task, const Program& program, std::string name)
{
    if (host.consumer)
        return std::make_unique<ConsumerModel>(host, task, program);
    return loadInTensorFlow(task, program, std::move(name));
}

Model endsOfFile(RunTask& task, const Host& host)
{
    constexpr std::size_t markOffset = 4;
    const std::string& path = host.file;
    const std::string start = startOfFile(path, 2 * markOffset);
    if (start.size() < 2 * markOffset || (host.consumer == &liteRuntime() && start.substr(markOffset) != "TFL3"))
        throw FileError(
            cat("cannot read ", path, ": ",
                QFile::exists(toQt(path)) ? cat("it is no file for ", host.consumer->name) : "there is no such file"));
    const QJsonObject ends = task.ask(
        "describe", {{"runtime", host.consumer->key}, {"path", toQt(std::filesystem::absolute(path).string())}},
        *host.consumer);
    GraphBuilder builder;
    const auto meta = std::make_shared<tf::MetaGraphDef>();
    tf::SignatureDef& signature = (*meta->mutable_signature_def())["serving_default"];
    std::vector<Tensor> inputs;
    for (const bool areInputs : {true, false}) {
        for (const QJsonValue end : ends.value(areInputs ? "inputs" : "outputs").toArray()) {
            const std::string key = end["key"].toString().toStdString();
            const std::string name =
                cat(standInScope, areInputs ? "input_" : "output_", signature.inputs_size() + signature.outputs_size());
            const OpId id = builder.add(
                areInputs ? makePlaceholder(name, dtypeFrom(task, end["dtype"]),
                                            end["shape"].isArray() ? Shape(dimsFrom(end["shape"])) : Shape())
                          : makeOp(name, "ConvertedOutput", inputs));
            if (areInputs)
                inputs.push_back({id, 0});
            (*(areInputs ? signature.mutable_inputs() : signature.mutable_outputs()))[key].set_name(name + ":0");
        }
    }
    Model model;
    model.top = builder.finish();
    model.meta = meta;
    const auto header = std::make_shared<tf::GraphDef>();
    header->mutable_versions()->set_producer(lastVersionWithoutScalars + 1);
    model.graphHeader = header;
    model.origin.path = path;
    return model;
}

bool isStandIn(const Model& model)
{
    return !model.origin.format.type && model.top.contains(0) && model.top.op(0).name.starts_with(standInScope);
}
} // namespace graft
