#include "model/run/feeds.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/proto/containers.pb.h"
#include "model/run/feed_values.h"
#include "model/run/setup.h"
#include "model/state/name_lookup.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
template <typename Make>
tf::TensorProto namingInput(const Input& input, const Make& make)
{
    const std::string head = cat("cannot feed ", input.name, ": ");
    try {
        return make();
    } catch (const UsageError& error) {
        throw UsageError(error.within(head));
    } catch (const Refusal& error) {
        throw Refusal(error.within(head));
    }
}

/// What a string input is decoded as.
enum class Content : std::uint8_t { Words, Examples, Pictures, Sound };

Content contentOf(const Model& model, Tensor tensor)
{
    const auto readBy = [](const Op& op) {
        return op.has(Trait::ParsesExamples)                                    ? Content::Examples
               : op.is({"DecodeImage", "DecodeJpeg", "DecodePng", "DecodeGif"}) ? Content::Pictures
               : op.is({"DecodeWav"})                                           ? Content::Sound
                                                                                : Content::Words;
    };
    const Graph& graph = model.top;
    // A loop over the files takes them as a list.
    const WalkLimits onlyStrings{.admits = [&](OpId id) {
        return graph.dtype({id, 0}) == tf::DT_STRING || graph.op(id).type.starts_with("TensorList") ||
               graph.op(id).has(Trait::UsesPerRunResource) || isEnter(graph.op(id));
    }};
    OpSet readers;
    for (const OpId id : walkForward(graph, {&tensor.op, 1}, onlyStrings).ids())
        readers = unionOf(std::move(readers), OpSet(graph.consumers(id, false)));
    Content content = Content::Words;
    for (const OpId id : readers.ids())
        content = std::max(content, readBy(graph.op(id)));
    for (const std::string& function : functionsRunBy(model, readers))
        for (const OpId id : model.graph(function).nodes())
            content = std::max(content, readBy(model.graph(function).op(id)));
    return content;
}
} // namespace

std::vector<std::pair<std::string, Given>> givenFeeds(RunTask& task, const FeedOptions& options)
{
    std::vector<std::pair<std::string, Given>> given(options.shapes.begin(), options.shapes.end());
    if (!options.fromFile.empty())
        for (auto& [name, value] : readNpz(task, options.fromFile))
            given.emplace_back(name, std::move(value));
    given.insert(given.end(), options.values.begin(), options.values.end());
    return given;
}

std::set<Tensor> fedTensors(const Feeds& feeds)
{
    std::set<Tensor> tensors;
    for (const auto& [tensor, feed] : feeds)
        tensors.insert(tensor);
    return tensors;
}

RunFailure blamingGuesses(const RunFailure& failure, const Feeds& feeds)
{
    Words guessed;
    for (const auto& [tensor, feed] : feeds)
        if (feed.isMadeUp)
            guessed.push_back(feed.name);
    Diagnostic diagnostic = failure.diagnostic();
    if (guessed.empty() || diagnostic.remedy || failure.kind() != RunFailure::Kind::Refused)
        return failure;
    diagnostic.remedy = {cat("Graft made up ", listSome(guessed), ", which may be the cause, so give real values with"),
                         {"--feed", "--samples"}};
    diagnostic.code = "made-up-feeds";
    return {failure.kind(), std::move(diagnostic), failure.op()};
}

void writeFeeds(RunTask& task, const Feeds& feeds, const std::string& path)
{
    NamedValues values;
    for (const auto& [tensor, feed] : feeds)
        values.emplace_back(feed.name, feed.value);
    writeNpz(task, values, path);
}

Input Feeder::narrowed(Input input) const
{
    if (const auto found = m_shapes.find(input.tensor); found != m_shapes.end())
        input.shape = found->second;
    return input;
}

void Feeder::suggestShape(const Input& input, const Shape& shape)
{
    Shape own = narrowed(input).shape;
    if (!shape || !compatible(own, shape))
        return;
    if (!own)
        own = shape;
    for (std::size_t axis = 0; axis < own->size(); ++axis)
        (*own)[axis] = std::max((*own)[axis], (*shape)[axis]);
    m_shapes[input.tensor] = std::move(own);
}

