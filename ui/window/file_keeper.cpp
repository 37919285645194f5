#include "ui/window/file_keeper.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/format_table.h"
#include "model/formats/left_behind.h"
#include "model/formats/save.h"
#include "ui/dialogs/prompts.h"
#include "ui/document/descriptions.h"

#include <QDir>
#include <QWidget>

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
} // namespace

FileKeeper::FileKeeper(ActionContext& context, Banner& fileBanner)
    : m_actionContext(context)
    , m_document(context.workspace.document)
    , m_fileBanner(fileBanner)
{
    // A program that writes a file touches it many times.
    m_settling.setSingleShot(true);
    m_settling.setInterval(300);
    connect(&m_settling, &QTimer::timeout, this, &FileKeeper::lookAtFile);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_document, &Document::opened, this, [this] {
        m_isOwnWriting = false;
        watch();
    });
    connect(&m_document, &Document::saved, this, [this](const std::string& path, bool adopted) {
        if (adopted || path == m_document.path()) {
            m_isOwnWriting = true;
            watch();
        }
    });
}

void FileKeeper::watch()
{
    m_fileBanner.hide();
    m_noticed = m_stamp = FileStamp::of(m_document.path());
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.empty())
        m_watcher.removePaths(watched);
    if (!isSample(m_document.path()))
        m_watcher.addPaths({toQt(graphFileAt(m_document.path())), QFileInfo(toQt(m_document.path())).absolutePath()});
}

void FileKeeper::lookAtFile()
{
    if (m_document.isBusy()) {
        m_settling.start();
        return;
    }
    const FileStamp now = FileStamp::of(m_document.path());
    // A file that was replaced is no longer watched.
    if (now.size >= 0 && m_watcher.files().empty())
        m_watcher.addPath(toQt(graphFileAt(m_document.path())));
    if (m_noticed == now)
        return;
    m_noticed = now;
    const QString name = fileLabel(m_document.path());
    const Choice keep{"Keep This Version", [this] { m_document.history().resetClean(); }};
    if (now.size < 0)
        m_fileBanner.post(Tone::Warning, name + " is no longer on disk. The model is still whole in this window.",
                          {keep});
    else
        m_fileBanner.post(Tone::Warning, name + " has changed on disk.", {{"Reload", [this] { reload({}); }}, keep});
}

void FileKeeper::reload(const LoadOptions& options)
{
    whenSafe([this, options] { m_document.open(m_document.path(), options); });
}

void FileKeeper::whenSafe(const std::function<void()>& action)
{
    if (m_document.history().isClean()) {
        action();
        return;
    }
    askChoice(&m_actionContext.window, "Unsaved Changes",
              fileLabel(m_document.path()) + " has changes that are not saved.",
              {{"&Save", [this, action] { save(action); }}, {"&Discard", action}});
}

void FileKeeper::save(const std::function<void()>& then)
{
    if (isSample(m_document.path()) || !formatEntry(m_document.format().container).isWritable())
        saveElsewhere(true, then);
    else
        saveTo(m_document.path(), m_document.format(), true, then);
}

void FileKeeper::saveElsewhere(bool adopt, const std::function<void()>& then)
{
    const QString suggestion = QFileInfo(fileLabel(m_document.path())).baseName() + "-edited";
    askFileToWrite(&m_actionContext.window, adopt ? "Save As" : "Export", suggestion, saveFilters(m_document.format()),
                   [this, adopt, then](const std::string& path) {
                       try {
                           saveTo(path, formatFor(*m_document.snapshot(), path), adopt, then);
                       } catch (const Error& error) {
                           m_actionContext.banner.post(Tone::Error, asSentence(error.what()));
                       }
                   });
}

QStringList FileKeeper::doubtsAbout(const std::string& path, FileFormat format) const
{
    QStringList doubts;
    if (const int errors = m_actionContext.workspace.analysis.errorCount(); errors > 0)
        doubts += toQt(cat("The model has ", counted(errors, "error"),
                           ", so TensorFlow may refuse it. The Problems panel has them."));
    if (path != m_document.path())
        return doubts;
    if (FileStamp::of(path) != m_stamp && FileStamp::of(path).size >= 0)
        doubts += "The file has changed on disk since it was read, and those changes will be lost.";
    if (format.encoding == Encoding::Text && !m_isOwnWriting)
        doubts += "The text is written anew, so any comments in the file will go.";
    return doubts;
}

void FileKeeper::saveTo(const std::string& path, FileFormat format, bool adopt, const std::function<void()>& then)
{
    const auto write = [this, path, format, adopt, then] {
        m_document.save(path, format, adopt);
        if (then)
            m_document.afterwards(then);
    };
    const auto decide = [this, path, format, write](const std::vector<std::string>& lost) {
        QStringList doubts = doubtsAbout(path, format);
        if (!lost.empty())
            doubts += toQt(cat("A ", describeFormat(format), " leaves behind ", join(lost, ", "), '.'));
        if (doubts.empty())
            write();
        else
            askChoice(&m_actionContext.window, "Save " + fileLabel(path) + '?', doubts.join("\n\n"),
                      {{"&Save Anyway", write}});
    };
    m_document.afterwards([this, format, decide] {
        m_actionContext.workspace.analysis.whenChecked([this, format, decide] {
            m_actionContext.spareJob().run(
                "Preparing to save",
                [model = m_document.snapshot(), format](const Progress&) { return leftBehind(*model, format); },
                decide);
        });
    });
}
} // namespace graft
