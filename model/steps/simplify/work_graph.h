#pragma once
#include "model/eval/evaluate.h"
#include "model/shapes/fact.h"
#include "model/steps/simplify/protection.h"

#include <deque>

namespace graft {
/// The patch's graph while passes work on it: every change shows at once, in the readers too. An op that loses its last
/// reader goes, unless it is kept. Data inputs and *waits* (control inputs) are held here, and not in the ops.
class WorkGraph {
public:
    /// `facts` are by op id and port. Nothing may be pending in the patch.
    WorkGraph(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts);

    /// Whether anything has changed. Ends this object's use.
    bool commit();

    [[nodiscard]] bool contains(OpId id) const { return m_nodes[id].op != nullptr; }

    /// How many ops there are now.
    [[nodiscard]] int size() const { return m_size; }

    /// Its `inputs` may be out of date.
    [[nodiscard]] const Op& op(OpId id) const { return *m_nodes[id].op; }

    [[nodiscard]] const std::vector<Tensor>& inputs(OpId id) const { return m_nodes[id].inputs; }

    [[nodiscard]] const std::set<Use>& readers(OpId id) const { return m_nodes[id].readers; }

    [[nodiscard]] const std::set<OpId>& waits(OpId id) const { return m_nodes[id].waits; }

    [[nodiscard]] const std::set<OpId>& waiters(OpId id) const { return m_nodes[id].waiters; }

    [[nodiscard]] bool isRead(Tensor tensor) const;
    [[nodiscard]] DType dtype(Tensor tensor) const;
    /// What inference found before the passes began.
    [[nodiscard]] const Fact& fact(Tensor tensor) const;

    [[nodiscard]] const Shape& shape(Tensor tensor) const { return fact(tensor).shape; }

    /// Null unless it is a Const that nobody feeds. Good until that op changes.
    [[nodiscard]] const Array* constant(Tensor tensor);

    [[nodiscard]] const Protection& protection() const { return m_protection; }

    /// Whether passes may look into it and change it.
    [[nodiscard]] bool isOpen(OpId id) const;
    /// Whether its name and its value must last.
    [[nodiscard]] bool isNamed(OpId id) const;
    /// Whether it is open, and one reader is all that depends on it. So its value may change with that reader.
    [[nodiscard]] bool isPrivate(OpId id) const;

    /// Whether it always runs, outside any loop, and nothing before it has an effect or could be overtaken by one.
    /// To wait for it orders nothing.
    [[nodiscard]] bool isFree(OpId id) const { return m_nodes[id].isFree; }

    /// Whether it may share its memory with a reference variable that some op writes to.
    [[nodiscard]] bool mayBeOverwritten(Tensor tensor) const;

    /// Works out `isFree`, given that it is known for its producers.
    void judge(OpId id);

    /// The op keeps its name, its device and its waits, and otherwise becomes `replacement`, with that one's inputs.
    void replace(OpId id, Op replacement);
    void setInput(OpId id, int slot, Tensor tensor);
    void setInputs(OpId id, std::vector<Tensor> newInputs);
    void setAttr(OpId id, std::string_view key, tf::AttrValue value);
    /// The readers of `from` read `to`.
    void redirect(Tensor from, Tensor to);
    void addWait(OpId id, OpId other);
    void removeWait(OpId id, OpId other);
    void inheritWaits(OpId id, OpId from);
    /// For an input that the op is about to lose: makes it still run after that tensor, and only if that is alive.
    void dependOn(OpId id, Tensor tensor);

    /// A constant that `reader` can read, also in a loop. It is named after that op.
    Tensor addConstant(OpId reader, const char* role, const Array& value, bool isRepeated = false);
    /// Gives a constant input another value. Other readers keep the old one.
    void setConstant(OpId id, int slot, const Array& value);
    /// Makes it pass the tensor on. It depends on its other inputs as before.
    void becomeIdentity(OpId id, Tensor tensor);
    /// Removes it if nothing needs it, and then whatever only it needed.
    void release(OpId first);

private:
    struct Node {
        /// Null for one that is gone.
        const Op* op = nullptr;
        std::vector<Tensor> inputs;
        std::set<Use> readers;
        std::set<OpId> waits;
        std::set<OpId> waiters;
        std::vector<Fact> facts;
        /// Empty until it is asked for.
        std::unique_ptr<std::optional<Array>> value;
        bool isFree = false;
        bool isInLoop = false;
    };

    OpId add(Op made, OpId beside);
    Op& edit(OpId id);
    void link(OpId id, int slot);
    void unlink(OpId id, int slot);
    [[nodiscard]] OpId pivotOf(Tensor tensor, OpId beside);

    PatchBuilder& m_patch;
    const Protection& m_protection;
    /// By id. References to a node last while others are added.
    std::deque<Node> m_nodes;
    OpSet m_touched;
    int m_size = 0;
    /// Whether some op may change what another reads. In a function, that may be the caller.
    bool m_hasWrites = false;
};
} // namespace graft
