#pragma once
#include "model/graph/op_set.h"

#include <memory>

namespace graft {
enum class Flow { Down, Right };

/// How a graph is drawn. None of this reaches a name, a walk or a file.
struct ViewOptions {
    Flow flow = Flow::Down;
    bool scopes = true;
    bool foldParameters = true;
    bool controlEdges = true;
    bool names = true;
    /// Whether the longest chain may go on in further columns.
    bool columns = true;
    /// If set, only these ops are drawn, and the tensors at their boundary become stubs.
    std::shared_ptr<const OpSet> only = {};
    /// With scopes: whether many siblings are gathered into blocks and repeats.
    bool blocks = true;

    bool operator==(const ViewOptions&) const = default;
};
} // namespace graft
