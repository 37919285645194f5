#include "ui/window/file_keeper.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/check/state_check.h"
#include "model/check/target_check.h"
#include "model/formats/format_table.h"
#include "model/formats/left_behind.h"
#include "model/formats/save.h"
#include "model/formats/saved_model_folder.h"
#include "model/graph/summary.h"
#include "model/run/convert.h"
#include "ui/actions/conversions.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"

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
    for (const FormatEntry& entry : formatTable()) {
        const bool hasText = !entry.textSuffix.empty();
        const bool isOwn = entry.container == own.container;
        if (entry.isFolder)
            add(entry.name + " folder (*)", isOwn);
        else if (entry.isWritable())
            add(cat(hasText ? "Binary " : "", entry.name, " (*.", join(entry.suffixes, " *."), ')'), isOwn);
        if (hasText)
            add(cat("Text ", entry.name, " (*.", entry.textSuffix, ')'), isOwn && own.encoding == Encoding::Text);
    }
    return filters;
}

/// What speaks against writing this model in that format, wherever it goes.
QStringList doubtsAboutWriting(const Model& model, FileFormat format)
{
    QStringList doubts;
    if (const std::vector<std::string> lost = leftBehind(model, format); !lost.empty())
        doubts += toQt(cat("A ", describeFormat(format), " leaves behind ", join(lost, ", "), '.'));
    if (format.container == Container::SavedModel && signatureKeys(model).empty())
        doubts += "The SavedModel will have no signature, so it cannot be served. The step set-signature adds one.";
    if (const Words errors = format.container == Container::SavedModel ? errorsOnBecomingSavedModel(model) : Words();
        !errors.empty())
        doubts += toQt(cat("It would not run as a SavedModel: ", listSome(errors, 2), '.'));
    if (const Problems unfit =
            format.container == Container::Tfjs ? targetProblems(model, targetNamed("tfjs")) : Problems();
        !unfit.empty())
        doubts += toQt(cat("TensorFlow.js will not run it: ", unfit[0].message, '.',
                           std::ranges::all_of(unfit, [](const Problem& each) { return each.fix.has_value(); })
                               ? " File > Export For mends that."
                               : ""));
    return doubts;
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
    connect(&m_document, &Document::saved, this, [this](const std::string& /*path*/, bool adopted) {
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
    QStringList paths = companionFilesOf(path) << toQt(graphFileAt(path)) << toQt(path);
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
        if (isSample(m_document.path()) || m_document.holder().isArchive ||
            !formatEntry(m_document.format().container).isWritable())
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
        filters += "TensorFlow Lite (*.tflite)";
    askFileToWrite(&m_actionContext.window, adopt ? "Save As" : "Export", suggestion, filters,
                   [this, adopt, then](const std::string& path) {
                       if (!adopt && isLitePath(path))
                           inTurn([this, path] { exportLite(m_actionContext, path); });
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
    const FileFormat format = isOwnFile(path)
                                  ? m_document.format()
                                  : formatFor(*m_document.snapshot(), chosen,
                                              {isSavedModel ? std::optional(Container::SavedModel) : std::nullopt, {}});
    inTurn([=, this] { saveTo(path, format, adopt || isOwnFile(path), then); });
} catch (const Error& error) {
    m_actionContext.banner.post(Tone::Error, asSentence(error.what()));
}

bool FileKeeper::isOwnFile(const std::string& path) const
{
    const QFileInfo file(toQt(graphFileAt(path)));
    return file.exists() && file == QFileInfo(toQt(graphFileAt(m_document.path())));
}

QStringList FileKeeper::doubtsAbout(const std::string& path, FileFormat format) const
{
    QStringList doubts;
    const Analysis& analysis = m_actionContext.workspace.analysis;
    if (const int errors = analysis.errorCount(); errors > 0)
        doubts += toQt(cat("The model has ", counted(errors, "error"), ", so ",
                           analysis.target() ? analysis.target()->name : "TensorFlow",
                           " may refuse it. The Problems panel has them."));
    if (!isOwnFile(path))
        return doubts;
    if (FileStamp::of(m_document.path()) != m_document.stamp())
        doubts += "The file has changed on disk since it was read, and those changes will be lost.";
    if (format.encoding == Encoding::Text && !m_isOwnWriting)
        doubts += "The text is written anew, so any comments in the file will go.";
    return doubts;
}

void FileKeeper::saveTo(const std::string& path, FileFormat format, bool adopt, const std::function<void()>& then)
{
    const auto write = [this, path, format, adopt, then] {
        // In its turn, since the document would drop it behind an edit that fails.
        m_requests.emplace_front([this, path, format, adopt, then] {
            m_document.save(path, format, adopt);
            if (then)
                m_document.afterwards(then);
        });
        takeTurns();
    };
    const auto decide = [this, path, format, write](const QStringList& found) {
        const QStringList doubts = doubtsAbout(path, format) + found;
        if (doubts.empty())
            write();
        else
            askChoice(&m_actionContext.window, "Save " + fileLabel(path) + '?', doubts.join("\n\n"),
                      {{"&Save Anyway", write}});
    };
    m_awaitsCheck = true;
    m_actionContext.workspace.analysis.whenChecked([this, path, format, decide] {
        m_awaitsCheck = false;
        // After Save As, the model's home is the new file, and the one that it was read from is like any other.
        Model rehomed = *m_document.snapshot();
        rehomed.origin.path = graphFileAt(m_document.path());
        rehomed.origin.format = m_document.format();
        const auto work = [model = m_document.snapshot(), rehomed, path, format,
                           verify = m_actionContext.workspace.run.checkForSaving(format)](const Progress& progress) {
            QStringList doubts = doubtsAboutWriting(*model, format);
            std::ranges::transform(saveWarnings(rehomed, path, format), std::back_inserter(doubts), toQt);
            return doubts + verify(progress);
        };
        m_preparation.run("Preparing to save", work, decide);
    });
}
} // namespace graft
