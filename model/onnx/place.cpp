#include "model/onnx/place.h"

#include "model/base/text.h"
#include "model/graph/calls.h"
#include "model/onnx/net.h"

namespace graft::onnx {
Place::Place(const Model& model, std::string function, std::shared_ptr<const Shapes> shapes,
             std::shared_ptr<const Shapes> samples)
    : model(model)
    , function(std::move(function))
    , graph(model.graph(this->function))
    , m_shapes(std::move(shapes))
    , m_samples(std::move(samples))
    , m_subject(model, this->function)
    , m_sampleFolder(graph, mostEvaluatedElements, [this](OpId id) -> std::optional<Array> {
        const Op& op = graph.op(id);
        const Shape shape = op.type == "Shape" && !op.inputs.empty() ? sampleShapeOf(op.inputs[0]) : std::nullopt;
        return shape ? std::optional(converted(integerArray(*shape), graph.dtype({id, 0}))) : std::nullopt;
    })
{
}

std::unique_ptr<Place> Place::inside(OpId call, const std::string& callee) const
{
    if (!model.library.find(callee))
        throw Unwritable(cat("calls ", callee, ", which the model lacks"));
    const auto shapesIn = [&](const Shapes& outer) {
        for (const CalledBody& body : outer.callsOf(call))
            if (body.function->name() == callee)
                return body.shapes;
        return std::make_shared<const Shapes>();
    };
    return std::make_unique<Place>(model, callee, shapesIn(*m_shapes), shapesIn(*m_samples));
}

bool Place::hasConflict(OpId id) const
{
    const auto found = m_shapes->conflicts().find(id);
    return found != m_shapes->conflicts().end() && !found->second.isRecorded;
}

Shape Place::sampleShapeOf(Tensor tensor) const
{
    const Shape& shape = elementCount(shapeOf(tensor)) ? shapeOf(tensor) : m_samples->of(tensor);
    return elementCount(shape) ? shape : std::nullopt;
}

std::optional<Dims> Place::sampleIntegersOf(Tensor tensor)
{
    const Array* value = m_sampleFolder.valueOf(tensor);
    if (!value || value->kind() != ElementKind::Signed)
        return std::nullopt;
    Dims numbers;
    for (std::int64_t index = 0; index < value->size(); ++index)
        numbers.push_back(value->at<std::int64_t>(index));
    return numbers;
}

std::optional<Match> Place::matchAt(const Pattern& pattern, OpId id)
{
    return m_matchers.try_emplace(&pattern, pattern, m_subject).first->second.matchAt(id);
}

int Place::sideAt(Tensor tensor) const
{
    const int side = m_sideOfOp[tensor.op];
    if (!isSwitch(graph.op(tensor.op)) || side < 0)
        return side;
    return tensor.isControl() ? m_sides[side].outer : side + std::min(tensor.port, 1);
}

void Place::findSides()
{
    m_sideOfOp.assign(graph.idLimit(), -1);
    std::vector<int> depths;
    const auto depthOf = [&](int side) { return side < 0 ? 0 : depths[side]; };
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        int side = -1;
        bool startsLoop = false;
        for (const Tensor input : op.inputs) {
            startsLoop = startsLoop || isBackEdge(graph, input, id);
            if (!isBackEdge(graph, input, id) && depthOf(sideAt(input)) > depthOf(side))
                side = sideAt(input);
        }
        if (isSwitch(op) && op.inputs.size() >= 2) {
            for (const int port : {0, 1}) {
                m_sides.push_back({behindIdentities(graph, op.inputs[1]), port, side});
                depths.push_back(depthOf(side) + 1);
            }
            side = static_cast<int>(m_sides.size()) - 2;
        } else if (side >= 0 && (isExit(op) || (isMerge(op) && !startsLoop))) {
            side = m_sides[side].outer;
        }
        m_sideOfOp[id] = side;
    }
}

std::optional<Place::Side> Place::sideOf(Tensor tensor)
{
    if (m_sideOfOp.empty())
        findSides();
    const int side = sideAt(tensor);
    return side < 0 ? std::nullopt : std::optional(m_sides[side]);
}
} // namespace graft::onnx
