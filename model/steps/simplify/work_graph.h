#pragma once
#include "model/edit/rewriter.h"
#include "model/eval/evaluate.h"
#include "model/shapes/fact.h"
#include "model/steps/simplify/protection.h"

#include <deque>

namespace graft {
/// The rewriter as the passes of `simplify` use it, with what they know of each op. An op that loses its last reader
/// goes at once, unless it is kept.
class WorkGraph final : public Rewriter {
public:
    /// `facts` are by op id and port. Nothing may be pending in the patch, and a commit ends this object's use.
    WorkGraph(PatchBuilder& patch, const Protection& protection, std::vector<std::vector<Fact>> facts);

    [[nodiscard]] bool isRead(Tensor tensor) const;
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
    [[nodiscard]] bool isFree(OpId id) const override { return m_notes[id].isFree; }

    /// Whether it may share its memory with a reference variable that some op writes to.
    [[nodiscard]] bool mayBeOverwritten(Tensor tensor) const;
    /// Works out `isFree`, given that it is known for its producers.
    void judge(OpId id);

    /// A constant that `reader` can read, also in a loop. It is named after that op.
    Tensor addConstant(OpId reader, const char* role, const Array& value, bool isRepeated = false);
    /// Gives a constant input another value. Other readers keep the old one.
    void setConstant(OpId id, int slot, const Array& value);

private:
    struct Notes {
        std::vector<Fact> facts;
        /// Empty until it is asked for.
        std::unique_ptr<std::optional<Array>> value;
        bool isFree = false;
    };

    void noteLost(Tensor edge) override { release(edge); }

    void noteChanged(OpId id, bool isNew) override;
    [[nodiscard]] bool mayGo(Tensor edge) override;
    [[nodiscard]] OpId knownPivot(Tensor tensor, OpId waiter) const override;

    const Protection& m_protection;
    /// By id. References to one last while others are added.
    std::deque<Notes> m_notes;
    /// Whether some op may change what another reads. In a function, that may be the caller.
    bool m_hasWrites = false;
};
} // namespace graft
