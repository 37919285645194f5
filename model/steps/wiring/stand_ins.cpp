#include "model/steps/wiring/stand_ins.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/steps/operands.h"

namespace graft {
StandIns::StandIns(PatchBuilder& patch) : m_patch(patch), m_frames(patch.graph()), m_branches(patch.graph()) {}

std::string StandIns::nameBeside(Tensor tensor)
{
    return m_patch.freeName(
        cat(m_patch.graph().op(tensor.op).name, "_input", tensor.port > 0 ? cat('_', tensor.port) : ""));
}

Tensor StandIns::add(Tensor tensor, std::string name, const Shape& shape, std::optional<DType> dtype)
{
    const Graph& graph = m_patch.graph();
    if (const LoopFrames::FrameId frame = m_frames.outputFrame(tensor.op); frame != LoopFrames::root)
        throw Refusal(cat(tensorName(graph, tensor), " is ", m_frames.describe(frame),
                          ", and a loop frame cannot be fed (cut before its Enter or after its Exit)"));
    const DType type = dtype.value_or(evidentType(graph, tensor));
    if (type == tf::DT_INVALID)
        throw Refusal(cat("the dtype of ", tensorName(graph, tensor), " is not known"), {"cut it with", {"--dtype"}});
    if (m_branches.hold(tensor))
        m_patch.warn(cat(tensorName(graph, tensor),
                         " lies on one branch of a cond, but a Placeholder has a value on both: the "
                         "Merge behind it may take the wrong branch (pin the condition first)"));
    const Tensor placeholder{m_patch.add(makePlaceholder(std::move(name), type, shape)), 0};
    m_patch.redirectConsumers(tensor, placeholder);
    m_patch.standsFor(tensor, placeholder);
    return placeholder;
}
} // namespace graft
