#include "app/windows/journal.h"

#include "app/windows/journal_base.h"
#include "model/base/error.h"
#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/steps/step_table.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QPointer>
#include <QScopeGuard>
#include <QUuid>

namespace graft {
namespace {
QString uniqueFileName()
{
    return QUuid::createUuid().toString(QUuid::Id128);
}

/// The checkpoints, and the models with a checkpoint, that a step which has run names.
std::vector<FileState> weightsNamedBy(const Step& step)
{
    const Syntax& syntax = allSteps().kind(step.words[0]).syntax;
    const Arguments arguments = parseArguments(syntax, {step.words.begin() + 1, step.words.end()});
    std::vector<FileState> weights;
    for (const Parameter& parameter : syntax.parameters) {
        if (parameter.takes != Takes::Checkpoint && parameter.takes != Takes::File)
            continue;
        for (const std::string& given : arguments.all(parameter.name.substr(0, parameter.name.find(',')))) {
            std::string path = QDir(toQt(step.folder)).absoluteFilePath(toQt(given)).toStdString();
            // A checkpoint is named by its prefix or by one of its files, and its index changes with any value.
            if (parameter.takes == Takes::Checkpoint)
                path = cat(QFileInfo::exists(toQt(cat(path, ".index"))) ? path : path.substr(0, path.rfind('.')),
                           ".index");
            const FileStamp stamp = FileStamp::of(path);
            if (parameter.takes == Takes::Checkpoint ? stamp.exists() : !stamp.companions.isEmpty())
                weights.push_back({path, {}, stamp});
        }
    }
    return weights;
}

QString notRestoredMessage(const JournalRecord& record)
{
    return QString("The work on %1 could not be restored whole. It is kept, and the next start offers it again, also "
                   "as a recipe.")
        .arg(fileLabel(record.current.path));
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
    connect(&document, &Document::opened, this, &Journal::followOpening);
    connect(&document, &Document::applied, this, [this] {
        create();
        appendGesture(m_document.history().index() - 1);
    });
    connect(&document, &Document::saved, this, [this](const Saving& /*saving*/, bool adopted) {
        if (adopted)
            appendFileState();
    });
    connect(&document, &Document::versionKept, this, &Journal::appendFileState);
    connect(&document, &Document::failed, this, &Journal::giveUpReplay);
    connect(&document, &Document::abandoned, this, &Journal::giveUpReplay);
    connect(&document, &Document::changed, this, [this] {
        // A new gesture gets its line a moment later; until then, its index would refer to nothing.
        if (m_file.isOpen() && !m_document.isPushing())
            append({{"index", m_document.history().index()}});
    });
    document.secureStart = [this] { return baseKeeper(); };
}

void Journal::followOpening()
{
    discard();
    m_source = {m_document.path(), m_document.format(), m_document.stamp()};
    if (std::optional<Resumption> resumed = std::exchange(m_resuming, std::nullopt))
        endReplay(std::move(*resumed));
}

void Journal::discard()
{
    m_file.close();
    m_lock.reset();
    m_hasFailed = false;
    // A base that is still being made would bring the folder back, and so removes it again.
    std::exchange(m_baseWork, std::make_shared<BaseWork>())->isDiscarded = true;
    if (!m_folder.isEmpty())
        QDir(m_folder).removeRecursively();
    m_folder.clear();
}

void Journal::create()
{
    if (!m_folder.isEmpty())
        return;
    m_folder = QDir(m_root).filePath(uniqueFileName());
    QDir().mkpath(m_folder);
    m_lock = lockJournal(m_folder);
    m_file.setFileName(QDir(m_folder).filePath(journalFileName));
    std::ignore = m_file.open(QIODevice::Append); // The first line reports a failure.
    const Holder& holder = m_document.asOpened()->origin.holder;
    append({{"journal", journalVersion},
            {"source", fileStateJson(m_source)},
            {"choice", m_document.asOpened()->origin.metaIndex},
            {"member", toQt(holder.isArchive ? holder.member : "")}});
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

void Journal::appendGesture(int index)
try {
    const Gesture& gesture = m_document.gesture(index);
    QJsonArray steps;
    QJsonArray weights;
    for (const Step& step : gesture.steps) {
        for (const FileState& file : weightsNamedBy(step))
            weights.append(fileStateJson(file));
        QJsonObject files;
        for (const auto& [written, content] : step.files) {
            const QString name = uniqueFileName();
            writeFile(QDir(m_folder).filePath(name).toStdString(), *content);
            files[toQt(written)] = name;
        }
        steps.append(QJsonObject{
            {"words", jsonList(step.words)}, {"folder", QDir(toQt(step.folder)).absolutePath()}, {"files", files}});
    }
    append({{"index", index}, {"steps", steps}, {"force", gesture.options.force}, {"weights", weights}});
} catch (const Error& error) {
    m_hasFailed = true;
    Q_EMIT failed(QString("The recovery journal cannot keep this step, so it would not outlast a crash: ") +
                  error.what());
}

void Journal::appendFileState()
{
    create();
    append({{"index", m_document.history().index()},
            {"clean", m_document.history().isClean()},
            {"saved", fileStateJson({m_document.path(), m_document.format(), m_document.stamp()})}});
}

Document::Task Journal::baseKeeper()
{
    create();
    return [journal = QPointer(this), folder = QDir(m_folder), source = m_source, opened = m_document.asOpened(),
            work = m_baseWork](const Progress& progress) {
        const std::scoped_lock lock(work->mutex);
        const auto tidy = qScopeGuard([&] {
            if (work->isDiscarded)
                QDir(folder).removeRecursively();
        });
        try {
            keepBase(folder, source, *opened, progress);
        } catch (const Error& error) {
            if (work->isDiscarded)
                return;
            // That is no reason to fail a save.
            const QString message = QString("The recovery journal cannot keep the model as it was opened, so only "
                                            "steps after the last save would outlast a crash: ") +
                                    error.what();
            QMetaObject::invokeMethod(qApp, [journal, message] {
                if (journal)
                    Q_EMIT journal->failed(message);
            });
        }
    };
}

void Journal::resume(JournalRecord record, std::unique_ptr<QLockFile> lock)
{
    const auto outcome = std::make_shared<Replay>();
    m_resuming = Resumption{record, std::move(lock), outcome};
    m_document.restore(record.current.path, record.current.format, [record, outcome](const Progress& progress) {
        *outcome = replay(record, progress);
        return std::exchange(outcome->work, {});
    });
}

void Journal::giveUpReplay()
{
    if (const std::optional<Resumption> resumed = std::exchange(m_resuming, std::nullopt))
        Q_EMIT failed(notRestoredMessage(resumed->record));
}

void Journal::endReplay(Resumption resumed)
{
    const Replay& outcome = *resumed.outcome;
    if (outcome.isWhole && outcome.start.index == 0) {
        m_source = resumed.record.source;
        m_folder = resumed.record.folder;
        m_lock = std::move(resumed.lock);
        m_file.setFileName(QDir(m_folder).filePath(journalFileName));
        // The last line may have been cut short.
        if (m_file.open(QIODevice::Append))
            m_file.write("\n");
    } else {
        // The history is no longer the one in the record, so it gets a journal of its own.
        m_source = outcome.start.file;
        create();
        for (int index = 0; index < m_document.history().count(); ++index)
            appendGesture(index);
        if (m_source.path != m_document.path())
            appendFileState();
        resumed.lock.reset();
        if (outcome.isWhole && !m_hasFailed)
            QDir(resumed.record.folder).removeRecursively();
    }
    if (outcome.failure)
        Q_EMIT failed((outcome.isWhole ? "The work is restored, but not all of the steps that had been undone."
                                       : notRestoredMessage(resumed.record)) +
                      '\n' + windowText(*outcome.failure));
}
} // namespace graft
