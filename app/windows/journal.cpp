#include "app/windows/journal.h"

#include "app/json/json_list.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QUuid>

namespace graft {
namespace {
QString uniqueFileName()
{
    return QUuid::createUuid().toString(QUuid::Id128);
}
} // namespace

std::unique_ptr<QLockFile> lockJournal(const QString& folder)
{
    auto lock = std::make_unique<QLockFile>(QDir(folder).filePath("lock"));
    lock->setStaleLockTime(0);
    return lock->tryLock() ? std::move(lock) : nullptr;
}

Journal::Journal(Document& document, QString root, QObject* parent)
    : QObject(parent)
    , m_document(document)
    , m_root(std::move(root))
{
    connect(&document, &Document::opened, this, &Journal::beginAfresh);
    connect(&document, &Document::applied, this, &Journal::recordGestures);
    connect(&document, &Document::saved, this, &Journal::recordSave);
    connect(&document, &Document::failed, this, &Journal::giveUpReplay);
    connect(&document, &Document::abandoned, this, &Journal::giveUpReplay);
    connect(&document, &Document::changed, this, [this] {
        // A new gesture gets its line a moment later; until then, its index would refer to nothing.
        if (m_file.isOpen() && !m_document.isPushing())
            append({{"index", m_document.history().index()}});
    });
    document.prepareSave = [this](const std::string& path) { return baseKeeper(path); };
}

void Journal::beginAfresh()
{
    if (m_replayed)
        return;
    discard();
    m_source = {m_document.path(), m_document.format(), FileStamp::of(m_document.path())};
}

void Journal::discard()
{
    m_file.close();
    m_lock.reset();
    m_earlySave.reset();
    m_hasFailed = false;
    // What has not been replayed yet is kept for another try.
    if (!m_folder.isEmpty() && !m_replayed)
        QDir(m_folder).removeRecursively();
    m_folder.clear();
}

void Journal::create()
{
    m_folder = QDir(m_root).filePath(uniqueFileName());
    QDir().mkpath(m_folder);
    m_lock = lockJournal(m_folder);
    m_file.setFileName(QDir(m_folder).filePath(journalFileName));
    std::ignore = m_file.open(QIODevice::Append); // The first line reports a failure.
    append({{"journal", journalVersion},
            {"source", fileStateJson(m_source)},
            {"choice", m_document.asOpened()->origin.metaIndex}});
    if (m_earlySave)
        append(*m_earlySave);
}

void Journal::append(const QJsonObject& line)
{
    const QByteArray text = QJsonDocument(line).toJson(QJsonDocument::Compact) + '\n';
    if (m_hasFailed || (m_file.isOpen() && m_file.write(text) == text.size() && m_file.flush()))
        return;
    m_hasFailed = true;
    Q_EMIT failed(QString("The recovery journal %1 cannot be written (%2). Your edits are in this window, but would "
                          "not outlast a crash.")
                      .arg(m_file.fileName(), m_file.errorString()));
}

void Journal::recordGestures()
{
    if (m_replayed)
        return;
    // After a replay that was given up, a new journal finds gestures that came before it.
    const int count = m_document.history().index();
    const int first = m_folder.isEmpty() ? 0 : count - 1;
    if (m_folder.isEmpty())
        create();
    for (int index = first; index < count; ++index)
        appendGesture(index);
}

void Journal::appendGesture(int index)
try {
    const Gesture& gesture = m_document.gesture(index);
    QJsonArray steps;
    for (const Step& step : gesture.steps) {

        QJsonObject files;
        for (const auto& [written, content] : step.files) {
            const QString name = uniqueFileName();
            writeFile(QDir(m_folder).filePath(name).toStdString(), *content);
            files[toQt(written)] = name;
        }
        steps.append(QJsonObject{
            {"words", jsonList(step.words)}, {"folder", QDir(toQt(step.folder)).absolutePath()}, {"files", files}});
    }
    append({{"index", index}, {"steps", steps}, {"force", gesture.options.force}});
} catch (const Error& error) {
    m_hasFailed = true;
    Q_EMIT failed(QString("The recovery journal cannot keep this step, so it would not outlast a crash: ") +
                  error.what());
}

void Journal::recordSave(const std::string& path, bool adopted)
{
    if (m_folder.isEmpty() && path == m_source.path)
        m_source.stamp = FileStamp::of(path);
    if (!adopted)
        return;
    const QJsonObject line{{"index", m_document.history().index()},
                           {"clean", m_document.history().isClean()},
                           {"saved", fileStateJson({path, m_document.format(), FileStamp::of(path)})}};
    if (m_folder.isEmpty())
        m_earlySave = line;
    else
        append(line);
}

std::function<void()> Journal::baseKeeper(const std::string& path)
{
    const QDir folder(m_folder);
    const QString source = toQt(graphFileAt(m_source.path));
    if (m_folder.isEmpty() || folder.exists(journalBaseName) ||
        QFileInfo(toQt(graphFileAt(path))) != QFileInfo(source) || FileStamp::of(m_source.path) != m_source.stamp)
        return {};
    // Without the copy, recovery finds the source changed and says so; that is no reason to fail the save.
    return [source, base = folder.filePath(journalBaseName)] { QFile::copy(source, base); };
}

void Journal::resume(JournalRecord record, std::unique_ptr<QLockFile> lock)
{
    discard();
    m_folder = record.folder;
    m_lock = std::move(lock);
    m_source = record.source;
    m_document.open(
        record.current.path, [record](const Progress& progress) { return record.readStart(progress); },
        record.current.format);
    for (const Gesture& gesture : record.gestures)
        m_document.apply(gesture);
    m_replayed = std::move(record);
    m_document.afterwards([this] { endReplay(); });
}

void Journal::giveUpReplay()
{
    if (!m_replayed)
        return;
    discard();
    const QString name = fileLabel(m_replayed->current.path);
    m_replayed.reset();
    Q_EMIT failed(QString("The work on %1 could not be restored whole. It is kept, and the next start offers it "
                          "again, also as a recipe.")
                      .arg(name));
    m_source = {m_document.path(), m_document.format(), {}};
}

void Journal::endReplay()
{
    QUndoStack& history = m_document.history();
    history.resetClean();
    if (m_replayed->savedIndex >= 0 && !m_replayed->isOutdated()) {
        history.setIndex(m_replayed->savedIndex);
        history.setClean();
    }
    const int index = m_replayed->index;
    m_replayed.reset();
    history.setIndex(index);
    m_file.setFileName(QDir(m_folder).filePath(journalFileName));
    // The last line may have been cut short.
    if (m_file.open(QIODevice::Append))
        m_file.write("\n");
    append({{"index", history.index()}});
}
} // namespace graft
