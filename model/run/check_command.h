#pragma once

#include "model/base/progress.h"
#include "model/base/words.h"
#include "model/graph/model.h"

namespace graft {
/// A command of the user's that says, by failing, that a model shows some fault.
class CheckCommand {
public:
    /// It is run without a shell. `{}` in a word stands for the model, written in that format under that name.
    /// Throws a UsageError if no word has it.
    CheckCommand(Words words, FileFormat format, std::string fileName, double seconds, Progress progress = {});

    /// Whether it ends with a status other than 0, crashes or runs out of time. Throws a FileError if it cannot be
    /// started, and a Refusal if the model cannot be written.
    [[nodiscard]] bool failsFor(const Model& model);

    [[nodiscard]] int tries() const { return m_tries; }

private:
    Words m_words;
    FileFormat m_format;
    std::string m_fileName;
    double m_seconds;
    Progress m_progress;
    int m_tries = 0;
};
} // namespace graft
