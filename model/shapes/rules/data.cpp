#include "model/shapes/rules/data.h"

// Getting data in and out: strings, parsing, queues, datasets, files and summaries.
#include "model/base/text.h"
#include "model/graph/ports.h"
#include "model/ops/op_table.h"
#include "model/shapes/pattern_rule.h"

#include <algorithm>

namespace graft {
namespace {
Shape listedShape(const ShapeContext& context, std::string_view key, int index)
{
    const auto& shapes = context.op().attr(key).list().shape();
    return index < shapes.size() ? shapeFromProto(shapes[index]) : Shape();
}

void parseExampleRule(ShapeContext& context)
{
    const bool isSingle = context.op().type == "ParseSingleExample";
    const Shape batch = isSingle ? Dims() : context.op().type == "ParseExample" ? context.ranked(0, 1) : context.in(0);
    const std::int64_t sparseRank = batch ? std::ssize(*batch) + 1 : unknownDim;
    for (int port = 0; port < context.outputCount(); ++port) {
        const auto [argument, index] = outputPlace(context.op(), port);
        const std::string_view name = argument ? std::string_view(argument->name()) : "";
        if (name == "dense_values")
            context.set(port, concatShapes(batch, listedShape(context, "dense_shapes", index)));
        else if (name == "sparse_indices")
            context.set(port, Dims{unknownDim, sparseRank});
        else if (argument)
            context.set(port, Dims{name == "sparse_shapes" ? sparseRank : unknownDim});
    }
}

void stringJoinRule(ShapeContext& context)
{
    // Scalars are repeated to fit the rest.
    Shape shape;
    bool allScalars = true;
    for (int slot = 0; slot < context.inputCount(); ++slot) {
        if (context.in(slot) == Dims())
            continue;
        shape = sameShape(shape, context.in(slot));
        allScalars = false;
    }
    context.set(0, allScalars ? Dims() : shape);
}

void addDatasetRules(RuleTable& table)
{
    for (const tf::OpDef& definition : builtinOps().list().op()) {
        const std::string& name = definition.name();
        const std::size_t word = name.rfind("Dataset");
        const std::string_view rest = word == std::string::npos ? "-" : std::string_view(name).substr(word + 7);
        if ((rest.empty() || rest.starts_with('V')) && definition.output_arg_size() == 1 &&
            definition.output_arg(0).type() == tf::DT_VARIANT)
            table.add(name, [](ShapeContext& context) { context.set(0, Dims()); });
    }
    table.add("IteratorGetNext IteratorGetNextSync DatasetToSingleElement OptionalGetValue ReduceDataset "
              "MultiDeviceIteratorGetNextFromShard",
              [](ShapeContext& context) {
                  const int count = context.op().attr("output_shapes").list().shape_size();
                  if (count != context.outputCount())
                      ShapeContext::refuseAttr("output_shapes", cat("has ", counted(count, "shape"), " for ",
                                                                    counted(context.outputCount(), "output")));
                  for (int port = 0; port < count; ++port)
                      context.set(port, listedShape(context, "output_shapes", port));
              });
    table.add("Iterator IteratorV2 OneShotIterator AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 "
              "IteratorToStringHandle IteratorFromStringHandle IteratorFromStringHandleV2 IteratorGetNextAsOptional "
              "OptionalFromValue OptionalHasValue OptionalNone DatasetCardinality DummySeedGenerator DummyMemoryCache",
              "-> []");
}
} // namespace

void addDataRules(RuleTable& table)
{
    addDatasetRules(table);
    table.add("AsString DecodeBase64 DecodeCompressed DecodeJSONExample EncodeBase64 RegexFullMatch RegexReplace "
              "StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip StringToHashBucket "
              "StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper UnicodeScript "
              "UnicodeTranscode DecodeCSV",
              "[X] -> [X]");
    table.add("Substr", [](ShapeContext& context) {
        context.shaped(2, context.in(1));
        context.set(0, broadcastShapes(context.in(0), context.in(1)));
    });
    table.add("StringJoin", stringJoinRule);
    table.add("MapDefun", [](ShapeContext& context) {
        const Shape& batch = context.atLeast(0, 1);
        for (int port = 0; const tf::TensorShapeProto& item : context.op().attr("output_shapes").list().shape()) {
            Shape shape = shapeFromProto(item);
            if (shape)
                shape->insert(shape->begin(), batch ? batch->front() : unknownDim);
            context.set(port++, std::move(shape));
        }
    });
    table.add("StringSplit StringSplitV2", "[?] -> [?,2] [?] [2]");
    table.add("StringNGrams", "_ [S] -> [?] [S]");
    table.add("UnicodeDecode UnicodeDecodeWithOffsets", [](ShapeContext& context) {
        for (int port = 0; port < context.outputCount(); ++port)
            context.set(port, Dims{port == 0 && context.in(0) ? addDims(productOf(*context.in(0)), 1) : unknownDim});
    });
    table.add("UnicodeEncode", [](ShapeContext& context) { context.set(0, Dims{context.length(1) - 1}); });
    table.add("DecodeRaw DecodePaddedRaw", "[X] -> [X,?]");
    table.add("ParseExample ParseExampleV2 ParseSingleExample", parseExampleRule);
    table.add(
        "FIFOQueue PaddingFIFOQueue PriorityQueue RandomShuffleQueue TFRecordReader TextLineReader WholeFileReader "
        "FixedLengthRecordReader IdentityReader",
        "-> [2]");
    table.add("QueueSizeV2", runTimeRule("-> []"));
    table.add("SaveV2", [](ShapeContext& context) {
        for (const int slot : {1, 2})
            context.shaped(slot, Dims{std::max(context.inputCount() - 3, 0)});
    });
    table.add("RestoreV2", "_ [n] [n] ->");
    table.add("MatchingFiles ReaderReadUpTo ReaderReadUpToV2", "-> [?]");
    table.add(
        "FIFOQueueV2 PaddingFIFOQueueV2 PriorityQueueV2 RandomShuffleQueueV2 QueueSize QueueIsClosedV2 "
        "TFRecordReaderV2 TextLineReaderV2 WholeFileReaderV2 FixedLengthRecordReaderV2 IdentityReaderV2 ReaderRead "
        "ReaderReadV2 ReadFile ShardedFilename ShardedFilespec StringFormat SerializeTensor AudioSummary "
        "AudioSummaryV2 HistogramSummary ImageSummary MergeSummary ScalarSummary TensorSummary TensorSummaryV2 "
        "SummaryWriter",
        "-> []");
}
} // namespace graft
