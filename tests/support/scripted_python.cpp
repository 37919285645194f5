#include "tests/support/scripted_python.h"

#include "model/base/text.h"
#include "model/platform/files.h"

#include <QFile>

#include <algorithm>

namespace graft::test {
namespace {
constexpr const char* protocolScript = R"sh(
echo $$ >> "$home/started"
echo $$ >> "$home/processes"
hang() { sleep 600 & echo $! >> "$home/processes"; wait; }
part() { sed -E "s/.*\"$1\":$2.*/\\1/" <<<"$line"; }
repeat() { seq "$1" | sed "s/.*/$2/" | paste -sd,; }
answer_run() {
    local count figures='{"dtype":1,"shape":[2],"min":-1,"max":3,"mean":1,"nan":0,"inf":0}'
    count=$(part fetches '(.*),"graph"' | grep -o '\["' | wc -l)
    echo "{\"figures\":[$(repeat "$count" "$figures")],\"times\":{}}"
}
while read -r line; do
    case $(part do '"([a-z_]+)"') in
    start) echo '{"version":"2.99"}' ;;
    run) echo >> "$home/runs"; source "$home/on_run" ;;
    differences) echo "{\"differences\":[$(repeat "$(grep -o '\[\["' <<<"$line" | wc -l)" "$(<"$home/difference")")]}" ;;
    write_tensor) printf '\x08\x01\x12\x04\x12\x02\x08\x02\x22\x08\0\0\x80\xbf\0\0\x40\x40' > "$(part path '"([^"]+)"')"; echo '{}' ;;
    *) echo '{}' ;;
    esac
done
)sh";
} // namespace

ScriptedPython::ScriptedPython(const std::string& onRun, const std::string& onStart)
{
    writeFile(program(), cat("#!/bin/bash\nhome=$(dirname \"$0\")\n", onStart, protocolScript));
    QFile::setPermissions(toQt(program()), QFile::ReadOwner | QFile::ExeOwner);
    setOnRun(onRun);
    setDifference("0");
}

void ScriptedPython::setOnRun(const std::string& code) const
{
    writeFile(m_folder.filePath("on_run").toStdString(), code);
}

void ScriptedPython::setDifference(const std::string& json) const
{
    writeFile(m_folder.filePath("difference").toStdString(), json);
}

QStringList ScriptedPython::linesOf(const char* name) const
{
    QStringList lines = toQt(startOfFile(m_folder.filePath(name).toStdString(), 1 << 16)).split('\n');
    lines.removeLast();
    return lines;
}

int ScriptedPython::starts() const
{
    return linesOf("started").size();
}

int ScriptedPython::runs() const
{
    return linesOf("runs").size();
}

int ScriptedPython::survivors() const
{
    return std::ranges::count_if(linesOf("processes"),
                                 [](const QString& id) { return QFile::exists("/proc/" + id + "/exe"); });
}
} // namespace graft::test
