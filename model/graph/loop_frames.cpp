#include "model/graph/loop_frames.h"

#include <algorithm>
#include <map>

namespace graft {
bool hasLoopFrames(const Graph& graph)
{
    return graph.census().entersAndExits > 0;
}

LoopFrames::LoopFrames(const Graph& graph)
{
    if (!hasLoopFrames(graph))
        return;
    m_ops.resize(graph.idLimit());
    std::map<std::pair<FrameId, std::string>, FrameId> children;
    for (const OpId id : topologicalOrder(graph)) {
        const Op& op = graph.op(id);
        const auto first = std::ranges::find_if(
            op.inputs, [&](Tensor input) { return isKnown(input.op) && !isBackEdge(graph, input, id); });
        if (op.kind == OpKind::Missing || (first == op.inputs.end() && !op.inputs.empty()))
            continue;
        const FrameId frame = op.inputs.empty() ? root : outputFrame(first->op);
        m_ops[id] = {frame, frame, true};
        if (isExit(op)) {
            m_ops[id].output = m_frames[frame].parent;
        } else if (isEnter(op)) {
            const std::string& label = op.attr("frame_name").s();
            const auto [entry, isNew] = children.try_emplace({frame, label}, static_cast<FrameId>(m_frames.size()));
            if (isNew)
                m_frames.push_back({label, frame, frame == root ? entry->second : m_frames[frame].outermost});
            m_ops[id].output = entry->second;
        }
    }
}

LoopFrames::FrameId LoopFrames::outermostLoop(OpId op) const
{
    return m_frames[inputFrame(op) == root ? outputFrame(op) : inputFrame(op)].outermost;
}

std::string LoopFrames::describe(FrameId frame) const
{
    return frame == root ? "outside any loop" : "inside the loop " + name(frame);
}
} // namespace graft
