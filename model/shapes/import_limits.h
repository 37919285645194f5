#pragma once
#include "model/graph/model.h"
#include "model/shapes/shape_context.h"

namespace graft {
/// Forgets those values of an op's outputs that TensorFlow's importer would not find.
void keepFoldedValues(const ShapeContext& context, std::span<Fact> outputs);
/// The importer's rule for an If, a Case or a While: it believes their attrs, and looks at no function.
void importCall(ShapeContext& context);
/// What Python knows of a function's arguments while it rebuilds the body: shapes, but nothing of a handle's contents.
[[nodiscard]] std::vector<Fact> importedArguments(const Function& function);
} // namespace graft
