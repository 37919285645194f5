#include "ui/window/file_keeper.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/save_plan.h"
#include "model/formats/saved_model_folder.h"
#include "model/formats/saved_model_format.h"
#include "model/run/convert.h"
#include "ui/actions/conversions.h"
#include "ui/actions/saving.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"
#include "ui/document/messages.h"

#include <QDir>
#include <QMessageBox>

namespace graft {
namespace {
/// A file dialog's filter for each format that can be written, with the model's own first.
QStringList saveFilters(FileFormat own)
{
    QStringList filters;
    const auto add = [&](const std::string& filter, bool isOwn) {
        filters.insert(isOwn ? 0 : filters.size(), toQt(filter));
    };
    for (const Format* format : allFormats()) {
        const Format& entry = *format;
        const bool hasText = !entry.textSuffix.empty();
        const bool isOwn = format == own.type;
        if (entry.isFolder)
            add(entry.name + " folder (*)", isOwn);
        else if (entry.isWritable())
            add(cat(hasText ? "Binary " : "", entry.name, " (*.", join(entry.suffixes, " *."), ')'), isOwn);
        if (hasText)
            add(cat("Text ", entry.name, " (*.", entry.textSuffix, ')'), isOwn && own.encoding == Encoding::Text);
    }
    return filters;
}

} // namespace

FileKeeper::FileKeeper(ActionContext& context, Banner& fileBanner)
    : m_actionContext(context)
    , m_document(context.workspace.document)
    , m_fileBanner(fileBanner)
    , m_preparation(context.workspace.jobs)
{
    // A program that writes a file touches it many times.
    m_settling.setSingleShot(true);
    m_settling.setInterval(300);
    connect(&m_settling, &QTimer::timeout, this, &FileKeeper::lookAtFile);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_settling, qOverload<>(&QTimer::start));
    m_turnTimer.setInterval(10);
    // Queued, so that it comes after the answer to a question, which is queued too.
    connect(&m_turnTimer, &QTimer::timeout, this, &FileKeeper::takeTurns, Qt::QueuedConnection);
    connect(&m_document, &Document::opened, this, [this] {
        m_isOwnWriting = false;
        watchAfresh();
    });
    connect(&m_document, &Document::saved, this, [this](const Saving& saving, bool adopted) {
        if (!saving.notes.empty())
            m_actionContext.banner.post(Tone::Info, windowTexts(saving.notes).join('\n'));
        if (adopted) {
            m_isOwnWriting = true;
            watchAfresh();
        }
    });
    // The window stays, to show what failed.
    const auto stayOpen = [this] { m_closeRequest = nullptr; };
    connect(&m_document, &Document::failed, this, stayOpen);
    connect(&context.workspace.jobs, &JobBoard::failed, this, stayOpen);
}

void FileKeeper::watchAfresh()
{
    m_fileBanner.hide();
    m_noticed = m_document.stamp();
    watch();
    // It may have changed while it was read, or before the work on it was restored.
    m_settling.start();
}

void FileKeeper::watch()
{
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.empty())
        m_watcher.removePaths(watched);
    const std::string& path = m_document.path();
    if (isSample(path))
        return;
    // The folders tell of files that come, and the files of being overwritten.
    QStringList paths = sortedCompanionFilesOf(path) << toQt(graphFileAt(path)) << toQt(path);
    for (const QString& file : QStringList(paths))
        paths += QFileInfo(file).absolutePath();
    paths.removeDuplicates();
    paths.removeIf([](const QString& each) { return !QFileInfo::exists(each); });
    if (!paths.empty())
        m_watcher.addPaths(paths);
}

