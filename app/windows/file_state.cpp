#include "app/windows/file_state.h"

#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/graph_def_format.h"

#include <QDateTime>
#include <QFileInfo>

namespace graft {
bool FileState::isUnchanged() const
{
    const FileStamp now = FileStamp::of(path);
    return now.exists() && now.size == stamp.size && now.modified == stamp.modified && hasSameCompanions();
}

bool FileState::hasSameCompanions() const
{
    if (knowsCompanions)
        return FileStamp::of(path).companions == stamp.companions;
    return std::ranges::none_of(sortedCompanionFilesOf(path), [this](const QString& file) {
        return QFileInfo(file).lastModified().toMSecsSinceEpoch() > stamp.modified;
    });
}

QJsonObject fileStateJson(const FileState& state)
{
    return {{"path", toQt(state.path)},
            {"format", toQt(state.format.type ? state.format.type->key : "")},
            {"text", state.format.encoding == Encoding::Text},
            {"gzipped", state.format.gzipped},
            {"size", state.stamp.size},
            {"modified", state.stamp.modified},
            {"companions", state.stamp.companions}};
}

FileState fileStateFrom(const QJsonObject& object)
{
    const Format* type = formatWithKey(object["format"].toString().toStdString());
    const FileFormat format{.type = type ? type : &graphDefFormat(),
                            .encoding = object["text"].toBool() ? Encoding::Text : Encoding::Binary,
                            .gzipped = object["gzipped"].toBool()};

    return {object["path"].toString().toStdString(),
            format,
            {object["size"].toInteger(), object["modified"].toInteger(), object["companions"].toString()},
            object.contains("companions")};
}
} // namespace graft
