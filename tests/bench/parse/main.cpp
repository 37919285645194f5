// The benchmark's baseline: prints the milliseconds that reading a file and parsing it with libprotobuf alone take.
// A program of its own, so that it starts with an empty heap and the system's allocator.
#include "model/proto/containers.pb.h"

#include <fcntl.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/text_format.h>

#include <chrono>
#include <iostream>

namespace {
namespace io = google::protobuf::io;

/// Each record is a length of 8 bytes, a checksum of 4, an Event, and another checksum.
bool parseEvents(io::ZeroCopyInputStream& stream, tensorflow::GraphDef& graph)
{
    io::CodedInputStream coded(&stream);
    std::string record;
    std::string last;
    for (std::uint64_t length = 0;
         coded.ReadLittleEndian64(&length) && coded.Skip(4) && coded.ReadString(&record, length) && coded.Skip(4);)
        if (tensorflow::Event event; event.ParseFromString(record) && !event.graph_def().empty())
            last = event.graph_def();
    return graph.ParseFromString(last);
}
} // namespace

int main(int argc, char** argv)
{
    if (argc != 5) {
        std::cerr << "Usage: graft-parse FILE graphdef|metagraph|savedmodel|events binary|text plain|gzipped\n";
        return 2;
    }
    const std::vector<std::string> words(argv + 1, argv + argc);
    tensorflow::GraphDef graph;
    tensorflow::MetaGraphDef meta;
    tensorflow::SavedModel saved;
    google::protobuf::Message& container =
        words[1] == "metagraph" ? static_cast<google::protobuf::Message&>(meta) : saved;
    google::protobuf::Message& message = words[1] == "graphdef" ? graph : container;

    const auto start = std::chrono::steady_clock::now();
    io::FileInputStream file(open(words[0].c_str(), O_RDONLY), 1 << 20);
    io::GzipInputStream unpacked(&file);
    io::ZeroCopyInputStream& stream = words[3] == "gzipped" ? static_cast<io::ZeroCopyInputStream&>(unpacked) : file;
    const bool parsed = words[1] == "events" ? parseEvents(stream, graph)
                        : words[2] == "text" ? google::protobuf::TextFormat::Parse(&stream, &message)
                                             : message.ParseFromZeroCopyStream(&stream);
    std::cout << std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() << '\n';
    return parsed ? 0 : 1;
}
