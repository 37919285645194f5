#include "model/io/save.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/io/graph_writer.h"
#include "model/io/load.h"
#include "model/io/messages.h"
#include "model/proto/containers.pb.h"

#include <QFileInfo>

namespace graft {
namespace {
std::optional<FileFormat> formatOfName(QString name)
{
    FileFormat format;
    format.gzipped = name.endsWith(".gz");
    if (format.gzipped)
        name.chop(3);
    const QString suffix = QFileInfo(name).suffix().toLower();
    if (suffix == "pbtxt")
        format.encoding = Encoding::Text;
    else if (suffix == "meta")
        format.container = Container::MetaGraph;
    else if (suffix.isEmpty())
        format.container = Container::SavedModel;
    else if (suffix != "pb" && suffix != "graphdef")
        return std::nullopt;
    return format;
}
} // namespace

FileFormat formatFor(const Model& model, const std::string& path, FormatChoice choice)
{
    const QFileInfo target(toQt(path));
    const bool isOrigin = target.exists() && target == QFileInfo(toQt(model.origin.path));
    const std::optional<FileFormat> implied = isOrigin ? model.origin.format : formatOfName(toQt(path));
    if (!implied && !choice.container)
        throw UsageError(
            cat("cannot tell a format from the name ", path, " (end it in .pb, .pbtxt or .meta, or use --as)"));
    FileFormat format = implied.value_or(FileFormat());
    format.container = choice.container.value_or(format.container);
    format.encoding = choice.encoding.value_or(format.encoding);
    return format;
}

std::vector<std::string> leftBehind(const Model& model, FileFormat format)
{
    std::vector<std::string> lost;
    if (model.meta && format.container == Container::GraphDef) {
        if (std::ranges::any_of(model.top.nodes(), [&](OpId id) { return isVariable(model.top.op(id)); }))
            lost.emplace_back("the stored values of the variables");
        if (model.meta->signature_def_size() > 0)
            lost.push_back(counted(model.meta->signature_def_size(), "signature"));
        if (model.meta->collection_def_size() > 0)
            lost.push_back(counted(model.meta->collection_def_size(), "collection"));
        if (model.meta->has_saver_def())
            lost.emplace_back("the saver");
        if (model.meta->asset_file_def_size() > 0)
            lost.emplace_back("the assets");
        if (model.meta->has_object_graph_def())
            lost.emplace_back("the object graph");
    }
    if (format.encoding == Encoding::Text && hasUnknownFields(*graphDefOf(model)))
        lost.emplace_back("unknown fields, which text cannot hold");
    return lost;
}

void saveModel(const Model& model, const std::string& path, FileFormat format, const Progress& progress)
{
    if (format.container != Container::GraphDef)
        throw FileError(cat("cannot write ", path, " as a ", describeFormat(format),
                            ": only a GraphDef can be saved (end the name in .pb or .pbtxt)"));
    writeMessage(path, *graphDefOf(model), format, progress);
}
} // namespace graft
