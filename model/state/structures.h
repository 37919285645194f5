#pragma once
#include "model/proto/containers.pb.h"
#include "model/values/shape.h"

#include <map>

namespace graft {
// How Python nests the tensors that go into and come out of a function.

/// One tensor, as a function takes or gives it.
struct TensorSpec {
    std::string name;
    DType dtype = tf::DT_INVALID;
    Shape shape;
};

using Structure = tf::StructuredValue;

[[nodiscard]] Structure structureOf(const TensorSpec& spec);
[[nodiscard]] Structure tupleOf(const std::vector<Structure>& items);
[[nodiscard]] Structure listOf(const std::vector<Structure>& items);
[[nodiscard]] Structure dictOf(const std::map<std::string, Structure>& items);
/// The arguments of a call: positional ones, and those given by name.
[[nodiscard]] Structure callArguments(const std::vector<TensorSpec>& positional,
                                      const std::map<std::string, Structure>& named = {});
/// Python's description of a function with these parameters.
[[nodiscard]] tf::FunctionSpec functionSpecOf(const std::vector<std::string>& positional,
                                              const std::vector<std::string>& named = {});
/// The name that Python gives the parameter for a signature's key.
[[nodiscard]] std::string parameterName(std::string_view key);

/// The tensors in a structure, in the order in which a function has them. Nothing if it holds a composite tensor.
[[nodiscard]] std::optional<std::vector<tf::TensorSpecProto*>> tensorsIn(Structure& structure);
/// Gives those tensors the dtypes and shapes of `specs`. False, with nothing changed, if they are not as many.
bool retypeTensors(Structure& structure, const std::vector<TensorSpec>& specs);
} // namespace graft
