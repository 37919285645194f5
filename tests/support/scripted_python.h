#pragma once
#include <QTemporaryDir>

#include <string>

namespace graft::test {
/// A shell script in the place of Python, which speaks the runner's protocol.
class ScriptedPython {
public:
    /// `onRun` is shell code for each request to run, with the request in `$line`. Its default answers with the figures
    /// of a float32 [2] for each fetch. Every difference is `difference`. `onStart` comes before the first request.
    explicit ScriptedPython(const std::string& onRun = "answer_run", const std::string& onStart = {});

    /// Replaces the code for requests to run, also in a child that has started.
    void setOnRun(const std::string& code) const;
    void setDifference(const std::string& json) const;

    [[nodiscard]] std::string program() const { return m_folder.filePath("python").toStdString(); }

    /// How often it was started, and how many of those processes and their children are still there.
    [[nodiscard]] int starts() const;
    [[nodiscard]] int survivors() const;
    [[nodiscard]] int runs() const;

private:
    [[nodiscard]] QStringList linesOf(const char* name) const;

    QTemporaryDir m_folder;
};
} // namespace graft::test
