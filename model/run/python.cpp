#include "model/run/python.h"

#include "model/base/json_list.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_writer.h"
#include "model/platform/this_process.h"
#include "model/run/run_failure.h"

#include <QDir>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

#include <cmath>
#include <filesystem>

namespace graft {
namespace {
constexpr const char* childLogName = "errors.log";

std::unique_ptr<QTemporaryDir> privateFolder(const QString& pattern)
{
    auto folder = std::make_unique<QTemporaryDir>(pattern);
    if (!folder->isValid())
        throw FileError(cat("cannot make a temporary folder like ", pattern.toStdString(), ": ",
                            folder->errorString().toStdString()));
    return folder;
}

/// What the child said last, which after a crash is usually the cause. It starts with a colon, or is empty.
std::string lastWordsIn(const QString& log)
{
    constexpr qint64 mostBytes = 600;
    QFile file(log);
    if (!file.open(QIODevice::ReadOnly) || !file.seek(std::max<qint64>(0, file.size() - mostBytes)))
        return {};
    const QString line = QString::fromUtf8(file.read(mostBytes)).trimmed().section('\n', -1);
    return line.isEmpty() ? std::string() : ": " + line.toStdString();
}

std::string requestLine(const char* method, QJsonObject arguments)
{
    arguments.insert("do", method);
    return QJsonDocument(arguments).toJson(QJsonDocument::Compact).toStdString() + '\n';
}

[[noreturn]] void throwNoTensorFlow(const std::string& cause)
{
    throw NoTensorFlow(
        cause, {cat("install TensorFlow with `", tensorFlowInstallCommand, "`, or name a Python that has it with"),
                {"--python", "GRAFT_PYTHON"}});
}
} // namespace

Python::Python(PythonOptions options) : m_options(std::move(options)), m_program(m_options.program)
{
    if (m_program.empty())
        m_program = qgetenv("GRAFT_PYTHON").toStdString();
    if (m_program.empty())
        m_program = "python3";
}

Python::~Python() = default;

PythonTask::PythonTask(Python& python, TaskLimits limits, Progress progress)
    : m_python(python)
    , m_limits(std::move(limits))
    , m_progress(std::move(progress))
    , m_lock(python.m_mutex, std::defer_lock)
{
    constexpr double longestSeconds = 1e8;
    while (!m_lock.try_lock_for(std::chrono::milliseconds(20)))
        m_progress.throwIfCancelled();
    m_deadline = std::chrono::steady_clock::now() +
                 std::chrono::milliseconds(std::llround(1000 * std::min(m_limits.seconds, longestSeconds)));
    // A cleaner of temporary files may have taken the folder of a window that stayed open for days.
    if (!python.m_folder || !QFile::exists(python.m_folder->path())) {
        python.m_child.reset();
        python.m_written.clear();
        python.m_folder = privateFolder(QDir::temp().absoluteFilePath("graft-run-XXXXXX"));
    }
    m_folder = newFolder();
}

std::unique_ptr<QTemporaryDir> PythonTask::newFolder() const
{
    return privateFolder(m_python.m_folder->filePath("XXXXXX"));
}

std::string PythonTask::newPath(std::string_view suffix)
{
    return cat(m_folder->path().toStdString(), '/', ++m_pathCount, suffix);
}

std::string PythonTask::checkpointOf(const std::shared_ptr<const StoredValues>& values)
{
    // Enough for a model as it was opened and as it is now.
    constexpr std::size_t mostKept = 2;
    std::vector<Python::WrittenValues>& written = m_python.m_written;
    const auto prefixIn = [](const QTemporaryDir& folder) { return folder.filePath("values").toStdString(); };
    const auto kept = std::ranges::find(written, values, [](const auto& each) { return each.values.lock(); });
    if (kept != written.end()) {
        std::rotate(kept, kept + 1, written.end());
        return prefixIn(*written.back().folder);
    }
    const BundleWriter writer(*values);
    // TensorFlow takes a prefix for a pattern.
    if (const CheckpointFiles* opened = values->openedFiles(); opened && !opened->prefix.empty()) {
        std::string prefix = std::filesystem::absolute(opened->prefix);
        if (prefix.find_first_of("*?[\\") == std::string::npos && writer.isAt(prefix, m_progress))
            return prefix;
    }
    std::unique_ptr<QTemporaryDir> folder = newFolder();
    writer.write(prefixIn(*folder), m_progress);
    if (written.size() == mostKept)
        written.erase(written.begin());
    written.push_back({values, std::move(folder)});
    return prefixIn(*written.back().folder);
}

void PythonTask::throwChildFailure()
{
    using Kind = ChildFailure::Kind;
    const auto [kind, number] = m_python.m_child->failure();
    const std::string words = lastWordsIn(m_python.m_folder->filePath(childLogName));
    std::string cause;
    switch (kind) {
    case Kind::Stopped: throw Cancelled();
    case Kind::NotStarted:
        throwNoTensorFlow(cat("cannot start ", m_python.program(), ": ", std::generic_category().message(number)));
    case Kind::AnswerTooLong: rejectAnswer();
    case Kind::OutOfTime:
        cause = cat("TensorFlow was stopped, because ", m_limits.seconds, " seconds had passed");
        break;
    case Kind::Exited: cause = cat("TensorFlow ended in the middle of its work, with status ", number, words); break;
    case Kind::Crashed: cause = cat("TensorFlow crashed with signal ", number, words); break;
    case Kind::Killed: cause = "TensorFlow was killed, most likely because memory ran out"; break;
    }
    throw RunFailure(RunFailure::Kind::Lost, cause);
}

void PythonTask::rejectAnswer()
{
    m_python.m_child->kill();
    throw RunFailure(RunFailure::Kind::Lost, cat(m_python.program(), " gave an answer that Graft cannot read"));
}

std::optional<QJsonObject> PythonTask::exchange(std::string_view request)
{
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(m_deadline - std::chrono::steady_clock::now());
    const std::optional<std::string> answer = m_python.m_child->ask(request, left, m_progress.stop);
    if (!answer)
        throwChildFailure();
    const QByteArray lines = QByteArray::fromStdString(*answer).trimmed();
    const QJsonDocument document = QJsonDocument::fromJson(lines.mid(lines.lastIndexOf('\n') + 1));
    return document.isObject() ? std::optional(document.object()) : std::nullopt;
}

void PythonTask::startChild()
{
    constexpr int mostLinesOfNoise = 1000;
    const std::string runner = findHelper("graft_runner.py");
    if (!QFile::exists(toQt(runner)))
        throw FileError(cat("Graft is not installed whole: ", runner, " is missing"));
    const QTemporaryDir& folder = *m_python.m_folder;
    m_python.m_child = std::make_unique<ChildProcess>(
        m_python.program(),
        ChildOptions{{runner, folder.path().toStdString()}, folder.filePath(childLogName).toStdString(), 1 << 28});

    const PythonOptions& options = m_python.options();
    std::optional<QJsonObject> greeting;
    try {
        greeting = exchange(
            requestLine("start", {{"modules", jsonList(options.modules)}, {"libraries", jsonList(options.libraries)}}));
        // A script that wraps Python may print before it.
        for (int line = 0; !greeting && line < mostLinesOfNoise; ++line)
            greeting = exchange({});
    } catch (const RunFailure&) {
        if (m_python.m_child->failure().kind != ChildFailure::Kind::Exited)
            throw;
        throwNoTensorFlow(
            cat(m_python.program(), " ended without starting TensorFlow", lastWordsIn(folder.filePath(childLogName))));
    }
    if (greeting && greeting->contains("tensorflow"))
        return;
    if (!greeting || !greeting->contains("error"))
        rejectAnswer();
    m_python.m_child->kill();
    const std::string cause = greeting->value("error").toString().toStdString();
    if (greeting->contains("missing"))
        throwNoTensorFlow(cat(m_python.program(), " cannot import TensorFlow: ", cause));
    throw FileError(cat(m_python.program(), " cannot start TensorFlow with its custom ops: ", cause));
}

QJsonObject PythonTask::ask(const char* method, QJsonObject arguments)
{
    m_progress.report(unknownShare);
    if (!m_python.m_child || !m_python.m_child->isRunning())
        startChild();
    const std::optional<QJsonObject> answer = exchange(requestLine(method, std::move(arguments)));
    if (!answer)
        rejectAnswer();
    if (answer->contains("error"))
        throw RunFailure(RunFailure::Kind::Refused, answer->value("error").toString().trimmed().toStdString());
    return *answer;
}
} // namespace graft
