#include "model/onnx/recurrent.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/slicing.h"
#include "model/onnx/spelling.h"
#include "model/pattern/forms.h"

// A pattern finds the gates of a step. What goes into each gate is then worked out as an affine function of the step's
// input and the state, so it does not matter how the weights were split, joined or added up.

namespace graft::onnx {
namespace {
/// The rows are those for the input, then those for the state, and last the bias.
using Affine = Array;

/// Both have one row, and the same sizes.
Array stackedRows(const Array& first, const Array& second)
{
    Dims sizes = first.dims();
    sizes[0] = 2;
    Array both(first.dtype(), sizes);
    both.copy(0, first, 0, first.size());
    both.copy(first.size(), second, 0, first.size());
    return both;
}

std::optional<Arrays> sumOf(const Arrays& operands)
{
    const std::optional<Array> sum = evaluate("AddV2", {operands.at(0), operands.at(1)});
    return sum ? std::optional(Arrays{*sum}) : std::nullopt;
}

void addLayer(Net& net, Recurrence& layer, const char* direction)
{
    Wires inputs{layer.sequence};
    for (const Array& weights : layer.weights)
        inputs.push_back(net.constant(weights));
    if (!layer.initialStates.empty())
        inputs.emplace_back();
    inputs.insert(inputs.end(), layer.initialStates.begin(), layer.initialStates.end());
    NodeAttrs attrs = layer.attrs;
    attrs.emplace("direction", direction);
    layer.results = net.addMany(layer.type, inputs, attrs, layer.type == "LSTM" ? 3 : 2);
}

class StepReader {
public:
    explicit StepReader(Site& site)
        : m_site(site)
        , m_place(site.place.inside(site.id, site.op.attr("body").func().name()))
        , m_graph(m_place->graph)
        , m_ends(*site.place.model.library.find(m_place->function))
        , m_scope(site.net, *m_place, site.scope.progress)
    {
        for (std::size_t at = 0; at < m_ends.arguments.size() && at < site.inputs.size(); ++at)
            m_scope.bind({m_ends.arguments[at], 0},
                         m_ends.passesThrough(static_cast<int>(at)) ? site.inputs[at] : Value());
    }

    std::optional<Values> read()
    {
        Recurrence layer;
        if (m_ends.arguments.size() != m_site.inputs.size() || !findSequence() ||
            (!readLstm(layer) && !readGru(layer)) || !runsOverAll())
            return std::nullopt;
        const std::vector<Role> roles = rolesOfVariables();
        for (int port = 0; port < std::ssize(roles); ++port)
            if (roles[port] == Role::Other && !m_site.place.graph.uses(Tensor{m_site.id, port}).empty())
                return std::nullopt;
        return resultsFor(std::move(layer), roles);
    }

private:
    enum class Role : std::uint8_t { Other, Unchanged, State, Memory, AllSteps, LastStep };

    /// -1 if it is none.
    [[nodiscard]] int variableAt(Tensor tensor) const
    {
        const auto found = std::ranges::find(m_ends.arguments, behindIdentities(m_graph, tensor).op);
        return found == m_ends.arguments.end() ? -1 : static_cast<int>(found - m_ends.arguments.begin());
    }

    [[nodiscard]] Tensor nextOf(int variable) const
    {
        return behindIdentities(m_graph, m_graph.op(m_ends.results[variable]).inputs.at(0));
    }

    bool isNumber(Tensor tensor, double number)
    {
        const std::optional<Array>& value = m_scope.valueOf(tensor).constant;
        return value && value->size() == 1 && value->isAll(number);
    }

    bool isCounter(int variable)
    {
        if (variable < 0 || !m_site[variable].isZeros)
            return false;
        const Op& next = m_graph.op(nextOf(variable).op);
        return next.is({"Add", "AddV2"}) && variableAt(next.inputs[0]) == variable && isNumber(next.inputs[1], 1);
    }

