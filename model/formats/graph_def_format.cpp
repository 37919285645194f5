#include "model/formats/graph_def_format.h"

#include "model/base/text.h"
#include "model/formats/graph_reader.h"
#include "model/formats/graph_writer.h"
#include "model/formats/message_file.h"
#include "model/graph/summary.h"
#include "model/proto/arena.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"

namespace graft {
namespace {
void listMetaParts(const Model& model, Words& lost)
{
    const tf::MetaGraphDef& meta = *model.meta;
    if (const Words keys = signatureKeys(model); !keys.empty())
        lost.push_back(cat(counted(std::ssize(keys), "signature"), " (", listSome(keys, 3), ')'));
    if (meta.collection_def_size() > 0)
        lost.push_back(counted(meta.collection_def_size(), "collection"));
    if (meta.has_saver_def())
        lost.emplace_back("the saver");
    if (meta.has_object_graph_def())
        lost.emplace_back("the object graph");
    if (hasOwnUnknownFields(meta))
        lost.emplace_back("the meta graph's unknown fields");
}

class GraphDefFormat : public Format {
public:
    GraphDefFormat()
        : Format({.key = "graphdef", .name = "GraphDef", .suffixes = {"pb", "graphdef"}, .textSuffix = "pbtxt"})
    {
    }

    [[nodiscard]] MessagePtr emptyMessage() const override { return makeOnArena<tf::GraphDef>(); }

    [[nodiscard]] Model read(const FileContent& file, const LoadOptions& /*options*/,
                             const Progress& progress) const override
    {
        Model model;
        readGraph(std::static_pointer_cast<tf::GraphDef>(file.message), model, progress);
        return model;
    }

    void plan(Saving& saving, const Progress& /*progress*/) const override
    {
        if (saving.model.meta)
            listMetaParts(saving.model, saving.leftBehind);
        planMessageFile(saving, [&] { return graphDefOf(saving.model); });
    }

    void write(const Saving& saving, AfterSaving /*after*/, const Progress& progress) const override
    {
        writeMessage(saving.path, *graphDefOf(saving.model), saving.format.encoding, saving.format.gzipped, progress);
    }
};
} // namespace

const Format& graphDefFormat()
{
    static const GraphDefFormat format;
    return format;
}
} // namespace graft
