#pragma once
#include "model/graph/op_set.h"

#include <map>
#include <memory>
#include <string>

namespace graft {
enum class Flow { Down, Right };

/// How a graph is drawn. None of this reaches a name, a walk or a file.
struct ViewOptions {
    Flow flow = Flow::Down;
    bool scopes = true;
    bool foldParameters = true;
    bool controlEdges = true;
    bool names = true;
    /// If set, only these ops are drawn, and the tensors at their boundary become stubs.
    std::shared_ptr<const OpSet> only = {};

    bool operator==(const ViewOptions&) const = default;
};

/// What to call some ops in place of their names, such as the variable that a function's argument stands for.
using Captions = std::map<OpId, std::string>;
} // namespace graft