    bool findSequence()
    {
        for (const OpId id : m_graph.nodes()) {
            const Op& op = m_graph.op(id);
            if (op.type != "TensorListGetItem")
                continue;
            if (m_sequence >= 0 || variableAt(op.inputs[0]) < 0 || !isCounter(variableAt(op.inputs[1])))
                return false;
            m_sequence = variableAt(op.inputs[0]);
            m_item = {id, 0};
        }
        if (m_sequence < 0 || !m_ends.passesThrough(m_sequence))
            return false;
        const Value& rows = m_site[m_sequence];
        m_features = rows.isStackedList && rows.type() == tf::DT_FLOAT && rows.shape && rows.rank() == 3
                         ? rows.shape->back()
                         : 0;
        return m_features > 0;
    }

    /// Whether the condition only holds counters below limits, of which the least is the length of the sequence.
    bool runsOverAll()
    {
        const Graph& outer = m_site.place.graph;
        const Op& maker = outer.op(behindIdentities(outer, m_site.op.inputs[m_sequence]).op);
        const Shape rows =
            maker.type == "TensorListFromTensor" ? m_site.place.sampleShapeOf(maker.inputs[0]) : std::nullopt;
        const std::unique_ptr<Place> test = m_site.place.inside(m_site.id, m_site.op.attr("cond").func().name());
        const FunctionInterface ends(*test->model.library.find(test->function));
        const auto variableOf = [&](Tensor tensor) {
            const auto found = std::ranges::find(ends.arguments, behindIdentities(test->graph, tensor).op);
            return found == ends.arguments.end() || ends.arguments.size() != m_ends.arguments.size()
                       ? -1
                       : static_cast<int>(found - ends.arguments.begin());
        };
        std::int64_t least = INT64_MAX;
        for (std::vector<Tensor> terms{test->graph.op(ends.results.at(0)).inputs.at(0)}; rows && !terms.empty();) {
            const Op& op = test->graph.op(behindIdentities(test->graph, terms.back()).op);
            terms.pop_back();
            if (op.type == "LogicalAnd") {
                terms.insert(terms.end(), op.inputs.begin(), op.inputs.begin() + 2);
                continue;
            }
            if (op.type != "Less" || !isCounter(variableOf(op.inputs[0])))
                return false;
            const int given = variableOf(op.inputs[1]);
            const std::optional<Dims> limit = given < 0 ? test->sampleIntegersOf(op.inputs[1])
                                              : m_ends.passesThrough(given)
                                                  ? m_site.place.sampleIntegersOf(m_site.op.inputs[given])
                                                  : std::nullopt;
            if (!limit || limit->size() != 1)
                return false;
            least = std::min(least, (*limit)[0]);
        }
        m_length = least;
        return rows && least == (*rows)[0];
    }

    /// The variable whose next value matches, with the match.
    std::optional<Match> findStep(const Pattern& pattern)
    {
        for (m_state = 0; m_state < std::ssize(m_ends.results); ++m_state) {
            const Shape& shape = m_site[m_state].shape;
            m_units = shape && shape->size() == 2 && !m_site[m_state].isList() ? shape->back() : 0;
            if (std::optional<Match> match = m_units > 0 ? m_place->matchAt(pattern, nextOf(m_state).op) : std::nullopt)
                return match;
        }
        return std::nullopt;
    }

    static Tensor boundTo(const Pattern& pattern, const Match& match, std::string_view name)
    {
        return match.bindings.at(std::ranges::find(pattern.names, name) - pattern.names.begin());
    }

    /// A matrix in those rows, and zeros in the others.
    [[nodiscard]] Affine placed(const Array& matrix, std::int64_t firstRow) const
    {
        const std::int64_t columns = matrix.dims().back();
        Array whole(tf::DT_FLOAT, {m_features + m_units + 1, columns});
        whole.copy(firstRow * columns, matrix, 0, matrix.size());
        return whole;
    }

