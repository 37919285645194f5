#include "model/base/crc32c.h"
#include "model/base/text.h"
#include "model/formats/events_format.h"
#include "model/formats/format_table.h"
#include "model/formats/load.h"
#include "model/platform/files.h"
#include "model/proto/containers.pb.h"
#include "model/proto/messages.h"
#include "tests/support/containers.h"
#include "tests/support/graphs.h"
#include "tests/support/saving.h"
#include "tests/support/stored_bytes.h"
#include "tests/support/suite.h"

#include <QTemporaryDir>

#include <random>

using namespace graft;
using namespace graft::test;
using namespace std::string_literals;

class OpenTest : public QObject {
    Q_OBJECT
    static QString failureOf(const std::string& bytes, const LoadOptions& options = {})
    {
        return errorOf([&] { return parseModel(bytes, "given", options); });
    }

    static std::string eventsWithTwoGraphs()
    {
        std::array<tf::Event, 3> events;
        events[0].set_file_version("brain.Event:2");
        events[1].set_graph_def(printBinary(graphDefFrom("first = Const")));
        events[2].set_meta_graph_def(metaGraphBytes("second = Const", ""));
        events[2].set_step(7);
        return join(events, "", [](const tf::Event& event) { return recordOf(printBinary(event)); });
    }

    static tf::SavedModel savedModelWithTags(const std::vector<std::string>& tagSets)
    {
        tf::SavedModel saved;
        saved.set_saved_model_schema_version(1);
        for (const std::string& tags : tagSets) {
            tf::MetaGraphDef& meta = *saved.add_meta_graphs();
            for (const std::string& tag : split(tags, ','))
                meta.mutable_meta_info_def()->add_tags(tag);
            *meta.mutable_graph_def() = graphDefFrom(meta.meta_info_def().tags(0) + " = Const");
        }
        return saved;
    }

    const tf::GraphDef m_graph = graphDefFrom("x = Placeholder; y = Relu(x)");
private Q_SLOTS:

    void checksumMatchesThePublishedValue()
    {
        QCOMPARE(crc32c("123456789"), 0xe3069283U);
        QCOMPARE(crc32c("6789", crc32c("12345")), 0xe3069283U);
    }

    void contentDecidesTheFormat()
    {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("misleading.meta").toStdString();
        const tf::SavedModel saved = savedModelWithTags({"serve"});
        const std::map<const Format*, const google::protobuf::Message*> messages{
            {&graphDefFormat(), &saved.meta_graphs(0).graph_def()},
            {&metaGraphFormat(), &saved.meta_graphs(0)},
            {&savedModelFormat(), &saved}};
        for (const auto& [container, message] : messages) {
            for (const int variant : {0, 1, 2, 3}) {
                const FileFormat format{container, variant < 2 ? Encoding::Binary : Encoding::Text, variant % 2 == 1};
                writeMessage(path, *message, format.encoding, format.gzipped);
                const Model model = loadModel(path);
                QVERIFY2(model.origin.format == format, describeFormat(format).c_str());
                QCOMPARE(namesOf(model.top), "serve");
            }
        }
    }

