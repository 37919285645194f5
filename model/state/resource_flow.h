#pragma once
#include "model/graph/model.h"
#include "model/graph/unshared_name.h"

namespace graft {
enum class ResourceKind { Variable, StaticTable, MutableTable, Other };

/// Something that keeps its content from one run to the next.
struct Resource {
    ResourceKind kind = ResourceKind::Other;
    /// The op that makes it, which may be in a function.
    OpPtr maker;
    /// Ops with equal labels make one resource, even in different functions. Empty if only its own op makes it.
    std::string label;
    /// Where the top level gets it from: its maker, or a call that returns it. noOp if it stays inside functions.
    Tensor handle = {};
};

using ResourceId = int;
constexpr ResourceId noResource = -1;

struct Access {
    bool reads = false;
    bool writes = false;
    /// Writes all of it, whatever it held before.
    bool fills = false;

    Access& operator|=(const Access& other);
};

using Accesses = std::map<ResourceId, Access>;

/// Finds every resource that the top level reaches, and what each top-level op does to it, through all calls.
class ResourceFlow {
public:
    explicit ResourceFlow(const Model& model);

    [[nodiscard]] const std::vector<Resource>& resources() const { return m_resources; }

    /// The one resource that a top-level tensor is a handle of, or noResource.
    [[nodiscard]] ResourceId carriedBy(Tensor tensor) const;

    /// The same, but only for a tensor that does not merely pass on an earlier handle.
    [[nodiscard]] ResourceId madeAt(Tensor tensor) const
    {
        return m_sources.contains(tensor) ? carriedBy(tensor) : noResource;
    }

    [[nodiscard]] ResourceId withLabel(const std::string& label) const;
    /// What these top-level ops do themselves, and in the functions that they run.
    [[nodiscard]] Accesses accessesOf(const OpSet& ops) const;

private:
    class Tracer;

    std::vector<Resource> m_resources;
    std::map<std::string, ResourceId> m_byLabel;
    std::map<Tensor, std::set<ResourceId>> m_carried;
    std::set<Tensor> m_sources;
    std::map<OpId, Accesses> m_accesses;
};

[[nodiscard]] bool makesResource(const Op& op);
/// What Resource::label would be for an op that makes one.
[[nodiscard]] std::string resourceLabel(const Op& maker);
/// Whether a handle or a reference that comes in here stays one. Any other input reads a reference's value by itself.
[[nodiscard]] bool takesHandle(const Graph& graph, const Use& use);
} // namespace graft
