#include "model/edit/step_input.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/checkpoint/checkpoint_files.h"
#include "model/checkpoint/stored_values.h"
#include "model/formats/archived_model.h"
#include "model/formats/graph_writer.h"
#include "model/formats/load.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/model_search.h"
#include "model/graph/fused_ops.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "model/values/npy.h"
#include "model/values/tensor_text.h"

#include <QCryptographicHash>
#include <QStringDecoder>

#include <filesystem>

namespace graft {
std::string StepInput::path(const std::string& written) const
{
    return (std::filesystem::path(m_step->folder) / written).string();
}

const std::string& StepInput::file(const std::string& written) const
{
    if (!m_step->files.contains(written))
        m_step->files.emplace(written, std::make_shared<const std::string>(readFile(graphFileAt(path(written)))));
    return *m_step->files[written];
}

Model StepInput::model(const std::string& written, const Progress& progress) const
{
    if (m_step->files.contains(written))
        return parseModel(file(written), path(written), {}, progress);
    const std::string graphFile = graphFileAt(findModel(path(written), {}, progress).modelPath());
    std::string bytes = readFile(graphFile, progress);
    Model model = parseModel(bytes, graphFile, {}, progress);
    holdCompanions(model, progress);
    // Its weights lie in other files, and its fused ops would mean nothing in another model.
    if (model.origin.capabilities.holdsFusedOps) {
        const Model plain = withPlainOps(model);
        bytes = plain.meta ? printBinary(*metaGraphOf(plain)) : printBinary(*graphDefOf(plain));
        model = parseModel(bytes, graphFile, {}, progress);
    }
    if (ArchiveMembers members = companionMembers(model); !members.empty() && !startsLikeArchive(bytes)) {
        members[graphMemberFor(model)] = std::make_shared<const HeldFile>(std::move(bytes));
        if (!fitsAnArchive(members)) {
            if (model.values)
                requireSameValues(written, *model.values);
            return model;
        }
        bytes = packArchive(members, progress);
    }
    m_step->files.emplace(written, std::make_shared<const std::string>(std::move(bytes)));
    return model;
}

std::string StepInput::checkpointPath(const std::string& written) const
{
    const std::string prefix = checkpointPrefixOf(path(written));
    requireSameValues(written, *StoredValues::openNamed(prefix));
    return prefix;
}

void StepInput::requireSameValues(const std::string& written, const StoredValues& values) const
{
    if (!values.openedBundle())
        return;
    // The index has the checksum of every value.
    const std::string index = values.openedFiles()->bySuffix.at(".index")->bytes();
    const auto digest = std::make_shared<const std::string>(
        QCryptographicHash::hash(QByteArrayView(index), QCryptographicHash::Sha256).toHex().toStdString());
    if (*m_step->files.emplace(cat(checkpointDigestMark, written), digest).first->second != *digest)
        throw Refusal(cat(path(written), " holds other values than when this step first ran"));
}

tf::TensorProto StepInput::value(const std::string& written, std::optional<DType> dtype) const
{
    if (!written.starts_with('@') && written.ends_with(".npy") && dtype && baseType(*dtype) != tf::DT_STRING)
        throw UsageError(cat("write @ before the name of a file, as in @", written));
    if (!written.starts_with('@'))
        return parseTensor(written, dtype);
    const std::string name = written.substr(1);
    const std::string& bytes = file(name);
    tf::TensorProto tensor;
    try {
        tensor = parseNpy(bytes);
    } catch (const Error& error) {
        throw FileError(cat("cannot read ", path(name), ": ", error.what()));
    }
    if (dtype && baseType(*dtype) != tensor.dtype())
        throw Refusal(cat(name, " holds ", dtypeName(tensor.dtype()), ", not ", dtypeName(*dtype),
                          " (convert it with NumPy's astype)"));
    return tensor;
}

tf::TensorProto StepInput::lines(const std::string& written) const
{
    QStringDecoder decoder(QStringDecoder::Utf8);
    QString text = decoder(QByteArrayView(file(written)));
    if (decoder.hasError())
        throw FileError(cat("cannot read ", path(written), ": it is not UTF-8 text"));
    Words all = split(text.replace("\r\n", "\n").toStdString(), '\n');
    while (!all.empty() && all.back().empty())
        all.pop_back();
    return makeStringConst({}, all, {std::ssize(all)}).attr("value").tensor();
}

std::optional<DType> StepInput::dtype(std::string_view option) const
{
    return has(option) ? std::optional(parseDType(one(option))) : std::nullopt;
}
} // namespace graft