    /// The first row that belongs to what a product reads, and their number. `state` stands for the state.
    [[nodiscard]] std::optional<std::pair<std::int64_t, std::int64_t>> rowsOf(Tensor tensor, Tensor state) const
    {
        tensor = behindIdentities(m_graph, tensor);
        const Op& op = m_graph.op(tensor.op);
        if (tensor == m_item || tensor == state)
            return tensor == m_item ? std::pair(std::int64_t{0}, m_features) : std::pair(m_features, m_units);
        const bool joinsBoth = op.type == "ConcatV2" && op.dataInputs().size() == 3 &&
                               behindIdentities(m_graph, op.inputs[0]) == m_item &&
                               behindIdentities(m_graph, op.inputs[1]) == state;
        return joinsBoth ? std::optional(std::pair(std::int64_t{0}, m_features + m_units)) : std::nullopt;
    }

    std::optional<Affine> affineOf(Tensor tensor, Tensor state, int depth = 0)
    {
        constexpr int deepest = 12;
        tensor = behindIdentities(m_graph, tensor);
        const Op& op = m_graph.op(tensor.op);
        const std::vector<Tensor> inputs = op.dataInputs();
        if (const std::optional<Array>& bias = m_scope.valueOf(tensor).constant)
            return bias->rank() > 0 && bias->size() == bias->dims().back()
                       ? std::optional(placed(*bias, m_features + m_units))
                       : std::nullopt;
        if (op.type == "MatMul" && !op.attr("transpose_a").b() && !op.attr("transpose_b").b()) {
            const auto rows = rowsOf(inputs[0], state);
            const std::optional<Array>& weights = m_scope.valueOf(inputs[1]).constant;
            return rows && weights && weights->rank() == 2 && weights->dims()[0] == rows->second
                       ? std::optional(placed(*weights, rows->first))
                       : std::nullopt;
        }
        if (depth == deepest || !op.is({"Add", "AddV2", "BiasAdd", "Split", "SplitV", "StridedSlice"}))
            return std::nullopt;
        // These do to the rows of an affine function what they do to those of a batch.
        const bool adds = op.is({"Add", "AddV2", "BiasAdd"});
        Arrays operands;
        for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
            const bool isData = adds || slot == (op.type == "Split" ? 1 : 0);
            const std::optional<Array> operand =
                isData ? affineOf(inputs[slot], state, depth + 1) : m_scope.valueOf(inputs[slot]).constant;
            if (!operand)
                return std::nullopt;
            operands.push_back(*operand);
        }
        const std::optional<Arrays> results = adds ? sumOf(operands) : evaluate(op, operands);
        const bool keepsRows = results && results->at(tensor.port).rank() == 2 &&
                               results->at(tensor.port).dims()[0] == m_features + m_units + 1;
        return keepsRows ? std::optional(results->at(tensor.port)) : std::nullopt;
    }

    [[nodiscard]] Tensor stateTensor() const { return {m_ends.arguments[m_state], 0}; }

    /// Takes the weights for the input from `ofInput`, and those for the state from `ofState`, with a bias from each.
    bool setWeights(Recurrence& layer, const std::vector<std::optional<Affine>>& ofInput,
                    const std::vector<std::optional<Affine>>& ofState) const
    {
        const auto gates = std::ssize(ofInput);
        layer.weights = {Array(tf::DT_FLOAT, {1, gates * m_units, m_features}),
                         Array(tf::DT_FLOAT, {1, gates * m_units, m_units}),
                         Array(tf::DT_FLOAT, {1, 2 * gates * m_units})};
        for (std::int64_t gate = 0; gate < gates; ++gate) {
            const std::optional<Affine>& input = ofInput[gate];
            const bool isApart = gate < std::ssize(ofState) && ofState[gate];
            const std::optional<Affine>& state = isApart ? ofState[gate] : input;
            if (!input || input->dims()[1] != m_units || state->dims() != input->dims())
                return false;
            for (std::int64_t unit = 0, row = gate * m_units; unit < m_units; ++unit, ++row) {
                for (std::int64_t from = 0; from < m_features + m_units; ++from) {
                    const bool isOfInput = from < m_features;
                    if (isApart && (isOfInput ? state : input)->at<double>(from * m_units + unit) != 0)
                        return false;
                    layer.weights[isOfInput ? 0 : 1].copy(isOfInput ? row * m_features + from
                                                                    : row * m_units + from - m_features,
                                                          isOfInput ? *input : *state, from * m_units + unit);
                }
                layer.weights[2].copy(row, *input, (m_features + m_units) * m_units + unit);
                if (isApart)
                    layer.weights[2].copy(gates * m_units + row, *state, (m_features + m_units) * m_units + unit);
            }
        }
        return true;
    }

