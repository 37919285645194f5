#include "model/edit/recipe.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/io/files.h"
#include "model/io/messages.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>

namespace graft {
namespace {
/// The first line of an exported recipe, followed by its version. A recipe without it is of version 1.
constexpr std::string_view recipeMark = "# Graft recipe, format ";
constexpr int recipeVersion = 1;

/// The step's words, with each file that it captured stored under `folder` and named by that copy.
Words withStoredFiles(const Step& step, const QDir& base, const QString& folder)
{
    Words words = step.words;
    for (const auto& [written, content] : step.files) {
        // Named by content, so that writing never spoils the files of an older recipe of this name.
        const QString digest =
            QCryptographicHash::hash(QByteArrayView(*content), QCryptographicHash::Sha256).toHex().left(8);
        const QString stored = folder + '/' + digest + '-' + QFileInfo(toQt(written)).fileName();
        base.mkpath(folder);
        writeFile(base.filePath(stored).toStdString(), *content);
        for (std::string& word : words) {
            const std::string_view head =
                std::string_view(word).substr(0, word.size() - std::min(word.size(), written.size()));
            if (word.ends_with(written) && (head.empty() || head.ends_with('@') || head.ends_with('=')))
                word = cat(head, stored.toStdString());
        }
    }
    return words;
}
} // namespace

std::vector<Step> readRecipe(const std::string& path)
{
    std::string bytes = readFile(path);
    if (!looksLikeText(bytes))
        throw FileError(cat("cannot read ", path, " as a recipe: it is not UTF-8 text, and has no byte order mark"));
    const std::string text = toQt(decodeText(std::move(bytes))).replace("\r\n", "\n").replace('\r', '\n').toStdString();
    const std::vector<std::string> lines = split(text, '\n');
    if (lines[0].starts_with(recipeMark) &&
        parseNumber<int>(trimmed(lines[0].substr(recipeMark.size()))) > recipeVersion)
        throw FileError(cat("cannot read ", path, ": a newer version of Graft wrote it"));
    std::vector<Step> steps;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        Step step{.folder = QFileInfo(toQt(path)).path().toStdString(), .source = cat(path, ", line ", at + 1)};
        try {
            step.words = splitWords(lines[at]);
        } catch (const UsageError& error) {
            throw UsageError(cat(step.source, ": ", error.what()));
        }
        if (!step.words.empty())
            steps.push_back(std::move(step));
    }
    return steps;
}

void writeRecipe(const std::string& path, const std::vector<Step>& steps)
{
    const QFileInfo file(toQt(path));
    std::string text = cat(recipeMark, recipeVersion, '\n');
    for (const Step& step : steps) {
        const std::string line = joinWords(withStoredFiles(step, file.dir(), file.completeBaseName() + ".files"));
        if (line.find_first_of("\r\n") != std::string::npos)
            throw FileError(cat("cannot write ", path, ": a recipe cannot hold the line break in ", line));
        text += line + '\n';
    }
    writeFile(path, text);
}
} // namespace graft