    void namesWhatItIsInstead_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        const auto row = [](const char* expected, const std::string& bytes) {
            QTest::newRow(expected) << QByteArray::fromStdString(bytes);
        };
        row("empty", "");
        row("Git LFS", "version https://git-lfs.github.com/spec/v1\n");
        row("web page", "\n<!DOCTYPE html><html></html>");
        row("HDF5", "\x89HDF\r\n\x1a\n");
        row("TensorFlow Lite", "\x1c\0\0\0TFL3\0\0"s);
        row("ONNX", "\x08\x07\x12\x07pytorch");
        row("saved_model.cpb, which is not supported", "\x83\xaf\x70\xd1\x0d\x88\x4a\x3f\0\0"s);
        row("V1 checkpoint", cat("\0\0\x20\x0a"s, tableMagic));
        row("holds values but no graph", cat("\0\0\x06\x08"s, tableMagic));
        row("gzip data is damaged", "\x1f\x8b\x08\0\0"s);
        row("holds no ops", "versions { producer: 27 }");
        row("line 2, column 12", "node { name: 'a' op: 'NoOp' }\nnode { nmae: 'b' }");
        row("line 3, column 9", "meta_info_def { tags: 'serve' }\ngraph_def { node {\n  name: b } }");
        row("not UTF-8", "node { name: 'a\\377' op: 'NoOp' }");
        row("cut short", printBinary(m_graph).substr(0, 40));
    }

    void namesWhatItIsInstead()
    {
        QFETCH(const QByteArray, bytes);
        VERIFY_CONTAINS(failureOf(bytes.toStdString()), QTest::currentDataTag());
        VERIFY_CONTAINS(failureOf(bytes.toStdString()), "given");
    }

    void noPartOfAGzippedFilePassesForTheWhole()
    {
        const QTemporaryDir folder;
        const std::string path = folder.filePath("packed").toStdString();
        writeMessage(path, m_graph, Encoding::Binary, true);
        const std::string packed = readFile(path);
        for (std::size_t size = 2; size < packed.size(); ++size)
            VERIFY_CONTAINS(failureOf(packed.substr(0, size)), "gzip data is damaged or cut short");
        QCOMPARE(gunzip(packed + packed).value(), printBinary(m_graph) + printBinary(m_graph));
    }

    void readsTextFromWindows()
    {
        const QString text = QChar(0xfeff) + toQt(printText(m_graph)).replace("\n", "\r\n");
        const std::string wide(reinterpret_cast<const char*>(text.utf16()), 2 * text.size());
        for (const std::string& bytes : {"\xef\xbb\xbf" + text.mid(1).toStdString(), wide})
            QCOMPARE(bytesOf(parseModel(bytes, "given")).toStdString(), printBinary(m_graph));
    }

    void theLastEntryOfAMapKeyWins()
    {
        const std::string last = metaGraphBytes("", signatureText("key", "x:0", "y:0"));
        const std::string bytes = metaGraphBytes("x = Const; y = Neg(x)", signatureText("key", "x:0", "x:0")) + last;
        tf::MetaGraphDef expected;
        QVERIFY(parseBinary(last, expected));
        expected.clear_graph_def();
        QCOMPARE(printBinary(*parseModel(bytes, "").meta), printBinary(expected));
    }

    void aMapEntryMayLeaveOutItsValue()
    {
        for (const std::string& bytes : {metaGraphBytes("x = Const", "") + "\x2a\x03\x0a\x01k",
                                         "graph_def { node { name: 'x' op: 'NoOp' } } signature_def { key: 'k' }"s})
            QVERIFY(parseModel(bytes, "").meta->signature_def().contains("k"));
    }

    void choosesAMetaGraph()
    {
        const std::string bytes = printBinary(savedModelWithTags({"train", "serve", "eval,gpu"}));
        QCOMPARE(namesOf(parseModel(bytes, "").top), "serve");
        QCOMPARE(namesOf(parseModel(bytes, "", {.tags = {"gpu", "eval"}}).top), "eval");
        QCOMPARE(namesOf(parseModel(bytes, "", {.choice = 0}).top), "train");
        QCOMPARE(parseModel(bytes, "").origin.choices, (Words{"train", "serve", "eval,gpu"}));
        VERIFY_CONTAINS(failureOf(bytes, {.tags = {"tpu"}}), "it has train and serve and eval,gpu");
        VERIFY_CONTAINS(failureOf(bytes, {.choice = 3}), "it holds 3 graphs");
    }

    void choosesAmongLoggedGraphs()
    {
        const Model last = parseModel(eventsWithTwoGraphs(), "");
        QCOMPARE(last.origin.format.type, &eventsFormat());
        QCOMPARE(namesOf(last.top), "second");
        QCOMPARE(last.origin.choices, (Words{"1: GraphDef at step 0", "2: MetaGraphDef at step 7"}));
        QCOMPARE(namesOf(parseModel(eventsWithTwoGraphs(), "", {.choice = 0}).top), "first");
    }

    void toleratesAnUnfinishedRecordButNoDamagedOne()
    {
        std::string bytes = eventsWithTwoGraphs();
        QCOMPARE(namesOf(parseModel(bytes.substr(0, bytes.size() - 9), "").top), "first");
        bytes[bytes.find("second")] = 'S';
        VERIFY_CONTAINS(failureOf(bytes), "graph 2 of the events file is damaged");
        VERIFY_CONTAINS(failureOf(recordOf("")), "no graph in it");
    }

    void damagedBytesOpenOrAreRefused()
    {
        std::mt19937 random(1);
        int refused = 0;
        for (const std::string& whole :
             {printBinary(savedModelWithTags({"serve", "train"})), printText(m_graph), eventsWithTwoGraphs()}) {
            for (int round = 0; round < 200; ++round) {
                std::string bytes = whole;
                bytes[random() % bytes.size()] = static_cast<char>(random());
                const QString failure = failureOf(bytes);
                QVERIFY(failure.isEmpty() || failure.startsWith("cannot open given: "));
                refused += failure.isEmpty() ? 0 : 1;
            }
        }
        QVERIFY(refused > 100);
    }

    void longListsOfControlInputsThatEndAlikeStayApart()
    {
        std::string statements = "x = Const";
        std::string waits;
        for (int index = 0; index < 20; ++index) {
            statements += cat("; c", index, " = NoOp");
            waits += cat(", ^c", index);
        }
        const std::vector<std::string> lists{"x" + waits, "a, ^x" + waits, "a, ^c19", "a" + waits + ", ^gone",
                                             "x, ^gone",  "x" + waits};
        for (std::size_t index = 0; index < lists.size(); ++index)
            statements += cat("; ", static_cast<char>('a' + index), " = Neg(", lists[index], ')');
        const Model model = modelFrom(statements);
        for (std::size_t index = 0; index < lists.size(); ++index) {
            const auto spell = [&](Tensor input) {
                return cat(input.isControl() ? "^" : "", model.top.op(input.op).name);
            };
            QCOMPARE(join(opNamed(model.top, cat(static_cast<char>('a' + index))).inputs, ", ", spell), lists[index]);
        }
    }
};
GRAFT_SUITE(OpenTest)
#include "open_test.moc"