void FileKeeper::lookAtFile()
{
    if (m_document.isBusy()) {
        m_settling.start();
        return;
    }
    // A file that was replaced is no longer watched.
    watch();
    const FileStamp now = FileStamp::of(m_document.path());
    if (m_noticed == now)
        return;
    m_noticed = now;
    const QString name = fileLabel(m_document.path());
    const FileStamp& known = m_document.stamp();
    const Choice keep{"Keep This Version", [this] { m_document.keepVersion(); }};
    const Choice reread{"Reload", [this] { reload(); }};
    if (now == known)
        m_fileBanner.hide();
    else if (!now.exists())
        m_fileBanner.post(Tone::Warning, name + " is no longer on disk. The model is still whole in this window.",
                          {keep});
    else if (now.size == known.size && now.modified == known.modified)
        m_fileBanner.post(Tone::Warning, "The checkpoint or the assets of " + name + " have changed on disk.",
                          {reread, keep});
    else
        m_fileBanner.post(Tone::Warning, name + " has changed on disk.", {reread, keep});
}

void FileKeeper::inTurn(std::function<void()> request)
{
    m_requests.push_back(std::move(request));
    takeTurns();
}

void FileKeeper::takeTurns()
{
    while (!m_requests.empty() && !isTurnTaken()) {
        const std::function<void()> request = std::move(m_requests.front());
        m_requests.pop_front();
        request();
    }
    if (m_closeRequest && m_requests.empty() && !isTurnTaken() && !isExporting())
        std::exchange(m_closeRequest, nullptr)();
    if (m_requests.empty() && !m_closeRequest)
        m_turnTimer.stop();
    else
        m_turnTimer.start();
}

bool FileKeeper::isTurnTaken() const
{
    const auto questions = m_actionContext.window.findChildren<QMessageBox*>();
    return m_document.isBusy() || m_awaitsCheck || m_preparation.isBusy() ||
           std::ranges::any_of(questions, &QWidget::isVisible);
}

bool FileKeeper::isExporting() const
{
    return std::ranges::any_of(m_actionContext.spareJobs, &Job::isBusy);
}

void FileKeeper::reload(std::optional<int> choice)
{
    replaceModel([this, choice] {
        if (choice)
            m_document.openGraph(*choice);
        else
            m_document.reload();
    });
}

void FileKeeper::openMember(const std::string& member)
{
    replaceModel([this, path = m_document.asOpened()->origin.holder.path, member] {
        m_document.open(path, {.member = member});
    });
}

void FileKeeper::replaceModel(const std::function<void()>& read)
{
    inTurn([this, read] {
        if (m_document.history().isClean())
            read();
        else
            askToSave("has changes that are not saved.", [this, read] { replaceModel(read); }, read);
    });
}

QString FileKeeper::lossOnClosing() const
{
    if (!m_document.history().isClean())
        return "has changes that are not saved.";
    const FileStamp now = FileStamp::of(m_document.path());
    if (!now.exists())
        return "is no longer on disk, so this window may hold the only copy.";
    if (m_isOwnWriting && now != m_document.stamp())
        return "has changed on disk since you saved it, so this window may hold the only copy of your version.";
    return {};
}

bool FileKeeper::isSafeToClose() const
{
    return !m_document.isOpen() ||
           (m_requests.empty() && !isTurnTaken() && !isExporting() && lossOnClosing().isEmpty());
}

void FileKeeper::whenSafeToClose(std::function<void()> close)
{
    if (isSafeToClose()) {
        close();
        return;
    }
    m_closeRequest = [this, close = std::move(close)] {
        // After the save it is asked anew, since an edit may have come in the meantime.
        if (const QString loss = lossOnClosing(); !loss.isEmpty())
            askToSave(loss, [this, close] { whenSafeToClose(close); }, close);
        else
            close();
    };
    takeTurns();
}

void FileKeeper::askToSave(const QString& loss, const std::function<void()>& afterSaving,
                           const std::function<void()>& afterDiscarding)
{
    askChoice(&m_actionContext.window, "Unsaved Changes", fileLabel(m_document.path()) + ' ' + loss,
              {{"&Save", [this, afterSaving] { save(afterSaving); }}, {"&Discard", afterDiscarding}});
}

