#include "app/command_line.h"

#include "app/commands/command.h"
#include "app/commands/command_table.h"
#include "app/windows/window_manager.h"
#include "model/base/error.h"
#include "model/base/text.h"
#include "model/platform/pending_moves.h"

#include <QFileInfo>

#include <algorithm>
#include <iomanip>
#include <ostream>

namespace graft {
namespace {
void printOverview(const std::vector<Command>& commands, std::ostream& out)
{
    out << "Graft views and edits TensorFlow graphs.\n\n"
        << "Usage: graft [FILE...]       Opens the window.\n"
        << "       graft COMMAND ...     See graft COMMAND --help.\n"
        << "       graft --version\n\nCommands:\n";
    for (const Command& command : commands)
        out << "  " << std::left << std::setw(10) << command.syntax.name << command.syntax.summary << '\n';
    out << "\nExit status: 0 done or yes; 1 no; 2 wrong usage, or a file that cannot be read or written.\n";
}

int runCommand(const Command& command, const Words& words, Console console)
{
    const auto end = std::ranges::find(words, "--");
    if (std::any_of(words.begin(), end, [](const std::string& word) { return word == "--help" || word == "-h"; })) {
        console.out.verbatim() << helpText(command.syntax, "graft ") << command.moreHelp;
        return exitDone;
    }
    std::string file;
    try {
        const Arguments arguments = parseArguments(command.syntax, words);
        file = arguments.declares("FILE") ? arguments.one("FILE") + ": " : "";
        const int status = command.run(arguments, console);
        if (!console.out.verbatim().flush())
            throw FileError("cannot write to standard output");
        return status;
    } catch (const UsageError& error) {
        console.err << "graft " << command.syntax.name << ": " << error.diagnostic() << "\nSee graft "
                    << command.syntax.name << " --help.\n";
    } catch (const FileError& error) {
        console.err << "graft: " << error.diagnostic() << '\n';
    } catch (const Error& error) {
        console.err << "graft: " << file << error.diagnostic() << '\n';
        return exitNo;
    } catch (const std::bad_alloc&) {
        console.err << "graft: " << file << "there is not enough memory\n";
    } catch (const std::exception& fault) {
        console.err << "graft: " << file << "this is a fault in Graft: " << std::string(fault.what()) << '\n';
    }
    return exitFailed;
}
} // namespace

int runCommandLine(const Words& words, Console console)
{
    const std::vector<Command> commands = allCommands();
    const std::string first = words.empty() ? "" : words[0];
    if (first == "--version") {
        console.out << "graft " << GRAFT_VERSION << '\n';
        return exitDone;
    }
    if (first == "--help" || first == "-h") {
        printOverview(commands, console.out.verbatim());
        return exitDone;
    }
    std::vector<std::string_view> names;
    for (const Command& command : commands)
        if (names.emplace_back(command.syntax.name) == first)
            return runCommand(command, {words.begin() + 1, words.end()}, console);
    try {
        for (const std::string& file : words) {
            finishInterruptedSaves(file);
            if (!QFileInfo::exists(toQt(file)))
                throw UsageError(file == first ? cat("there is no command or file named ", file, suggest(file, names))
                                               : "there is no file named " + file);
        }
        return runWindows(words);
    } catch (const UsageError& error) {
        console.err << "graft: " << error.diagnostic() << "\nSee graft --help.\n";
    } catch (const Error& error) {
        console.err << "graft: " << error.diagnostic() << '\n';
    } catch (const std::exception& fault) {
        console.err << "graft: this is a fault in Graft: " << std::string(fault.what()) << '\n';
    }
    return exitFailed;
}
} // namespace graft
