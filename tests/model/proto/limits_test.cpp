#include "model/base/crc32c.h"
#include "model/base/text.h"
#include "model/checkpoint/bundle.h"
#include "model/checkpoint/bundle_index.h"
#include "model/formats/load.h"
#include "model/graph/names.h"
#include "model/ops/op_list_file.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/limits.h"
#include "model/proto/messages.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/stored_bytes.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>
#include <QtEndian>

using namespace graft;
using namespace graft::test;
using namespace std::string_literals;

class LimitsTest : public QObject {
    Q_OBJECT
    static std::string times(std::int64_t count, const std::string& bytes)
    {
        return QByteArray::fromStdString(bytes).repeated(count).toStdString();
    }

    static std::string varint(std::uint64_t number)
    {
        std::string bytes;
        for (; number >= 0x80; number >>= 7)
            bytes += static_cast<char>(number | 0x80);
        return bytes + static_cast<char>(number);
    }

    /// The content within binary messages, from the outermost field number inwards.
    static std::string within(std::vector<int> numbers, std::string content)
    {
        for (; !numbers.empty(); numbers.pop_back())
            content = cat(varint(numbers.back() * 8 + 2), varint(content.size()), content);
        return content;
    }

    static QString failureOf(const std::string& bytes)
    {
        return errorOf([&] { return parseModel(bytes, "given"); });
    }

    /// A block of a LevelDB table with one entry, and the checksum.
    static std::string blockOf(const std::string& value)
    {
        return checked(cat("\0\1"s, varint(value.size()), 'k', value, plainBlockEnd));
    }

    static std::string checked(const std::string& block)
    {
        std::string checksum(4, '\0');
        qToLittleEndian(maskedCrc(crc32c(block)), checksum.data());
        return block + checksum;
    }

    /// Reads an index of one block, which claims this size.
    std::map<std::string, std::string> readIndexOf(const std::string& data,
                                                   std::optional<std::uint64_t> size = {}) const
    {
        const std::string path = m_folder.filePath("made.index").toStdString();
        const std::string index = blockOf(varint(0) + varint(size.value_or(data.size() - 5)));
        std::string footer = cat("\0\0"s, varint(data.size()), varint(index.size() - 5));
        footer.resize(40);
        writeFile(path, cat(data, index, footer, tableMagic));
        return parseBundleIndex(readFile(path), path);
    }

    /// One restart point at the start, and the mark for no compression.
    static constexpr std::string_view plainBlockEnd{"\0\0\0\0\1\0\0\0\0", 9};
    QTemporaryDir m_folder;

private Q_SLOTS:

    void refusesTooManyOps()
    {
        for (const std::string& bytes : {times(maxOps + 1, "\x0a\0"s), times(maxOps + 1, "node{}"),
                                         cat("node # a list\n: [", times(maxOps, "{},"), "{}]")})
            VERIFY_CONTAINS(failureOf(bytes), "more than 2,000,000 ops");
    }

    void countsEachOpOfANestedGraphOnce()
    {
        const auto errorAt = [](int ops) {
            const std::string bytes = within({2}, times(ops, "\x0a\x02\x0a\0"s));
            return errorOf([&] { requireAffordableBinary(bytes, *tf::MetaGraphDef::descriptor()); });
        };
        QCOMPARE(errorAt(maxOps), "");
        VERIFY_CONTAINS(errorAt(maxOps + 1), "more than 2,000,000 ops");
    }

    void refusesTooManyEmptyMessages()
    {
        // The tensors in the list of a node's attr, and the ops of a list.
        VERIFY_CONTAINS(failureOf(within({1, 5, 2, 1}, times(7'000'000, "\x42\0"s))), "2 GiB of memory");
        VERIFY_CONTAINS(failureOf("node { attr { value { list { tensor: [" + times(7'000'000, "{},")),
                        "2 GiB of memory");
        VERIFY_CONTAINS(errorOf([] { return parseOpList(times(12'000'000, "\x0a\0"s), "given"); }), "2 GiB of memory");
    }

