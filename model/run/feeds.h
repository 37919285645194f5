#pragma once
#include "model/run/held_value.h"
#include "model/run/program.h"
#include "model/run/run_failure.h"
#include "model/run/trial.h"

#include <variant>

namespace graft {
/// A name is a signature's key or a tensor.
struct FeedOptions {
    /// Each value is as valueFromText reads it.
    std::vector<std::pair<std::string, std::string>> values;
    std::vector<std::pair<std::string, Shape>> shapes;
    /// An `.npz` file with further values, and one to write those that were used to. Either may be empty.
    std::string fromFile;
    std::string toFile;
    std::uint64_t seed = 0;
    /// Where names are looked up first.
    std::string function;
    /// A folder of real inputs, or empty.
    std::string samples = {};
};

/// What the user gave for an input: text, an array of a file, or only a shape.
using Given = std::variant<std::string, ValuePtr, Shape>;
/// All that the options give, by name. A later entry wins over an earlier one.
[[nodiscard]] std::vector<std::pair<std::string, Given>> givenFeeds(RunTask& task, const FeedOptions& options);

struct Feed {
    std::string name;
    HeldValue value;
    /// Graft chose the value, and not the user.
    bool isMadeUp = false;
};

using Feeds = std::map<Tensor, Feed>;
[[nodiscard]] std::set<Tensor> fedTensors(const Feeds& feeds);
/// A failure of a run with these feeds, which says so if Graft made some of them up.
[[nodiscard]] RunFailure blamingGuesses(const RunFailure& failure, const Feeds& feeds);
void writeFeeds(RunTask& task, const Feeds& feeds, const std::string& path);

/// Collects the feeds of one program. Errors name the input.
class Feeder {
public:
    Feeder(RunTask& task, const Program& program, Draw draw) : m_task(task), m_program(program), m_draw(draw) {}

    void give(const Input& input, const Given& given);

    void give(const Input& input, HeldValue value) { m_feeds[input.tensor] = {input.name, std::move(value)}; }

    /// A random value takes its open sizes from this shape, if that fits.
    void suggestShape(const Input& input, const Shape& shape);

    /// A random value for this input is drawn in another way than the rest.
    void setDraw(Tensor input, Draw draw) { m_ownDraws[input] = draw; }

    /// The inputs that these fetches need and that have no value yet, those with a default included.
    [[nodiscard]] std::vector<Input> openInputs(std::span<const Tensor> fetches) const;
    /// Gives random values to those that have no default, and returns all the feeds.
    [[nodiscard]] Feeds finish(std::span<const Tensor> fetches);

private:
    [[nodiscard]] Input narrowed(Input input) const;
    [[nodiscard]] tf::TensorProto madeUpValue(const Input& input) const;

    RunTask& m_task;
    const Program& m_program;
    Draw m_draw;
    std::map<Tensor, Draw> m_ownDraws;
    Feeds m_feeds;
    std::map<Tensor, Shape> m_shapes;
    /// Those that were given a shape, and so are fed even if they have a default.
    std::map<Tensor, Input> m_shaped;
};
} // namespace graft