void Feeder::give(const Input& input, const Given& given)
{
    if (const Shape* shape = std::get_if<Shape>(&given)) {
        if (!compatible(input.shape, *shape))
            throw Refusal(cat("cannot feed ", input.name, ": it needs the shape ", shapeText(input.shape), ", not ",
                              shapeText(*shape)));
        suggestShape(input, *shape);
        m_shaped[input.tensor] = input;
        return;
    }
    const std::string* text = std::get_if<std::string>(&given);
    give(input, HeldValue(m_task, namingInput(input, [&] {
                              return text ? valueFromText(narrowed(input), *text)
                                          : valueFittedTo(input, *std::get<ValuePtr>(given));
                          })));
}

std::vector<Input> Feeder::openInputs(std::span<const Tensor> fetches) const
{
    std::set<Tensor> fed = fedTensors(m_feeds);
    fed.merge(tensorsFedOnLoading(m_program));
    std::set<Tensor> stops = fed;
    for (const Input& input : m_program.inputs())
        if (!input.hasDefault)
            stops.insert(input.tensor);
    for (const auto& [tensor, input] : m_shaped)
        stops.insert(tensor);

    const Graph& graph = m_program.graph();
    std::set<Tensor> read(fetches.begin(), fetches.end());
    for (const OpId id : m_program.opsNeededBy(fetches, stops).ids())
        for (const Tensor input : graph.op(id).inputs)
            read.insert(input.isControl() && isPlaceholder(graph.op(input.op)) ? Tensor{input.op, 0} : input);
    // A signature is called with all its inputs, whether it reads them or not.
    const bool callsSignature =
        !m_program.signature().empty() && std::ranges::all_of(m_program.outputs(), [&](const NamedTensor& output) {
            return std::ranges::find(fetches, output.tensor) != fetches.end();
        });
    std::set<Tensor> own;
    for (const Input& input : m_program.inputs()) {
        own.insert(input.tensor);
        if (callsSignature)
            read.insert(input.tensor);
    }
    std::vector<Input> open;
    for (const Tensor tensor : read)
        if (!fed.contains(tensor) && !tensor.isControl() &&
            (stops.contains(tensor) || own.contains(tensor) || isPlaceholder(graph.op(tensor.op))))
            open.push_back(m_program.asInput(tensor));
    return open;
}

tf::TensorProto Feeder::madeUpValue(const Input& input) const
{
    Input wanted = narrowed(input);
    const Draw& draw = m_ownDraws.contains(input.tensor) ? m_ownDraws.at(input.tensor) : m_draw;
    const Content content =
        input.dtype == tf::DT_STRING ? contentOf(m_program.flat().model(), input.tensor) : Content::Words;
    if (content == Content::Pictures || content == Content::Sound)
        return (content == Content::Sound ? randomSoundFiles : randomPictureFiles)(wanted, draw);
    const bool isExample = content == Content::Examples;
    if (isExample && !wanted.shape)
        wanted.shape = Dims{1};
    tf::TensorProto value = randomValue(wanted, draw);
    // The empty string is an Example without features, and a word is none.
    if (isExample)
        std::ranges::for_each(*value.mutable_string_val(), &std::string::clear);
    return value;
}

Feeds Feeder::finish(std::span<const Tensor> fetches)
{
    for (const Input& input : openInputs(fetches)) {
        if (!input.hasDefault || m_shaped.contains(input.tensor)) {
            give(input, HeldValue(m_task, namingInput(input, [&] { return madeUpValue(input); })));
            m_feeds.at(input.tensor).isMadeUp = true;
        } else if (input.isKeyed) {
            const auto& defaults = m_program.source().meta->signature_def().at(m_program.signature()).defaults();
            if (defaults.contains(input.name))
                give(input, HeldValue(m_task, defaults.at(input.name)));
        }
    }
    return m_feeds;
}
} // namespace graft