    void bracesInStringsAndCommentsAreNoMessages()
    {
        const std::string braces = times(2 * maxNesting, "{");
        QCOMPARE(failureOf(cat('#', braces, "\nnode { name: 'a' op: 'NoOp' device: '\\'", braces, "' }")), "");
    }

    void refusesDeepNestingWithinAnAny()
    {
        const std::string nested = times(100'000, "[type.googleapis.com/google.protobuf.Any] {");
        VERIFY_CONTAINS(failureOf("meta_info_def { any_info {\n" + nested), "line 2: messages nest too deeply");
    }

    void refusesTooManyEdgesFromWholeLists()
    {
        const std::string body = cat("s = Unpack[num=1000000](x); n = AddN(", times(10, "s:output, "), "s:output)");
        VERIFY_CONTAINS(failureOf(libraryText({functionText("f(x) -> (y = x)", body)})), "more than 10,000,000 edges");
    }

    void tellsManyNamesakesApart()
    {
        const Model model = parseModel(times(20'000, printBinary(graphDefFrom("b = NoOp; a = NoOp"))), "");
        const std::vector<OpId> ops = model.top.nodes();
        QCOMPARE(opNames(model.top, ops).back(), "a#20000");
        QCOMPARE(resolveOps(model.top, opNames(model.top, ops)), ops);
    }

    void refusesAnIndexWhoseBlockSizeWrapsAround()
    {
        QCOMPARE(readIndexOf(blockOf("value")).at("k"), "value");
        VERIFY_CONTAINS(errorOf([&] { return readIndexOf(blockOf("value"), UINT64_MAX - 2); }), "is damaged");
    }

    void refusesAnIndexThatGrowsThroughSharedKeys()
    {
        const auto sharing = [](int entries) {
            constexpr int shared = 10'000;
            std::string block = cat('\0', varint(shared), '\0', std::string(shared, 'k'));
            for (int entry = 0; entry < entries; ++entry)
                block += cat(varint(shared), "\4\0"s, 1000 + entry);
            return checked(cat(block, plainBlockEnd));
        };
        QCOMPARE(readIndexOf(sharing(10)).size(), 11);
        VERIFY_CONTAINS(errorOf([&] { return readIndexOf(sharing(1000)); }), "is damaged");
    }

    void readsAPackedIndexUnlessItClaimsTooMuch()
    {
        const auto packed = [](std::uint64_t size) {
            const std::string block = cat("\0\1\1kv"s, plainBlockEnd.substr(0, 8));
            const char snappyLiteral = 4 * (13 - 1);
            return checked(cat(varint(size), snappyLiteral, block, '\1'));
        };
        QCOMPARE(readIndexOf(packed(13)).at("k"), "v");
        VERIFY_CONTAINS(errorOf([&] { return readIndexOf(packed(4'000'000'000)); }), "is damaged");
    }

    void takesNoRoomForPiecesThatTheShardCannotHold()
    {
        const std::string prefix = m_folder.filePath("pieces").toStdString();
        tf::BundleHeaderProto header;
        header.set_num_shards(1);
        tf::BundleEntryProto whole;
        whole.set_dtype(tf::DT_UINT8);
        *whole.mutable_shape() = shapeToProto(Dims{2'000'000'001});
        std::map<std::string, std::string> index{{"", printBinary(header)}};
        for (const Slice& slice : {Slice{{0}, {1}}, Slice{{1}, {2'000'000'000}}}) {
            auto& extent = *whole.add_slices()->add_extent();
            extent.set_start(slice.start[0]);
            extent.set_length(slice.size[0]);
            tf::BundleEntryProto piece;
            piece.set_dtype(tf::DT_UINT8);
            *piece.mutable_shape() = shapeToProto(slice.size);
            piece.set_size(slice.size[0]);
            index[sliceKey("v", slice)] = printBinary(piece);
        }
        index["v"] = printBinary(whole);
        writeFile(prefix + ".index", tableOf(index));
        writeFile(prefix + ".data-00000-of-00001", "x");
        // The first piece's checksum is wrong, so this shows that none was read.
        VERIFY_CONTAINS(errorOf([&] { return Bundle(prefix).read({"v"}); }), "is cut short");
    }
};
GRAFT_SUITE(LimitsTest)
#include "limits_test.moc"
