#pragma once
#include "model/base/diagnostic.h"
#include "model/base/progress.h"
#include "model/edit/graph_edits.h"
#include "model/edit/patch.h"

#include <unordered_set>

namespace graft {
/// The code of a warning that only tells how a step has kept signatures and other references true.
constexpr const char* bookkeepingCode = "bookkeeping";

/// What a step has to tell the user.
struct StepReport {
    /// Tensors and those that now stand for them, by name.
    std::vector<std::pair<std::string, std::string>> moved;
    Diagnostics warnings;
    /// A path that a warning speaks of, by op name, for the window to highlight.
    std::vector<std::string> path;
    /// Each thing that it has achieved, for a step whose result is not plain from its words.
    Words summary;
    /// For `simplify`: how many ops each pass has removed.
    std::vector<std::int64_t> tally;
};

/// Collects a step's changes on a snapshot, and does the bookkeeping that every step needs. The model is not touched.
///
/// Changes are pending until commit(): graph() and model() show the state at the last commit, and op() sees pending
/// changes too. So a step can read the old wiring while it writes the new.
class PatchBuilder {
public:
    /// Works in the body of `function`, or at the top level if that is empty.
    explicit PatchBuilder(const Model& model, std::string function = {}, Progress progress = {});

    [[nodiscard]] const Model& original() const { return m_original; }

    [[nodiscard]] const Model& model() const { return m_model; }

    /// The reference stays valid, and shows whichever graph is being worked on.
    [[nodiscard]] const Graph& graph() const { return m_graph; }

    [[nodiscard]] const std::string& function() const { return m_function; }

    [[nodiscard]] const Progress& progress() const { return m_progress; }

    /// Commits, and goes on in another graph.
    void enter(std::string function);

    [[nodiscard]] const Op& op(OpId id) const;
    [[nodiscard]] bool isRemoved(OpId id) const;
    /// The reference is good until the next commit. The definition follows the type by itself.
    Op& edit(OpId id);
    /// Refuses a name in use. An op named like a Missing one takes its place, and so mends the inputs that read it.
    OpId add(Op op);
    /// Adds a copy of an op under another name. Problems that the original has are not held against the copy.
    OpId copy(OpId original, std::string name);
    /// Control edges from it go too. The commit is refused if an op still reads its data.
    void remove(OpId id);

    /// Refuses a name that is still in use at the commit.
    void rename(OpId id, std::string name) { edit(id).name = std::move(name); }

    void setInput(const Use& use, Tensor tensor) { edit(use.op).inputs[use.slot] = tensor; }

    /// The consumers that `from` had at the last commit read `to`.
    void redirectConsumers(Tensor from, Tensor to);

    /// If `from`'s op is removed, signatures and other references to it follow to `to`.
    void forwardReferences(Tensor from, Tensor to) { m_edits[m_function].successors[from] = to; }

    /// The op, though unchanged itself, may now give other shapes.
    void markReshaped(OpId id) { m_edits[m_function].reshaped.push_back(id); }

    /// For a step that changes how values are computed but not the values, so that recorded shapes stay true.
    void keepShapes() { m_keepsShapes = true; }

    [[nodiscard]] bool keepsShapes() const { return m_keepsShapes; }

    /// For a step that changes one signature, and not its twins.
    void partTwins() { m_partsTwins = true; }

    [[nodiscard]] bool partsTwins() const { return m_partsTwins; }

    /// Whether no op has the name, pending ones included.
    [[nodiscard]] bool isFree(const std::string& name) const;
    /// `wanted`, or the first of `wanted_1`, `wanted_2` that is free.
    [[nodiscard]] std::string freeName(const std::string& wanted);

    /// These commit, and give a copy to change. The reference is good until the next call of the same function.
    tf::GraphDef& editGraphHeader();
    /// The model gets an empty one of each of these if it had none.
    tf::MetaGraphDef& editMeta();

    StateEdits& editStateEdits();
    StoredValues& editValues();
    FolderFiles& editFiles();

    void setMeta(tf::MetaGraphDef meta);
    void setOutputs(HeldOutputs outputs);

    /// For a step that brings in ops of another file, which trust in this one does not cover.
    void addSources(const Sources& sources)
    {
        m_model.sources.insert(m_model.sources.end(), sources.begin(), sources.end());
    }

    /// Commits, and adds or replaces a function. Callers that it no longer fits are the step's to edit.
    void setFunction(Function function);
    void removeFunctionsIf(const std::function<bool(const Function&)>& isRemoved);

    /// Prints `from -> to`. `from` is named as it was at the last commit.
    void standsFor(Tensor from, Tensor to);

    void warn(std::string cause, std::optional<Remedy> remedy = {})
    {
        m_report.warnings.push_back({std::move(cause), std::move(remedy)});
    }

    void noteBookkeeping(std::string cause) { m_report.warnings.push_back({std::move(cause), {}, bookkeepingCode}); }

    void sumUp(std::string achievement) { m_report.summary.push_back(std::move(achievement)); }

    [[nodiscard]] StepReport& report() { return m_report; }

    /// By function name; the top level's is empty.
    [[nodiscard]] const std::map<std::string, GraphEdits>& edits() const { return m_edits; }

    void commit();
    /// Follows references, drops stale shapes, and, unless forced, refuses errors that the model did not have.
    [[nodiscard]] Patch finish(bool force = false);

private:
    std::shared_ptr<Op>& draftOf(OpId id);
    template <typename Part>
    Part& editPart(std::shared_ptr<const Part>& part);
    /// Whether the op that had the name at the last commit, if any, still has it.
    [[nodiscard]] bool keepsName(OpId holder, const std::string& name) const;
    void detachRemoved();
    void removeUnreadMissing();
    void requireDistinctNames(std::span<const OpChange> changes) const;

    const Model& m_original;
    Model m_model;
    std::string m_function;
    Graph m_graph;
    Progress m_progress;
    OpSet m_pending;
    /// Of the pending ops. Null for a removed one.
    std::unordered_map<OpId, std::shared_ptr<Op>> m_drafts;
    std::unordered_set<std::string> m_addedNames;
    std::unordered_map<std::string, int> m_lastSuffix;
    OpId m_nextId;
    std::map<std::string, GraphEdits> m_edits;
    StepReport m_report;
    bool m_keepsShapes = false;
    bool m_partsTwins = false;
};
} // namespace graft