void FileKeeper::save(const std::function<void()>& then)
{
    // A Save As before it may still change which file that is.
    inTurn([this, then] {
        if (isSample(m_document.path()) || m_document.holder().isArchive || !m_document.format().type->isWritable())
            saveElsewhere(true, then);
        else
            saveTo(m_document.path(), m_document.format(), true, then);
    });
}

void FileKeeper::saveElsewhere(bool adopt, const std::function<void()>& then)
{
    const QString suggestion = QFileInfo(fileLabel(m_document.path())).baseName() + "-edited";
    QStringList filters = saveFilters(m_document.format());
    if (!adopt)
        filters += {"TensorFlow Lite (*.tflite)", "ONNX (*.onnx)"};
    askFileToWrite(&m_actionContext.window, adopt ? "Save As" : "Export", suggestion, filters,
                   [this, adopt, then](const std::string& path) {
                       if (!adopt && runtimeOfFile(path))
                           inTurn([this, path] { exportConverted(m_actionContext, path); });
                       else
                           saveToChosen(path, adopt, then);
                   });
}

void FileKeeper::saveToChosen(const std::string& chosen, bool adopt, const std::function<void()>& then)
try {
    // The dialog enters a folder that exists, so a SavedModel there is chosen by its graph's file.
    const QFileInfo file(toQt(chosen));
    const bool isSavedModel = namesSavedModelFile(chosen) && file.exists();
    const std::string path = isSavedModel ? file.absolutePath().toStdString() : chosen;
    const FileFormat format =
        isOwnFile(path) ? m_document.format()
                        : formatFor(*m_document.snapshot(), chosen, {isSavedModel ? &savedModelFormat() : nullptr});
    inTurn([=, this] { saveTo(path, format, adopt || isOwnFile(path), then); });
} catch (const Error& error) {
    m_actionContext.banner.post(Tone::Error, windowText(error.diagnostic()));
}

bool FileKeeper::isOwnFile(const std::string& path) const
{
    const QFileInfo file(toQt(graphFileAt(path)));
    return file.exists() && file == QFileInfo(toQt(graphFileAt(m_document.path())));
}

QStringList FileKeeper::doubtsAbout(const std::string& path) const
{
    QStringList doubts;
    const Analysis& analysis = m_actionContext.workspace.analysis;
    if (const int errors = analysis.errorCount(); errors > 0)
        doubts += toQt(cat("The model has ", counted(errors, "error"), ", so ",
                           analysis.target() ? analysis.target()->name : "TensorFlow",
                           " may refuse it. The Problems panel has them."));
    if (isOwnFile(path) && FileStamp::of(m_document.path()) != m_document.stamp())
        doubts += "The file has changed on disk since it was read, and those changes will be lost.";

    return doubts;
}

void FileKeeper::saveTo(const std::string& path, FileFormat format, bool adopt, const std::function<void()>& then)
{
    m_awaitsCheck = true;
    m_actionContext.workspace.analysis.whenChecked([this, path, format, adopt, then] {
        m_awaitsCheck = false;
        const ModelPtr model = m_document.snapshot();
        const auto work = [model, path, format,
                           verify = m_actionContext.workspace.run.checkForSaving()](const Progress& progress) {
            SavePlan plan = planSave(*model, path, format, progress);
            QStringList unverified = verify(plan, progress);
            return std::pair(std::move(plan), std::move(unverified));
        };
        m_preparation.run(
            "Preparing to save", work, [this, model, adopt, then](const std::pair<SavePlan, QStringList>& found) {
                const SavePlan& plan = found.first;
                confirmSaving(&m_actionContext.window, plan.saving(), doubtsAbout(plan.saving().path) + found.second,
                              [this, plan, model, adopt, then] { write(plan, model, adopt, then); });
            });
    });
}

void FileKeeper::write(const SavePlan& plan, const ModelPtr& planned, bool adopt, const std::function<void()>& then)
{
    // In its turn, since the document would drop it behind an edit that fails.
    m_requests.emplace_front([this, plan, planned, adopt, then] {
        m_document.save(plan, planned, adopt);
        if (then)
            m_document.afterwards(then);
    });
    takeTurns();
}
} // namespace graft