    bool readLstm(Recurrence& layer)
    {
        static const Pattern step =
            readPattern("Mul(Sigmoid(o), Tanh(n@Add|AddV2(Mul(Sigmoid(f), c), Mul(Sigmoid(i), Tanh(g)))))");
        const std::optional<Match> match = findStep(step);
        m_memory = match ? variableAt(boundTo(step, *match, "c")) : -1;
        if (m_memory < 0 || nextOf(m_memory) != behindIdentities(m_graph, boundTo(step, *match, "n")))
            return false;
        std::vector<std::optional<Affine>> gates;
        for (const char* name : {"i", "o", "f", "g"})
            gates.push_back(affineOf(boundTo(step, *match, name), stateTensor()));
        layer.type = "LSTM";
        return setWeights(layer, gates, {});
    }

    bool readGru(Recurrence& layer)
    {
        const auto stepWith = [](const char* proposal) {
            return readPattern(
                cat("Add|AddV2(Mul(z@Sigmoid(u), h), Mul(Sub(1, z), Tanh(Add|AddV2(p, ", proposal, "))))"));
        };
        static const Pattern resetAfter = stepWith("Mul(Sigmoid(r), q)");
        static const Pattern resetBefore = stepWith("q@MatMul(s@Mul(Sigmoid(r), h), _)");
        m_memory = -1;
        for (const Pattern* step : {&resetAfter, &resetBefore}) {
            const std::optional<Match> match = findStep(*step);
            if (!match || variableAt(boundTo(*step, *match, "h")) != m_state)
                continue;
            const auto gate = [&](const char* name) { return affineOf(boundTo(*step, *match, name), stateTensor()); };
            const std::optional<Affine> ofState =
                step == &resetAfter ? gate("q") : affineOf(boundTo(*step, *match, "q"), boundTo(*step, *match, "s"));
            layer.type = "GRU";
            layer.attrs.emplace("linear_before_reset", step == &resetAfter);
            return ofState && setWeights(layer, {gate("u"), gate("r"), gate("p")}, {{}, {}, ofState});
        }
        return false;
    }

    std::vector<Role> rolesOfVariables()
    {
        const Graph& outer = m_site.place.graph;
        std::vector<Role> roles(m_ends.results.size(), Role::Other);
        for (int at = 0; at < std::ssize(roles); ++at) {
            const Op& next = m_graph.op(nextOf(at).op);
            const Op& maker = outer.op(behindIdentities(outer, m_site.op.inputs[at]).op);
            if (m_ends.passesThrough(at) || at == m_state || at == m_memory)
                roles[at] = at == m_state ? Role::State : at == m_memory ? Role::Memory : Role::Unchanged;
            if (next.type != "TensorListSetItem" || variableAt(next.inputs[0]) != at ||
                maker.type != "TensorListReserve" || behindIdentities(m_graph, next.inputs[2]) != nextOf(m_state))
                continue;
            const std::optional<Dims> length = m_site.place.sampleIntegersOf(maker.inputs[1]);
            if (isCounter(variableAt(next.inputs[1])) && length == Dims{m_length})
                roles[at] = Role::AllSteps;
            else if (isNumber(next.inputs[1], 0) && length == Dims{1})
                roles[at] = Role::LastStep;
        }
        return roles;
    }

