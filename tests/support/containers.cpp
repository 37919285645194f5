#include "tests/support/containers.h"

#include "model/base/crc32c.h"
#include "model/base/text.h"
#include "model/formats/load.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "tests/support/graphs.h"
#include "tests/support/stored_bytes.h"

#include <QStringList>

#include <filesystem>

namespace graft::test {
namespace {
void mergeText(std::string_view text, google::protobuf::Message& message)
{
    const std::unique_ptr<google::protobuf::Message> part(message.New());
    if (const auto error = parseText(text, *part))
        throw std::invalid_argument(error->message());
    message.MergeFrom(*part);
}

std::string declareArgument(const QString& text, tf::OpDef::ArgDef& argument)
{
    const QString type = text.section(':', 1).trimmed();
    argument.set_name(text.section(':', 0, 0).trimmed().toStdString());
    argument.set_type(type.isEmpty() ? tf::DT_FLOAT : parseDType(type.toStdString()));
    return argument.name();
}
} // namespace

std::string functionText(const std::string& head, std::string_view statements)
{
    const QString text = toQt(head);
    const auto items = [&](int list) {
        return text.section('(', list, list).section(')', 0, 0).split(',', Qt::SkipEmptyParts);
    };
    tf::FunctionDefLibrary library;
    tf::FunctionDef& function = *library.add_function();
    tf::OpDef& signature = *function.mutable_signature();
    signature.set_name(head.substr(0, head.find('(')));
    for (const QString& argument : items(1))
        declareArgument(argument, *signature.add_input_arg());
    for (const QString& result : items(2)) {
        if (result.contains('^')) {
            const std::string name = result.section('^', 1).toStdString();
            signature.add_control_output(name);
            (*function.mutable_control_ret())[name] = name;
        } else {
            const std::string name = declareArgument(result.section('=', 0, 0), *signature.add_output_arg());
            (*function.mutable_ret())[name] = result.section('=', 1).trimmed().toStdString();
        }
    }
    *function.mutable_node_def() = graphDefFrom(statements).node();
    return printText(library);
}

std::string libraryText(const std::vector<std::string>& functions)
{
    return cat("library {", join(functions, " "), '}');
}

std::string callStatement(const std::string& name, const std::string& function, const std::string& inputs,
                          const std::string& types)
{
    return cat(name, " = StatefulPartitionedCall[f={func {name: '", function,
               "'}}, Tin={list {type: ", join(split(types, ' '), " type: "), "}}, Tout={list {type: DT_FLOAT}}](",
               inputs, ");");
}

std::string metaGraphBytes(std::string_view statements, std::string_view meta, std::string_view extra)
{
    tf::MetaGraphDef message;
    *message.mutable_graph_def() = graphDefFrom(statements);
    mergeText(extra, *message.mutable_graph_def());
    mergeText(meta, message);
    return printBinary(message);
}

Model metaModelFrom(std::string_view statements, std::string_view meta, std::string_view extra)
{
    return parseModel(metaGraphBytes(statements, meta, extra), "");
}

std::string signatureText(const std::string& key, const std::string& input, const std::string& output)
{
    return cat("signature_def { key: '", key, "' value { inputs { key: 'x' value { name: '", input,
               "' } } outputs { key: 'y' value { name: '", output, "' } } } }");
}

void writeCheckpoint(const std::string& prefix, const std::map<std::string, std::vector<float>>& values)
{
    tf::BundleHeaderProto header;
    header.set_num_shards(static_cast<int>(values.size()));
    std::map<std::string, std::string> index{{"", printBinary(header)}};
    for (int shard = 0; const auto& [key, numbers] : values) {
        const std::string_view bytes(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float));
        writeFile(prefix + QString::asprintf(".data-%05d-of-%05d", shard, header.num_shards()).toStdString(), bytes);
        tf::BundleEntryProto entry;
        entry.set_dtype(tf::DT_FLOAT);
        *entry.mutable_shape() = shapeToProto(Dims{std::ssize(numbers)});
        entry.set_shard_id(shard++);
        entry.set_size(std::ssize(bytes));
        entry.set_crc32c(maskedCrc(crc32c(bytes)));
        index[key] = printBinary(entry);
    }
    writeFile(prefix + ".index", tableOf(index));
}

std::map<std::string, std::string> filesBelow(const std::string& path)
{
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path))
        if (entry.is_regular_file())
            files[entry.path().lexically_relative(path).string()] = readFile(entry.path().string());
    return files;
}
} // namespace graft::test
