#pragma once
#include "model/edit/patch_builder.h"
#include "model/graph/call_effects.h"
#include "model/graph/loop_frames.h"

namespace graft {
/// Changes the patch's graph so that every change shows at once, in the readers too. It alone knows the rules of
/// control edges, pivots and dead ops. Data inputs and *waits* (control inputs) are held here until the commit, and the
/// `inputs` of a changed op are out of date. It looks at an op only when asked, so it is cheap to make.
///
/// While it is in use, change nothing in the patch but through it, unless ops are only added.
class Rewriter {
public:
    explicit Rewriter(PatchBuilder& patch) : m_patch(patch), m_effects(patch.model()) {}

    virtual ~Rewriter() = default;

    [[nodiscard]] PatchBuilder& patch() const { return m_patch; }

    /// Whether anything has changed since the last commit.
    bool commit();

    [[nodiscard]] bool contains(OpId id) const { return !m_patch.isRemoved(id); }

    /// How many ops it has added, less those that it has removed.
    [[nodiscard]] int growth() const { return m_growth; }

    [[nodiscard]] const Op& op(OpId id) const { return m_patch.op(id); }

    [[nodiscard]] const std::vector<Tensor>& inputs(OpId id) const { return sources(id).inputs; }

    [[nodiscard]] const std::set<OpId>& waits(OpId id) const { return sources(id).waits; }

    [[nodiscard]] const std::set<Use>& readers(OpId id) const { return users(id).readers; }

    [[nodiscard]] const std::set<OpId>& waiters(OpId id) const { return users(id).waiters; }

    [[nodiscard]] DType dtype(Tensor tensor) const;

    /// Under its name or the next that is free, on the device of `beside`, and in the same loop as that one's outputs.
    OpId add(Op made, OpId beside);
    /// The op keeps its name, its device and its waits, and otherwise becomes `replacement`, with that one's inputs.
    void replace(OpId id, Op replacement);
    /// To change anything but its inputs.
    Op& edit(OpId id);
    /// Whatever waits for it no longer does. The commit is refused if an op still reads it.
    void remove(OpId id);

    void setInput(OpId id, int slot, Tensor tensor);
    /// Control inputs among them are added to its waits.
    void setInputs(OpId id, std::span<const Tensor> newInputs);
    /// The readers of `from` read `to`.
    void redirect(Tensor from, Tensor to);
    /// Makes it pass the tensor on. It depends on its other inputs as before.
    void becomeIdentity(OpId id, Tensor tensor);

    void addWait(OpId id, OpId other);
    void removeWait(OpId id, OpId other);
    void removeWaits(OpId id);
    void inheritWaits(OpId id, OpId from);

    /// The op to wait for in order to run only if the tensor is alive. A wait for a Switch itself would end on either
    /// branch, so there it is an Identity other than `waiter`.
    [[nodiscard]] OpId pivotOf(Tensor tensor, OpId waiter = noOp);
    /// The fewest waits by which an op that does not read the tensor still runs after it, and only if it is alive.
    [[nodiscard]] std::vector<OpId> waitsFor(Tensor tensor, OpId waiter = noOp);
    void dependOn(OpId id, Tensor tensor);
    /// The waits that put an op without inputs into the loop that these tensors are in, if any.
    [[nodiscard]] std::vector<OpId> waitsForLoopOf(std::span<const Tensor> tensors);

    /// It goes with the leftovers if nothing needs it, even if it has an effect.
    void discard(OpId id);

    /// It is looked at with the leftovers, although it may have lost no reader here.
    void loosen(OpId id) { m_loose.push_back({id, 0}); }

    void keep(OpId id) { m_kept.insert(id); }

    /// Removes the ops that have lost their last reader and have no effect, and then whatever only they needed. Inputs
    /// of the model, variables, and what the meta graph names stay. It commits.
    void removeLeftovers();

    /// The same at once, for one op.
    void release(OpId id) { release(Tensor{id, 0}); }

protected:
    /// The op has lost the reader or the waiter of this edge.
    virtual void noteLost(Tensor edge) { m_loose.push_back(edge); }

    virtual void noteChanged(OpId /*id*/, bool /*isNew*/) {}

    /// For an op that has lost the edge, and has no reader.
    [[nodiscard]] virtual bool mayGo(Tensor edge);

    /// Whether a wait for the op would order nothing.
    [[nodiscard]] virtual bool isFree(OpId /*id*/) const { return false; }

    /// An Identity of the tensor that is there already and will stay so, or noOp.
    [[nodiscard]] virtual OpId knownPivot(Tensor tensor, OpId waiter) const;

    void release(Tensor edge);

private:
    struct Sources {
        std::vector<Tensor> inputs;
        std::set<OpId> waits;
        /// As stored, no data input follows a control input.
        bool isOrderly = true;
    };

    struct Users {
        std::set<Use> readers;
        std::set<OpId> waiters;
    };

    Sources& sources(OpId id) const;
    Users& users(OpId id) const;
    [[nodiscard]] bool isInLoop(OpId id);
    void link(OpId id, int slot);
    void unlink(OpId id, int slot);
    /// Returns the edges that it had.
    std::vector<Tensor> detach(OpId id);

    PatchBuilder& m_patch;
    /// By id, and null until they are asked for.
    mutable std::vector<std::unique_ptr<Sources>> m_sources;
    mutable std::vector<std::unique_ptr<Users>> m_users;
    std::optional<LoopFrames> m_frames;
    OpSet m_addedInLoops;
    std::map<Tensor, OpId> m_pivots;
    /// The ops whose edges the commit has to write.
    OpSet m_rewired;
    bool m_hasChanged = false;
    int m_growth = 0;

    std::vector<Tensor> m_loose;
    OpSet m_discarded;
    OpSet m_kept;
    std::optional<OpSet> m_namedByMeta;
    CallEffects m_effects;
};

/// The ops of the patch's graph that the meta graph names: in signatures, the saver and collections.
[[nodiscard]] OpSet opsNamedByMeta(const PatchBuilder& patch);
} // namespace graft
