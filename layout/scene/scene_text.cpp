#include "layout/scene/scene_text.h"

#include "model/base/text.h"
#include "model/graph/names.h"

#include <QIODevice>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace graft {
namespace {
/// One element at a time, because a document of 200,000 boxes would take gigabytes.
void writeJsonArray(QIODevice& out, std::size_t count, const std::function<QJsonObject(int)>& element)
{
    for (std::size_t index = 0; index < count; ++index)
        out.write((index == 0 ? "\n" : ",\n") + QJsonDocument(element(index)).toJson(QJsonDocument::Compact));
}

/// Graphviz reads escapes and entities in a label, and refuses very long ones.
std::string dotText(std::string_view text)
{
    constexpr int longestLabel = 1000;
    QString label = toQt(text).left(longestLabel);
    label.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    std::ranges::replace_if(label, [](QChar letter) { return letter < u' '; }, u' ');
    return label.toStdString();
}
} // namespace

void writeSceneJson(const Scene& scene, QIODevice& out)
{
    out.write("{\"boxes\": [");
    writeJsonArray(out, scene.boxes.size(), [&](BoxId id) {
        const Box& box = scene.boxes[id];
        QJsonArray ops;
        QJsonArray inner;
        const auto& sources = scene.hierarchy->captions().sources;
        for (const OpId op : box.open ? std::span<const OpId>() : scene.hierarchy->opsOf(box.item)) {
            if (sources.empty() && scene.graph().op(op).kind == OpKind::Node)
                ops.append(toQt(opName(scene.graph(), op)));
            for (const auto& [function, name] : sources.empty() ? std::span<const OpSource>() : sources[op]) {
                if (function.empty())
                    ops.append(toQt(name));
                else
                    inner.append(QJsonObject{{"op", toQt(name)}, {"function", toQt(function)}});
            }
        }
        return QJsonObject{{"id", id},
                           {"parent", box.parent == noBox ? QJsonValue() : box.parent},
                           {"name", toQt(scene.hierarchy->key(box.item))},
                           {"x", box.rect.x()},
                           {"y", box.rect.y()},
                           {"width", box.rect.width()},
                           {"height", box.rect.height()},
                           {"ops", ops},
                           {"inner", inner},
                           {"fallback", box.fallback}};
    });
    out.write("],\n\"edges\": [");
    writeJsonArray(out, scene.curves.size(), [&](int index) {
        const Curve& curve = scene.curves[index];
        return QJsonObject{{"from", curve.from}, {"to", curve.to}, {"control", curve.control}};
    });
    out.write("]}\n");
}

void writeSceneDot(const Scene& scene, QIODevice& out)
{
    const auto line = [&](const auto&... parts) { out.write(QByteArray::fromStdString(cat(parts..., '\n'))); };
    line("digraph graft {\nrankdir=", scene.hierarchy->options().flow == Flow::Down ? "TB" : "LR",
         "\nnode [shape=box, style=rounded]");
    int openClusters = 0;
    const auto closeClusters = [&](int depth) {
        for (; openClusters > depth; --openClusters)
            line('}');
    };
    for (BoxId id = 0; id < std::ssize(scene.boxes); ++id) {
        closeClusters(scene.boxes[id].depth);
        const Face face = scene.faceOf(id);
        if (scene.boxes[id].open) {
            line("subgraph cluster_", id, " {\nlabel=\"", dotText(face.title), '"');
            ++openClusters;
        } else {
            line(id, " [label=\"", dotText(face.title), face.subtitle.empty() ? "" : "\\n", dotText(face.subtitle),
                 "\"]");
        }
    }
    closeClusters(0);
    for (const Curve& curve : scene.curves) {
        const Edge& edge = scene.edgesOf(curve)[0];
        line(scene.boxOf(edge.source.op), " -> ", scene.boxOf(edge.consumer), curve.control ? " [style=dashed]" : "");
    }
    line('}');
}
} // namespace graft
