#pragma once
#include "model/graph/graph_builder.h"
#include "model/graph/library.h"

namespace graft {
/// Makes a new function. Its names differ in more than case, or Python would confuse them.
class FunctionBuilder {
public:
    explicit FunctionBuilder(std::string name) { m_header.mutable_signature()->set_name(std::move(name)); }

    /// Arguments and results are in the order in which they are added.
    Tensor addArgument(std::string_view name, DType type, const Shape& shape);
    /// Tells Python what the resource that was last added as an argument holds.
    void describeResource(DType type, const Shape& shape);
    OpId add(Op op);

    Op& edit(OpId id) { return m_body.edit(id); }

    void addResult(Tensor tensor, DType type);
    /// The op runs even if a caller ignores the results.
    void addEffect(OpId id);
    [[nodiscard]] Function finish();

private:
    std::string freeName(const std::string& wanted);

    tf::FunctionDef m_header;
    GraphBuilder m_body;
    /// In lower case, each with the last suffix that it was given.
    std::unordered_map<std::string, int> m_names;
};
} // namespace graft
