#include "app/windows/journal_record.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

namespace graft {
namespace {
RecordedGesture gestureFrom(const QJsonObject& line, const QDir& folder)
{
    Gesture gesture{{}, {.force = line["force"].toBool()}};
    for (const auto& entry : line["steps"].toArray()) {
        const QJsonObject object = entry.toObject();
        Step& step = gesture.steps.emplace_back(Step{{}, object["folder"].toString().toStdString()});
        for (const auto& word : object["words"].toArray())
            step.words.push_back(word.toString().toStdString());
        const QJsonObject files = object["files"].toObject();
        for (const QString& written : files.keys())
            step.files[written.toStdString()] =
                std::make_shared<const std::string>(readFile(folder.filePath(files[written].toString()).toStdString()));
    }
    std::vector<FileState> weights;
    for (const auto& file : line["weights"].toArray())
        weights.push_back(fileStateFrom(file.toObject()));
    return {std::move(gesture), std::move(weights)};
}
} // namespace

JournalRecord readJournal(const QString& folder)
{
    const std::string path = QDir(folder).filePath(journalFileName).toStdString();
    const QByteArrayList lines = QByteArray::fromStdString(readFile(path)).split('\n');
    const QJsonObject header = QJsonDocument::fromJson(lines[0]).object();
    if (const int version = header["journal"].toInt(); version != journalVersion)
        throw FileError(cat(path, version > journalVersion ? " was written by a newer Graft" : " is not a journal"));
    const FileState source = fileStateFrom(header["source"].toObject());
    JournalRecord record{folder, source, header["choice"].toInt(), source};
    record.member = header["member"].toString().toStdString();
    for (const QByteArray& text : lines.mid(1)) {
        const QJsonObject line = QJsonDocument::fromJson(text).object();
        const int index = line["index"].toInt(-1);
        if (line.isEmpty())
            continue;
        if (index < 0 || index > std::ssize(record.gestures))
            throw FileError(cat(path, " is damaged: a line refers to a step that it does not hold"));
        record.index = index;
        if (line.contains("steps")) {
            record.gestures.resize(record.index++);
            record.gestures.push_back(gestureFrom(line, folder));
            record.savedIndex = record.savedIndex > index ? -1 : record.savedIndex;
        } else if (line.contains("saved")) {
            record.current = fileStateFrom(line["saved"].toObject());
            record.savedIndex = line["clean"].toBool() ? index : -1;
        }
    }
    return record;
}

bool JournalRecord::hasUnsavedWork() const
{
    return index != savedIndex || !FileStamp::of(current.path).exists();
}

std::vector<Step> JournalRecord::stepsDone() const
{
    std::vector<Step> steps;
    for (const RecordedGesture& recorded : std::span(gestures).first(index))
        std::ranges::copy(recorded.gesture.steps, std::back_inserter(steps));
    return steps;
}
} // namespace graft
