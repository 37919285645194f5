#pragma once
#include "model/graph/graph.h"

#include <functional>
#include <map>
#include <optional>

namespace graft {
struct Function {
    /// The FunctionDef without its nodes. Argument names, `ret` and `control_ret` are saved from the body.
    std::shared_ptr<const tf::FunctionDef> header;
    /// Its Argument ops match the signature's inputs in order; its Result ops are found by their names.
    Graph body;

    [[nodiscard]] const std::string& name() const { return header->signature().name(); }
};

using FunctionPtr = std::shared_ptr<const Function>;

/// A model's functions, in file order. A copy takes constant time, and is a snapshot that another thread may read.
class Library {
public:
    Library() = default;
    explicit Library(std::vector<FunctionPtr> functions);

    /// Good until the library is next changed.
    [[nodiscard]] const PagedVector<FunctionPtr>& functions() const { return m_tables->functions; }

    /// The first function of that name, or null.
    [[nodiscard]] const Function* find(std::string_view name) const { return m_tables->find(name).get(); }

    /// The same, for a caller that keeps it.
    [[nodiscard]] FunctionPtr share(std::string_view name) const { return m_tables->find(name); }

    /// Whether an earlier function has its name. TensorFlow refuses such a library.
    [[nodiscard]] bool isShadowed(const Function& function) const { return find(function.name()) != &function; }

    /// The functions in whose bodies some op names this one, in file order.
    [[nodiscard]] std::vector<const Function*> functionsNaming(const std::string& name) const;

    /// Replaces the function of the same name, or else appends.
    void set(FunctionPtr function);
    void removeIf(const std::function<bool(const Function&)>& isRemoved);

    bool operator==(const Library& other) const
    {
        return m_tables == other.m_tables || functions() == other.functions();
    }

private:
    /// Never changed once a library has them.
    struct Tables {
        PagedVector<FunctionPtr> functions;
        /// An open hash table of positions by name, at most half full.
        PagedVector<std::optional<int>> positions;
        /// Positions, by the functions that their bodies name.
        MentionIndex callers;

        /// The entry of `positions` that holds the name, or the free one where it would go.
        [[nodiscard]] std::size_t probe(std::string_view name) const;
        [[nodiscard]] const FunctionPtr& find(std::string_view name) const;
        void index(int position);
        void append(FunctionPtr function);
    };

    std::shared_ptr<const Tables> m_tables = std::make_shared<const Tables>(Tables());
};

/// The names in a func attr, however nested.
[[nodiscard]] std::vector<std::string> functionsIn(const tf::AttrValue& attr);
/// The same for all the op's attrs.
[[nodiscard]] std::vector<std::string> functionsInAttrs(const Op& op);
/// Those, and its type unless that is built in. The library may lack any of them.
[[nodiscard]] std::vector<std::string> functionsNamedBy(const Op& op);
} // namespace graft
