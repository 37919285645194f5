#include "app/windows/settings.h"

#include "model/base/error.h"
#include "model/base/json_list.h"
#include "model/base/text.h"
#include "ui/canvas/canvas.h"
#include "ui/document/file_stamp.h"

#include <QCryptographicHash>
#include <QEvent>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QScreen>

namespace graft {
namespace {
constexpr int settingsVersion = 1;
constexpr std::array appearanceNames{"system", "light", "dark"};

QString viewKey(const QString& path)
{
    return "views/" + QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha1).toHex();
}

Words wordsFrom(const QJsonValue& list)
{
    Words words;
    for (const auto& text : list.toArray())
        words.push_back(text.toString().toStdString());
    return words;
}

/// Seeds and stops that the graph no longer has are dropped, one by one.
WalkQuery storedWalk(const Graph& graph, const Words& words)
try {
    const Syntax syntax{"walk", "", "", walkParameters()};
    std::vector<Arguments::Entry> entries = parseArguments(syntax, words).entries();
    std::erase_if(entries, [&](const Arguments::Entry& entry) {
        const bool namesOp = entry.first == "--from" || entry.first == "--to" || entry.first == "--stop";
        return namesOp && graph.find(splitPort(entry.second).first) == noOp;
    });
    return parseWalk(graph, Arguments(syntax, std::move(entries)));
} catch (const Error&) {
    return {};
}
} // namespace

Settings::Settings(const QString& file) : m_store(file, QSettings::IniFormat)
{
    if (!m_store.contains("version"))
        m_store.setValue("version", settingsVersion);
}

void Settings::addRecentFile(const QString& path)
{
    constexpr int mostRecent = 15;
    QStringList paths = recentFiles();
    paths.removeAll(path);
    paths.prepend(path);
    while (paths.size() > mostRecent)
        m_store.remove(viewKey(paths.takeLast()));
    m_store.setValue("recent", paths);
}

Appearance Settings::appearance() const
{
    const auto* const name = std::ranges::find(appearanceNames, m_store.value("appearance").toString().toStdString());
    return name == appearanceNames.end() ? Appearance::System : static_cast<Appearance>(name - appearanceNames.begin());
}

void Settings::setAppearance(Appearance appearance)
{
    m_store.setValue("appearance", appearanceNames[static_cast<int>(appearance)]);
}

PythonOptions Settings::python() const
{
    const auto wordsAt = [&](const char* key) {
        return wordsFrom(QJsonArray::fromStringList(m_store.value(key).toStringList()));
    };
    return {m_store.value("python/program").toString().toStdString(), wordsAt("python/modules"),
            wordsAt("python/libraries")};
}

void Settings::setPython(const PythonOptions& options)
{
    m_store.setValue("python/program", toQt(options.program));
    m_store.setValue("python/modules", jsonList(options.modules).toVariantList());
    m_store.setValue("python/libraries", jsonList(options.libraries).toVariantList());
}

void Settings::storeLayout(MainWindow& window)
{
    if (!window.workspace().exportChoices.empty())
        m_store.setValue("export", window.workspace().exportChoices);
    m_store.setValue("window/geometry", window.saveGeometry());
    if (window.workspace().document.isOpen())
        m_store.setValue("window/panels", window.saveState());
}

void Settings::restoreLayout(MainWindow& window) const
{
    window.workspace().exportChoices = m_store.value("export").toMap();
    constexpr QSize frame(8, 32);
    const QSize room = window.screen()->availableSize() - frame;
    if (!window.restoreGeometry(m_store.value("window/geometry").toByteArray()) &&
        window.size().boundedTo(room) != window.size()) {
        window.resize(window.size().boundedTo(room * 0.9));
        window.setWindowState(Qt::WindowMaximized);
    }
    window.setPanelState(m_store.value("window/panels").toByteArray());
}

void Settings::storeView(MainWindow& window)
{
    constexpr std::size_t mostStored = 5000;
    const Workspace& workspace = window.workspace();
    const QString path = toQt(workspace.document.path());
    if (!workspace.picture.scene() || !recentFiles().contains(path))
        return;
    const ViewOptions& options = workspace.picture.options();
    const Words walk = walkWords(workspace.focus.graph(), workspace.walk.query());
    QJsonObject view{{"functions", jsonList(workspace.focus.path())},
                     {"walk", jsonList(walk.size() <= mostStored ? walk : Words())},
                     {"right", options.flow == Flow::Right},
                     {"scopes", options.scopes},
                     {"parameters", options.foldParameters},
                     {"control", options.controlEdges},
                     {"names", options.names},
                     {"columns", options.columns}};
    const Viewport& viewport = window.canvas().camera().viewport();
    if (const auto expansion = workspace.picture.expansion();
        expansion && !options.only && expansion->exceptions.size() <= mostStored) {
        view["open"] = expansion->openByDefault;
        view["except"] = jsonList(expansion->exceptions);
        // The place means something only in the picture of this very file.
        if (window.workspace().document.history().isClean())
            view["camera"] = QJsonArray{viewport.centre.x(), viewport.centre.y(), viewport.zoom,
                                        FileStamp::of(workspace.document.path()).modified};
    }
    m_store.setValue(viewKey(path), QString(QJsonDocument(view).toJson(QJsonDocument::Compact)));
}

void Settings::restoreView(MainWindow& window) const
{
    Workspace& workspace = window.workspace();
    const QJsonObject view =
        QJsonDocument::fromJson(m_store.value(viewKey(toQt(workspace.document.path()))).toString().toUtf8()).object();
    const Words functions = wordsFrom(view["functions"]);
    if (view.isEmpty() || (!functions.empty() && !workspace.focus.model().library.find(functions.back())))
        return;
    workspace.focus.showPath(functions);
    workspace.picture.setOptions({view["right"].toBool() ? Flow::Right : Flow::Down, view["scopes"].toBool(true),
                                  view["parameters"].toBool(true), view["control"].toBool(true),
                                  view["names"].toBool(true), view["columns"].toBool(true)});
    if (const Words keys = wordsFrom(view["except"]); view.contains("open"))
        workspace.picture.setExpansion({view["open"].toBool(), {keys.begin(), keys.end()}});
    workspace.walk.setQuery(storedWalk(workspace.focus.graph(), wordsFrom(view["walk"])));
    if (const QJsonArray camera = view["camera"].toArray();
        camera.size() == 4 && camera[3].toInteger() == FileStamp::of(workspace.document.path()).modified)
        window.canvas().camera().resumeAt({camera[0].toDouble(), camera[1].toDouble()}, camera[2].toDouble());
}
} // namespace graft
