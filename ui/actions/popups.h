#pragma once
#include "model/graph/tensor.h"

#include <QPoint>

namespace graft {
struct ActionContext;

/// What applies to the selection.
void showContextMenu(ActionContext& context, QPoint globalPosition);
/// Makes an input of the op read the tensor, asking which if there are several.
void connectEdge(ActionContext& context, Tensor source, OpId target, QPoint globalPosition);
/// Offers the op types that can take the tensor, to add one that does.
void offerReaders(ActionContext& context, Tensor source);
/// Enters the function that the op runs, asking which if there are several; or shows the op's value.
void openOp(ActionContext& context, OpId op, QPoint globalPosition);
} // namespace graft
