#include "model/edit/recipe.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/proto/messages.h"

#include <QCryptographicHash>
#include <QDir>
#include <QFileInfo>

#include <filesystem>

namespace graft {
namespace {
/// The first line of an exported recipe, followed by its version. A recipe without it is of version 1.
constexpr std::string_view recipeMark = "# graft recipe ";
constexpr int recipeVersion = 1;

/// The step's words, with each file that it captured stored under `folder` and named by that copy.
Words withStoredFiles(const Step& step, const Syntax& syntax, const QDir& base, const QString& folder)
{
    const bool takesFile = std::ranges::count(syntax.parameters, Takes::File, &Parameter::takes) > 0;
    Words words = step.words;
    for (const auto& [written, content] : step.files) {
        // A recipe is meant to run again on a newer checkpoint.
        if (written.starts_with(checkpointDigestMark))
            continue;
        // Named by content, so that writing never spoils the files of an older recipe of this name.
        const QString digest =
            QCryptographicHash::hash(QByteArrayView(*content), QCryptographicHash::Sha256).toHex().left(8);
        const QString stored = folder + '/' + digest + '-' + QFileInfo(toQt(written)).fileName();
        base.mkpath(folder);
        writeFile(base.filePath(stored).toStdString(), *content);
        for (std::size_t at = 1; at < words.size(); ++at) {
            if (!words[at].ends_with(written))
                continue;
            const std::string head = words[at].substr(0, words[at].size() - written.size());
            // An op or a scope may be named like the file.
            const bool isName =
                words[at - 1].starts_with("--") && words[at - 1] != "--against" && words[at - 1] != "--";
            if (head.ends_with('@') || head == "--against=" || (head.empty() && !isName && takesFile))
                words[at] = head + stored.toStdString();
        }
    }
    return words;
}
} // namespace

std::vector<Step> readRecipe(const std::string& path)
{
    std::string bytes = readFile(path);
    if (!looksLikeText(bytes))
        throw FileError(
            cat("cannot read ", path,
                " as a recipe: it holds control characters, as a binary file does, or UTF-16 with no byte order mark"));
    const std::string text = toQt(decodeText(std::move(bytes))).replace("\r\n", "\n").replace('\r', '\n').toStdString();
    const std::vector<std::string> lines = split(text, '\n');
    if (lines[0].starts_with(recipeMark)) {
        const auto version = parseNumber<double>(trimmed(std::string_view(lines[0]).substr(recipeMark.size())));
        if (version > recipeVersion)
            throw FileError(cat("cannot read ", path, ": it is a recipe of version ", *version,
                                ", and this Graft reads version ", recipeVersion, " (update Graft)"));
    }
    const std::string folder = std::filesystem::path(path).parent_path();
    std::vector<Step> steps;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        Step step{.folder = folder.empty() ? "." : folder, .source = cat(path, ", line ", at + 1)};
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

void writeRecipe(const StepTable& table, const std::string& path, const std::vector<Step>& steps)
{
    const QFileInfo file(toQt(path));
    std::string text = cat(recipeMark, recipeVersion, '\n');
    for (const Step& step : steps) {
        const std::string line = joinWords(
            withStoredFiles(step, table.kind(step.words[0]).syntax, file.dir(), file.completeBaseName() + ".files"));
        if (line.find_first_of("\r\n") != std::string::npos)
            throw FileError(cat("cannot write ", path, ": a recipe cannot hold the line break in ", line));
        text += line + '\n';
    }
    writeFile(path, text);
}
} // namespace graft
