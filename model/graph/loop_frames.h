#pragma once
#include "model/graph/graph.h"

namespace graft {
/// Whether it has an Enter or an Exit.
[[nodiscard]] bool hasLoopFrames(const Graph& graph);

/// The loop frames of a graph, worked out from Enter and Exit alone. An op whose inputs disagree takes the first's.
class LoopFrames {
public:
    using FrameId = int;
    static constexpr FrameId root = 0;

    explicit LoopFrames(const Graph& graph);

    /// The frame that the op's inputs come from.
    [[nodiscard]] FrameId inputFrame(OpId op) const { return placementOf(op).input; }

    /// The frame that its outputs go to. It differs from inputFrame for an Enter and an Exit.
    [[nodiscard]] FrameId outputFrame(OpId op) const { return placementOf(op).output; }

    /// The outermost loop that the op is part of, Enter and Exit included; or root.
    [[nodiscard]] FrameId outermostLoop(OpId op) const;

    /// False for an op on or behind an illegal cycle, with only missing inputs, or in a graph without loop frames.
    /// Its frames read as root.
    [[nodiscard]] bool isKnown(OpId op) const { return placementOf(op).known; }

    [[nodiscard]] const std::string& name(FrameId frame) const { return m_frames[frame].name; }

    /// "inside the loop while/context", or "outside any loop".
    [[nodiscard]] std::string describe(FrameId frame) const;

private:
    struct Frame {
        std::string name;
        FrameId parent = root;
        FrameId outermost = root;
    };

    struct Placement {
        FrameId input = root;
        FrameId output = root;
        bool known = false;
    };

    [[nodiscard]] Placement placementOf(OpId op) const { return m_ops.empty() ? Placement() : m_ops[op]; }

    std::vector<Frame> m_frames{1};
    std::vector<Placement> m_ops;
};
} // namespace graft
