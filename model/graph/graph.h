#pragma once
#include "model/graph/mention_index.h"
#include "model/graph/name_index.h"
#include "model/graph/op.h"
#include "model/graph/op_set.h"

#include <span>

namespace graft {
/// One op before and after an edit. Null means that it is not in the graph.
struct OpChange {
    OpId id = noOp;
    OpPtr before;
    OpPtr after;
};

enum class Direction { Forward, Backward };

/// How many ops of some kinds a graph has. Most have none, which spares a step the search for them.
struct Census {
    int entersAndExits = 0;
    int switches = 0;
    /// Ops with the attr `_output_shapes`.
    int recordedShapes = 0;

    bool operator==(const Census&) const = default;
};

/// The top level of a model, or a function body: ops, with indexes by name and by producer.
/// A copy takes constant time, and is a snapshot that another thread may read.
class Graph {
public:
    Graph() = default;
    /// A record's position is its id, and null ones are gaps. Every input must refer to a record.
    explicit Graph(const std::vector<OpPtr>& records);
    /// For a reader that needed the index to resolve inputs. It must hold every record but the Results.
    Graph(PagedVector<OpPtr> records, NameIndex names);

    /// All ids are below this.
    [[nodiscard]] OpId idLimit() const { return static_cast<OpId>(m_tables->records.size()); }

    [[nodiscard]] bool contains(OpId id) const { return id >= 0 && id < idLimit() && m_tables->records[id]; }

    [[nodiscard]] const Op& op(OpId id) const { return *m_tables->records[id]; }

    /// Null if the graph has no op of that id.
    [[nodiscard]] OpPtr record(OpId id) const { return contains(id) ? m_tables->records[id] : nullptr; }

    /// By id, with null for a gap.
    [[nodiscard]] std::vector<OpPtr> records() const;
    /// Whether both share every record, as after an edit and its undo.
    [[nodiscard]] bool hasSameRecords(const Graph& other) const;

    /// Ops of every kind, in file order.
    [[nodiscard]] std::vector<OpId> ops() const;
    [[nodiscard]] std::vector<OpId> ops(OpKind kind) const;

    /// The ops that are stored as NodeDefs, in file order.
    [[nodiscard]] std::vector<OpId> nodes() const { return ops(OpKind::Node); }

    /// The op that an input of this name reads, which may be a Missing one; or noOp.
    [[nodiscard]] OpId find(std::string_view name) const { return m_tables->names.find(m_tables->records, name); }

    /// Ops that no input can read, because an earlier op has their name.
    [[nodiscard]] const std::vector<OpId>& shadowed() const { return m_tables->names.shadowed(); }

    /// The ops whose `_class` attr has one of these names, in file order.
    [[nodiscard]] std::vector<OpId> opsColocatedWith(std::span<const std::string> names) const;
    /// The ops that name this function, in file order.
    [[nodiscard]] std::vector<OpId> opsNaming(const std::string& function) const;

    /// Quick, and true if no edit between the two has touched an op that names a function.
    [[nodiscard]] bool sharesCallsWith(const Graph& other) const { return m_tables->calls == other.m_tables->calls; }

    [[nodiscard]] const Census& census() const { return m_tables->census; }

    /// Every edge out of the op, control edges included, sorted by consumer and slot.
    [[nodiscard]] std::span<const Use> uses(OpId id) const
    {
        return m_tables->uses[id] ? std::span(*m_tables->uses[id]) : std::span<const Use>();
    }

    /// The edges out of one port.
    [[nodiscard]] std::vector<Use> uses(Tensor tensor) const;
    /// Distinct ops, in file order.
    [[nodiscard]] std::vector<OpId> consumers(OpId id, bool withControl) const;
    [[nodiscard]] std::vector<OpId> producers(OpId id, bool withControl) const;

    /// `DT_INVALID` where it is not known.
    [[nodiscard]] DType dtype(Tensor tensor) const;
    /// The op's outputs; for an op of unknown type, up to the last that is read, and at least one.
    [[nodiscard]] int portCount(OpId id) const;

    /// Makes new tables, which share with the old all but the entries of the changed ops and of their inputs.
    /// An id occurs at most once, and afterwards every input must again refer to a record.
    void apply(std::span<const OpChange> changes, Direction direction);

    /// Whether every input refers to a record, and the indexes agree with the records. Builds with assertions check
    /// this after each change.
    [[nodiscard]] bool isConsistent() const;

private:
    /// Never changed once a graph has them, so that threads can share them without a lock.
    struct Tables {
        PagedVector<OpPtr> records;
        NameIndex names = {};
        PagedVector<std::shared_ptr<const std::vector<Use>>> uses = {};
        MentionIndex colocation = {};
        std::shared_ptr<const MentionIndex> calls = std::make_shared<const MentionIndex>();
        Census census = {};

        void indexUses();
        void reindexNames(const PagedVector<OpPtr>& before, std::span<const OpChange> changes);
        void reindexMentions(const PagedVector<OpPtr>& before, std::span<const OpChange> changes);
        void reindexUses(const OpSet& producers, const OpSet& rewired);
    };

    std::shared_ptr<const Tables> m_tables = std::make_shared<const Tables>();
};

/// The one edge that may close a cycle: data from a NextIteration into a Merge.
[[nodiscard]] bool isBackEdge(const Graph& graph, Tensor input, OpId consumer);

/// Producers before consumers, back edges aside. Ops on or behind an illegal cycle are left out.
[[nodiscard]] std::vector<OpId> topologicalOrder(const Graph& graph);
/// The same for some ops, in file order, which must include all their producers.
[[nodiscard]] std::vector<OpId> topologicalOrder(const Graph& graph, std::span<const OpId> ops);
} // namespace graft
