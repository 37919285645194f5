#include "model/run/check_command.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/formats/save_plan.h"

#include <QElapsedTimer>
#include <QProcess>
#include <QTemporaryDir>

namespace graft {
CheckCommand::CheckCommand(Words words, FileFormat format, std::string fileName, double seconds, Progress progress)
    : m_words(std::move(words))
    , m_format(format)
    , m_fileName(std::move(fileName))
    , m_seconds(seconds)
    , m_progress(std::move(progress))
{
    if (std::ranges::none_of(m_words, [](const std::string& word) { return word.find("{}") != std::string::npos; }))
        throw UsageError("the command needs {} where the model's path is to go");
}

bool CheckCommand::failsFor(const Model& model)
{
    constexpr int pollMilliseconds = 20;
    const QTemporaryDir folder;
    if (!folder.isValid())
        throw FileError("cannot make a temporary folder: " + folder.errorString().toStdString());
    const QString path = folder.filePath(toQt(m_fileName));
    planSave(model, path.toStdString(), m_format, m_progress).writeCopy(path.toStdString(), m_progress);
    QStringList words;
    for (const std::string& word : m_words)
        words += toQt(word).replace("{}", path);
    QProcess process;
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    process.start(words.first(), words.mid(1));
    if (!process.waitForStarted())
        throw FileError(cat("cannot start ", m_words[0], ": ", process.errorString().toStdString()));
    ++m_tries;
    QElapsedTimer timer;
    timer.start();
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(pollMilliseconds))
        if (m_progress.stop.stop_requested() || timer.elapsed() > 1000 * m_seconds)
            process.kill();
    m_progress.throwIfCancelled();
    return process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0;
}
} // namespace graft
