#pragma once
#include "model/graph/graph.h"

#include <functional>
#include <map>

namespace graft {
struct Function {
    /// The FunctionDef without its nodes. Argument names, `ret` and `control_ret` are saved from the body.
    std::shared_ptr<const tf::FunctionDef> header;
    /// Its Argument ops match the signature's inputs in order; its Result ops are found by their names.
    Graph body;

    [[nodiscard]] const std::string& name() const { return header->signature().name(); }
};

using FunctionPtr = std::shared_ptr<const Function>;

/// A model's functions, in file order. A copy shares them.
class Library {
public:
    Library() = default;
    explicit Library(std::vector<FunctionPtr> functions);

    [[nodiscard]] const std::vector<FunctionPtr>& functions() const { return m_functions; }

    /// The first function of that name, or null.
    [[nodiscard]] const Function* find(std::string_view name) const;
    /// Replaces the function of the same name, or else appends.
    void set(FunctionPtr function);

    bool operator==(const Library& other) const { return m_functions == other.m_functions; }

private:
    using Index = std::map<std::string, std::size_t, std::less<>>;
    std::vector<FunctionPtr> m_functions;
    std::shared_ptr<const Index> m_index = std::make_shared<Index>();
};

/// The names in a func attr, however nested.
[[nodiscard]] std::vector<std::string> functionsIn(const tf::AttrValue& attr);
/// The same for all the op's attrs. Its type may name a function as well.
[[nodiscard]] std::vector<std::string> functionsInAttrs(const Op& op);
} // namespace graft