    Values resultsFor(Recurrence made, const std::vector<Role>& roles)
    {
        Net& net = m_site.net;
        Value sequence = m_site[m_sequence];
        const Layout stored = sequence.storedAxes();
        made.isBackward = sequence.unreversed && stored.at(sequence.reversedAxis) == 0;
        if (made.isBackward)
            sequence = reversed(net, sequence, 0);
        made.sequence = plain(net, sequence);
        if (!m_site[m_state].isZeros || (m_memory >= 0 && !m_site[m_memory].isZeros))
            for (const int variable : {m_state, m_memory})
                if (variable >= 0)
                    made.initialStates.push_back(arranged(net, m_site[variable], {spareAxis, 0, 1}));
        made.attrs.emplace("hidden_size", m_units);
        const auto layer = std::make_shared<Recurrence>(std::move(made));
        addLayer(net, *layer, layer->isBackward ? "reverse" : "forward");
        const auto result = [&](int port, Layout layout, Dims shape) {
            Value value(layer->results.at(port), std::move(layout));
            value.shape = std::move(shape);
            value.recurrence = layer;
            return value;
        };
        const std::int64_t batch = (*sequence.shape)[1];
        Values values = m_site.inputs;
        for (std::size_t at = 0; at < roles.size(); ++at) {
            if (roles[at] == Role::State || roles[at] == Role::Memory)
                values[at] = result(roles[at] == Role::State ? 1 : 2, {spareAxis, 0, 1}, {batch, m_units});
            if (roles[at] == Role::LastStep)
                values[at] = result(1, {0, 1, 2}, {1, batch, m_units});
            if (roles[at] == Role::AllSteps)
                values[at] = result(0, {0, spareAxis, 1, 2}, {(*sequence.shape)[0], batch, m_units});
            if (roles[at] == Role::AllSteps && layer->isBackward)
                values[at] = reversed(net, values[at], 0);
            if (roles[at] == Role::AllSteps || roles[at] == Role::LastStep)
                values[at].isStackedList = true;
        }
        return values;
    }

    Site& m_site;
    std::unique_ptr<Place> m_place;
    const Graph& m_graph;
    FunctionInterface m_ends;
    /// Only for the constants of the body. No output reads the nodes that it adds.
    Scope m_scope;
    Tensor m_item;
    /// Variables of the loop.
    int m_sequence = -1;
    int m_state = -1;
    int m_memory = -1;
    std::int64_t m_features = 0;
    std::int64_t m_units = 0;
    /// As in the sample shapes.
    std::int64_t m_length = 0;
};
} // namespace

std::optional<Values> recurrentLayer(Site& site)
{
    return StepReader(site).read();
}

std::optional<Value> bothDirections(Net& net, const Value& forward, const Value& backward, int axis)
{
    if (!forward.recurrence || !backward.recurrence || axis != forward.rank() - 1 || forward.layout != backward.layout)
        return std::nullopt;
    Recurrence both = *forward.recurrence;
    const Recurrence& other = *backward.recurrence;
    const auto port = std::ranges::find(both.results, forward.wire) - both.results.begin();
    const Layout stored = forward.storedAxes();
    if (both.isBackward || !other.isBackward || both.type != other.type || both.sequence != other.sequence ||
        port == std::ssize(both.results) || other.results[port] != backward.wire || both.attrs != other.attrs ||
        !both.initialStates.empty() || !other.initialStates.empty() || stored.back() != axis)
        return std::nullopt;
    // The directions go beside the units, and the other axes straight to their places.
    const std::int64_t directions = port == 0 ? 1 : 0;
    Dims order;
    for (int each = 0; each < axis; ++each)
        order.push_back(std::ranges::find(stored, each) - stored.begin());
    order.insert(order.end(), {directions, std::ssize(stored) - 1});
    if (!std::ranges::is_permutation(order, plainLayout(static_cast<int>(stored.size()))))
        return std::nullopt;
    for (std::size_t at = 0; at < both.weights.size(); ++at)
        both.weights[at] = stackedRows(both.weights[at], other.weights[at]);
    addLayer(net, both, "bidirectional");
    Dims sizes(axis, 0);
    sizes.push_back(2 * forward.shape->back());
    return spell(net, cat("Reshape(Transpose(a, perm=[", join(order, ","), "]), [", join(sizes, ","), "])"),
                 {both.results[port]});
}
} // namespace graft::onnx
