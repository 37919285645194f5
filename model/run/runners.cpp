#include "model/run/runners.h"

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

const Runtime& hostOf(const Runtime& runtime)
{
    return runtime.host ? *runtime.host : runtime;
}

MissingRuntime lackOf(const Runtime& runtime, const std::string& cause)
{
    const std::string install = cat("install ", runtime.name, " with `", runtime.installCommand, "`, or name ");
    return {runtime,
            {cause, runtime.runsInNode ? Remedy{install + "the folder of its packages with", {"NODE_PATH"}}
                                       : Remedy{install + "a Python that has it with", {"--python", "GRAFT_PYTHON"}}}};
}
} // namespace

Runners::Runners(PythonOptions options) : m_options(std::move(options)), m_program(m_options.program)
{
    if (m_program.empty())
        m_program = qgetenv("GRAFT_PYTHON").toStdString();
    if (const std::string own = pythonOfOwnEnvironment(); m_program.empty())
        m_program = own.empty() ? "python3" : own + ":python3";
}

Runners::~Runners() = default;

RunTask::RunTask(Runners& runners, TaskLimits limits, Progress progress)
    : m_runners(runners)
    , m_limits(std::move(limits))
    , m_progress(std::move(progress))
    , m_lock(runners.m_mutex, std::defer_lock)
{
    constexpr double longestSeconds = 1e8;
    while (!m_lock.try_lock_for(std::chrono::milliseconds(20)))
        m_progress.throwIfCancelled();
    m_deadline = std::chrono::steady_clock::now() +
                 std::chrono::milliseconds(std::llround(1000 * std::min(m_limits.seconds, longestSeconds)));
    // A cleaner of temporary files may have taken the folder of a window that stayed open for days.
    if (!runners.m_folder || !QFile::exists(runners.m_folder->path())) {
        runners.m_children.clear();
        runners.m_written.clear();
        runners.m_folder = privateFolder(QDir::temp().absoluteFilePath("graft-run-XXXXXX"));
    }
    m_folder = newFolder();
}

std::unique_ptr<QTemporaryDir> RunTask::newFolder() const
{
    return privateFolder(m_runners.m_folder->filePath("XXXXXX"));
}

std::string RunTask::newPath(std::string_view suffix)
{
    return cat(m_folder->path().toStdString(), '/', ++m_pathCount, suffix);
}

std::string RunTask::checkpointOf(const std::shared_ptr<const StoredValues>& values)
{
    // Enough for a model as it was opened and as it is now.
    constexpr std::size_t mostKept = 2;
    std::vector<Runners::WrittenValues>& written = m_runners.m_written;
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

std::unique_ptr<ChildProcess>& RunTask::child() const
{
    return m_runners.m_children[&hostOf(*m_runtime)];
}

QString RunTask::childLog() const
{
    return m_runners.m_folder->filePath(toQt(cat(hostOf(*m_runtime).key, ".log")));
}

void RunTask::throwChildFailure()
{
    using Kind = ChildFailure::Kind;
    const auto [kind, number] = child()->failure();
    const std::string words = lastWordsIn(childLog());
    std::string cause;
    switch (kind) {
    case Kind::Stopped: throw Cancelled();
    case Kind::NotStarted: cause = " could not be started"; break;
    case Kind::AnswerTooLong: rejectAnswer();
    case Kind::OutOfTime: cause = cat(" was stopped, because ", m_limits.seconds, " seconds had passed"); break;
    case Kind::Exited: cause = cat(" ended in the middle of its work, with status ", number, words); break;
    case Kind::Crashed: cause = cat(" crashed with signal ", number, words); break;
    case Kind::Killed: cause = " was killed, most likely because memory ran out"; break;
    }
    throw RunFailure(RunFailure::Kind::Lost, m_runtime->name + cause);
}

void RunTask::rejectAnswer()
{
    child()->kill();
    throw RunFailure(RunFailure::Kind::Lost, cat(m_runtime->name, " gave an answer that Graft cannot read"));
}

std::optional<QJsonObject> RunTask::exchange(std::string_view request)
{
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(m_deadline - std::chrono::steady_clock::now());
    const std::optional<std::string> answer = child()->ask(request, left, m_progress.stop);
    if (!answer)
        throwChildFailure();
    const QByteArray lines = QByteArray::fromStdString(*answer).trimmed();
    const QJsonDocument document = QJsonDocument::fromJson(lines.mid(lines.lastIndexOf('\n') + 1));
    return document.isObject() ? std::optional(document.object()) : std::nullopt;
}

std::optional<std::string> RunTask::tryToStart(const std::string& program)
{
    constexpr int mostLinesOfNoise = 1000;
    const Runtime& host = hostOf(*m_runtime);
    const std::string runner = findHelper(host.runsInNode ? "graft_runner.js" : "graft_runner.py");
    if (!QFile::exists(toQt(runner)))
        throw FileError(cat("Graft is not installed whole: ", runner, " is missing"));
    child() = std::make_unique<ChildProcess>(
        program, ChildOptions{{runner, m_runners.m_folder->path().toStdString()}, childLog().toStdString(), 1 << 28});
    const PythonOptions& options = m_runners.options();
    std::optional<QJsonObject> greeting;
    try {
        greeting = exchange(requestLine("start", {{"runtime", host.key},
                                                  {"modules", jsonList(options.modules)},
                                                  {"libraries", jsonList(options.libraries)}}));
        // A script that wraps Python may print before it.
        for (int line = 0; !greeting && line < mostLinesOfNoise; ++line)
            greeting = exchange({});
    } catch (const RunFailure&) {
        const auto [kind, number] = child()->failure();
        if (kind == ChildFailure::Kind::NotStarted)
            return cat("cannot start ", program, ": ", std::generic_category().message(number));
        if (kind != ChildFailure::Kind::Exited)
            throw;
        return cat(program, " ended without starting ", host.name, lastWordsIn(childLog()));
    }
    if (greeting && greeting->contains("version"))
        return std::nullopt;
    if (!greeting || !greeting->contains("error"))
        rejectAnswer();
    child()->kill();
    const std::string cause = greeting->value("error").toString().toStdString();
    if (greeting->contains("missing"))
        return cat(program, " cannot import ", host.name, ": ", cause);
    throw FileError(cat(program, " cannot start ", host.name, " with its custom ops: ", cause));
}

void RunTask::startChild()
{
    const std::string& listed = m_runners.program();
    const Words programs = hostOf(*m_runtime).runsInNode ? Words{"node"}
                           : QFile::exists(toQt(listed)) ? Words{listed}
                                                         : split(listed, ':');
    Words causes;
    for (const std::string& program : programs) {
        const std::optional<std::string> cause = tryToStart(program);
        if (!cause)
            return;
        causes.push_back(*cause);
    }
    throw lackOf(hostOf(*m_runtime), join(causes, "; "));
}

QJsonObject RunTask::ask(const char* method, QJsonObject arguments, const Runtime& runtime)
{
    m_progress.report(unknownShare);
    m_runtime = &runtime;
    if (!child() || !child()->isRunning())
        startChild();
    const std::optional<QJsonObject> answer = exchange(requestLine(method, std::move(arguments)));
    if (!answer)
        rejectAnswer();
    if (answer->contains("error"))
        throw RunFailure(RunFailure::Kind::Refused, answer->value("error").toString().trimmed().toStdString());
    return *answer;
}
} // namespace graft
