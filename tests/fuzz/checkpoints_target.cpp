// An input of one part is an index file. Otherwise the parts are the slice to read, the shard, the entry of the
// variable, and those of its pieces; the index and the checksums are made to fit them.
#include "model/base/crc32c.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle_writer.h"
#include "model/proto/containers.pb.h"
#include "model/proto/wire.h"
#include "model/values/statistics.h"
#include "tests/fuzz/mutation.h"
#include "tests/support/stored_bytes.h"

namespace graft::fuzz {
namespace {
enum CheckpointPart { WantedSlice, Shard, WholeEntry, FirstPiece };

std::string withFittingChecksum(const std::string& stored, std::string_view shard)
{
    tf::BundleEntryProto entry;
    if (!parseBinary(stored, entry) || entry.offset() < 0 || entry.offset() > std::ssize(shard))
        return stored;
    std::string_view bytes = shard.substr(entry.offset(), entry.size());
    std::vector<std::uint32_t> lengths;
    while (entry.dtype() == tf::DT_STRING && std::ssize(lengths) < elementCount(shapeFromProto(entry.shape()))) {
        const auto length = takeVarint(bytes);
        if (!length)
            break;
        lengths.push_back(*length);
    }
    const std::string_view summedLengths(reinterpret_cast<const char*>(lengths.data()), lengths.size() * 4);
    entry.set_crc32c(maskedCrc(crc32c(bytes, crc32c(summedLengths))));
    return printBinary(entry);
}

std::string indexOf(const Inputs& parts)
{
    tf::BundleHeaderProto header;
    header.set_num_shards(1);
    std::map<std::string, std::string> entries{{"", printBinary(header)},
                                               {"v", withFittingChecksum(parts[WholeEntry], parts[Shard])}};
    if (tf::BundleEntryProto whole; parseBinary(parts[WholeEntry], whole))
        for (int at = 0; at < whole.slices_size() && FirstPiece + at < std::ssize(parts); ++at)
            entries[sliceKey("v", sliceAsListed(whole.slices(at)))] =
                withFittingChecksum(parts[FirstPiece + at], parts[Shard]);
    return test::tableOf(entries);
}

/// Writes the value under another key, which takes its parts along, and as an edited tensor.
void writeAndReadBack(const StoredValues& opened, const std::string& slice, const tf::TensorProto& tensor)
{
    StoredValues values = opened;
    values.copy("copied", opened, "v");
    values.set("set", std::make_shared<const tf::TensorProto>(tensor));
    const std::string prefix = scratchPath("written");
    for (const std::string& suffix : checkpointSuffixesAt(prefix))
        std::remove((prefix + suffix).c_str());
    const BundleWriter writer(values);
    writer.write(prefix);
    expect(writer.isAt(prefix), "the writer knows what it wrote");
    const auto written = StoredValues::open(prefix);
    const auto readsBack = [&](const StoredName& name) {
        tf::TensorProto again;
        return succeeds([&] { return again = written->read(name); }) && again.dtype() == tensor.dtype() &&
               shapeFromProto(again.tensor_shape()) == shapeFromProto(tensor.tensor_shape()) &&
               again.tensor_content() == tensor.tensor_content() &&
               std::ranges::equal(again.string_val(), tensor.string_val());
    };
    expect(readsBack({"set"}), "an edited value reads back");
    // A value is left out if it lacks any part, even one beside the slice that was read.
    expect(!written->contains("copied") || readsBack({"copied", slice}), "a copied value reads back");
}

void readCheckpoint(const std::string& input)
{
    const Inputs parts = partsOf(input);
    const bool isIndex = parts.size() <= WholeEntry;
    writeQuickly(scratchPath("c.index"), isIndex ? input : indexOf(parts));
    writeQuickly(scratchPath("c.data-00000-of-00001"), isIndex ? input : parts[Shard]);
    const auto opened = StoredValues::open(scratchPath("c"));
    const std::string slice = isIndex ? "" : parts[WantedSlice];
    const tf::TensorProto tensor = opened->read({"v", slice});
    succeeds([&] { return rangeOf(Elements(tensor)); });
    writeAndReadBack(*opened, slice, tensor);
}

Inputs checkpointSeeds()
{
    Inputs seeds;
    for (const char* type : {"DT_INT16", "DT_STRING"}) {
        const auto entry = [&](int rows, const char* rest) {
            tf::BundleEntryProto message;
            expect(
                !parseText(cat("dtype: ", type, " shape { dim { size: ", rows, " } dim { size: 2 } } ", rest), message),
                "a seed is well-formed");
            return printBinary(message);
        };
        // Eight bytes are four int16s, or two strings with their lengths and checksum.
        const int rows = type == std::string_view("DT_STRING") ? 1 : 2;
        const std::string slices =
            cat("slices { extent { length: ", rows, " } extent {} } slices { extent { start: ", rows, " length: ", rows,
                " } extent {} }");
        const std::string shard = "\1\1....ab\1\1....cd";
        const Inputs plain{"", shard, entry(rows, "size: 8")};
        seeds.insert(seeds.end(), {join(plain, partSeparator), indexOf(plain)});
        for (const std::string& wanted : {std::string(), cat(2 * rows, " 2 1,1:-"), cat(2 * rows, " 2 -:0,1")})
            seeds.push_back(join(Inputs{wanted, shard, entry(2 * rows, slices.c_str()), entry(rows, "size: 8"),
                                        entry(rows, "offset: 8 size: 8")},
                                 partSeparator));
    }
    return seeds;
}

std::string mutatedCheckpoint(const std::string& input, Random& random)
{
    Inputs parts = partsOf(input);
    const std::size_t at = random() % parts.size();
    parts[at] = at < WholeEntry ? mutatedBytes(parts[at]) : mutatedAs<tf::BundleEntryProto>(parts[at], random);
    return join(parts, partSeparator);
}
} // namespace

Target checkpointsTarget()
{
    return {"checkpoints", readCheckpoint, checkpointSeeds, mutatedCheckpoint};
}
} // namespace graft::fuzz
