#pragma once
#include "model/state/outliner.h"

namespace graft {
/// Makes the object graph's signatures, and the methods that are linked to them, compute what the top level does. One
/// that already does is left alone, unless its function is among `brokenTraces` or bound to a dropped object.
///  Throws a Refusal that names a signature which Python cannot have.
void deriveSignatures(const Model& model, Outliner& outliner, ObjectGraph& objects,
                      const std::set<std::string>& brokenTraces);
} // namespace graft
