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
ValuePtr takeTensorFile(RunTask& task, const std::string& path)
{
    const auto tensor = std::make_shared<tf::TensorProto>();
    if (!QFile::exists(toQt(path)) || !tensor->ParseFromString(readFile(path, task.progress())))
        task.rejectAnswer();
    QFile::remove(toQt(path));
    return tensor;
}
} // namespace

HeldValue::HeldValue(const std::string& slot, int run, int index) : m_json(QJsonArray{toQt(slot), run, index}) {}

HeldValue::HeldValue(RunTask& task, tf::TensorProto tensor)
{
    const std::string path = task.newPath();
    writeMessage(path, tensor, Encoding::Binary, false, task.progress());
    m_json = toQt(path);
    m_local = ValuePtr(new tf::TensorProto(std::move(tensor)), [file = toQt(path)](const tf::TensorProto* own) {
        QFile::remove(file);
        delete own;
    });
}

HeldValue::HeldValue(const std::vector<std::pair<HeldValue, int>>& rows)
{
    QJsonArray list;
    for (const auto& [value, row] : rows)
        list.append(QJsonArray{value.json(), row});
    m_json = QJsonObject{{"rows", list}};
}

ValuePtr fetchValue(RunTask& task, const HeldValue& value)
{
    if (value.local())
        return value.local();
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

void writeNpz(RunTask& task, const NamedValues& values, const std::string& path)
{
    QJsonObject byName;
    for (const auto& [name, value] : values)
        byName.insert(toQt(name), value.json());
    const std::string written = task.newPath(".npz");
    task.ask("write_npz", {{"values", byName}, {"path", toQt(written)}});
    deliverFile(written, path);
}

std::map<std::string, ValuePtr> readNpz(RunTask& task, const std::string& path)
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

std::vector<Gap> gapsBetween(RunTask& task, const std::vector<std::pair<HeldValue, HeldValue>>& pairs)
{
    QJsonArray list;
    for (const auto& [first, second] : pairs)
        list.append(QJsonArray{first.json(), second.json()});
    const QJsonObject answer = task.ask("differences", {{"pairs", list}});
    const QJsonArray differences = answer.value("differences").toArray();
    const QJsonArray agreements = answer.value("agreements").toArray();
    if (differences.size() != list.size())
        task.rejectAnswer();
    const auto number = [](const QJsonValue& value) {
        return value.isDouble() ? std::optional(value.toDouble()) : std::nullopt;
    };
    std::vector<Gap> gaps;
    gaps.reserve(pairs.size());
    for (qsizetype at = 0; at < list.size(); ++at)
        gaps.push_back({number(differences.at(at)), number(agreements.at(at))});
    return gaps;
}
} // namespace graft
