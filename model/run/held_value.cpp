#include "model/run/held_value.h"

#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/platform/held_file.h"
#include "model/proto/messages.h"
#include "model/run/run_failure.h"

#include <QFile>
#include <QJsonArray>

namespace graft {
namespace {
ValuePtr takeTensorFile(PythonTask& task, const std::string& path)
{
    const auto tensor = std::make_shared<tf::TensorProto>();
    if (!QFile::exists(toQt(path)) || !tensor->ParseFromString(readFile(path, task.progress())))
        task.rejectAnswer();
    QFile::remove(toQt(path));
    return tensor;
}
} // namespace

HeldValue::HeldValue(const char* slot, int run, int index) : m_json(QJsonArray{slot, run, index}) {}

HeldValue::HeldValue(PythonTask& task, const tf::TensorProto& tensor)
{
    const std::string path = task.newPath();
    writeMessage(path, tensor, Encoding::Binary, false, task.progress());
    m_json = toQt(path);
}

ValuePtr fetchValue(PythonTask& task, const HeldValue& value)
{
    const std::string path = task.newPath();
    task.ask("write_tensor", {{"value", value.json()}, {"path", toQt(path)}});
    return takeTensorFile(task, path);
}

void deliverFile(const std::string& written, const std::string& path)
{
    const HeldFilePtr file = HeldFile::open(written);
    writeFile(path, [&](QIODevice& out) {
        file->readPieces(0, file->size(), [&](std::string_view piece) { out.write(piece.data(), piece.size()); });
    });
}

void writeNpz(PythonTask& task, const NamedValues& values, const std::string& path)
{
    QJsonObject byName;
    for (const auto& [name, value] : values)
        byName.insert(toQt(name), value.json());
    const std::string written = task.newPath(".npz");
    task.ask("write_npz", {{"values", byName}, {"path", toQt(written)}});
    deliverFile(written, path);
}

std::map<std::string, ValuePtr> readNpz(PythonTask& task, const std::string& path)
{
    if (!HeldFile::open(path, 0) || !startOfFile(path, 2).starts_with("PK"))
        throw FileError(cat("cannot read ", path, ": it is not an .npz file"));
    const std::string prefix = task.newPath("-");
    QJsonObject files;
    try {
        files = task.ask("read_npz", {{"path", toQt(path)},
                                      {"prefix", toQt(prefix)},
                                      {"most_elements", static_cast<qint64>(mostFedElements)}})
                    .value("files")
                    .toObject();
    } catch (const RunFailure& failure) {
        throw FileError(cat("cannot read ", path, ": ", failure.what()));
    }
    std::map<std::string, ValuePtr> values;
    for (const QString& name : files.keys())
        values[name.toStdString()] = takeTensorFile(task, cat(prefix, files.value(name).toInt()));
    return values;
}

std::vector<Difference> differencesOf(PythonTask& task, const std::vector<std::pair<HeldValue, HeldValue>>& pairs)
{
    QJsonArray list;
    for (const auto& [first, second] : pairs)
        list.append(QJsonArray{first.json(), second.json()});
    const QJsonArray answers = task.ask("differences", {{"pairs", list}}).value("differences").toArray();
    if (answers.size() != list.size())
        task.rejectAnswer();
    std::vector<Difference> differences;
    for (const QJsonValueConstRef answer : answers)
        differences.push_back(answer.isDouble() ? Difference(answer.toDouble()) : std::nullopt);
    return differences;
}
} // namespace graft
