#include "app/commands/command_table.h"
#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/steps/step_table.h"
#include "tests/support/suite.h"
#include "ui/dialogs/manual_pages.h"

#include <QDir>
#include <QRegularExpression>

using namespace graft;
using namespace graft::test;

namespace {
/// A page's list has a heading for each syntax, then two paragraphs from the program, and then whatever was written by
/// hand. It starts after the marker, and runs to the end.
QString withGeneratedList(const QString& page, std::vector<Syntax> syntaxes, const std::string& prefix)
{
    const QString marker =
        "<!-- Each heading below and its first two paragraphs are generated: see CONTRIBUTING.md. -->\n";
    std::map<QString, QString> written;
    for (const QString& section : page.section(marker, 1).split("\n### "))
        written[section.section('\n', 0, 0)] = section.section("\n\n", 2).trimmed();

    QString text = page.section(marker, 0, 0) + marker;
    std::ranges::sort(syntaxes, {}, &Syntax::name);
    for (Syntax& syntax : syntaxes) {
        // The page explains those that all have.
        std::erase_if(syntax.parameters, [](const Parameter& parameter) {
            return QStringList{"--function", "--tags", "--graph", "--member"}.contains(toQt(parameter.name));
        });
        text += toQt(cat("\n### ", syntax.name, "\n`", prefix, usageLine(syntax), "`\n\n", syntax.summary, '\n'));
        if (const QString& more = written[toQt(syntax.name)]; !more.isEmpty())
            text += '\n' + more + '\n';
    }
    return text;
}

void requireUpToDate(const std::string& file, const std::vector<Syntax>& syntaxes, const std::string& prefix)
{
    const std::string path = GRAFT_SOURCE_DIR "/docs/" + file;
    const QString page = withGeneratedList(toQt(readFile(path)), syntaxes, prefix);
    if (qEnvironmentVariableIsSet("GRAFT_UPDATE_MANUAL"))
        writeFile(path, page.toStdString());
    QCOMPARE(toQt(readFile(path)), page);
}
} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private Q_SLOTS:

    void listsTheStepsOfTheProgram()
    {
        std::vector<Syntax> syntaxes;
        std::ranges::transform(allSteps().kinds(), std::back_inserter(syntaxes), &StepKind::syntax);
        requireUpToDate("steps.md", syntaxes, "");
    }

    void listsTheCommandsOfTheProgram()
    {
        std::vector<Syntax> syntaxes;
        std::ranges::transform(allCommands(), std::back_inserter(syntaxes), &Command::syntax);
        requireUpToDate("command-line.md", syntaxes, "graft ");
    }

    void everyPageIsListedAndEveryLinkLeadsSomewhere()
    {
        QStringList targets;
        for (const ManualSection& section : manualSections())
            targets += {section.file, section.link()};
        QStringList broken;
        for (const QString& file : QDir(":/docs").entryList(QDir::Files))
            if (!targets.contains(file))
                broken += file;
        for (const ManualSection& section : manualSections()) {
            for (const QRegularExpressionMatch& match :
                 QRegularExpression(R"(\]\(([\w#./-]+)\))").globalMatch(section.text)) {
                const QString link =
                    match.captured(1).startsWith('#') ? section.file + match.captured(1) : match.captured(1);
                if (!targets.contains(link) && !QFile::exists(GRAFT_SOURCE_DIR "/docs/" + link))
                    broken += link + " in " + section.file;
            }
        }
        QCOMPARE(broken.join('\n'), "");
    }
};

GRAFT_SUITE(ManualTest)
#include "manual_test.moc"
