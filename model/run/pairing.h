#pragma once
#include "model/run/program.h"

namespace graft {
struct OutputPair {
    std::string name;
    Tensor inFirst;
    Tensor inSecond;
    /// Its key has moved from the first's output to a tensor on the way there, as `extract` moves it.
    bool hasMoved = false;
};

/// Which tensor of a second program is which of a first. Both must outlive it.
class Pairing {
public:
    /// `secondInputs` are those that the second's outputs need.
    Pairing(const Program& first, const Program& second, const std::vector<Input>& secondInputs);

    /// By key, else by name; else an output of the second is paired with that tensor inside the first; else lone ones
    /// with each other. Last, an output of the first is paired with that tensor inside the second.
    [[nodiscard]] const std::vector<OutputPair>& outputs() const { return m_outputs; }

    /// For the second's inputs: the first's input of that key or name; else what the input's readers read in the first;
    /// else the tensor of that name; else the other lone input.
    [[nodiscard]] const std::map<Tensor, Tensor>& inputs() const { return m_inputs; }

    /// The first's tensor for any of the second's.
    [[nodiscard]] std::optional<Tensor> partnerOf(Tensor inSecond) const;

    /// The names of the outputs that have no partner, in the first and in the second.
    [[nodiscard]] const std::array<Words, 2>& loneOutputs() const { return m_loneOutputs; }

private:
    void pairOps();
    void pairInputs(const std::vector<Input>& secondInputs);
    void pairOutputs();
    /// Whether the second lacks that end of the first, in which a path leads from one op to the other.
    [[nodiscard]] bool isCutAway(OpId end, OpId from, OpId to) const;
    [[nodiscard]] std::optional<Tensor> readInItsPlace(Tensor input) const;

    const Program& m_first;
    const Program& m_second;
    /// By the id in the second.
    std::vector<OpId> m_ops;
    std::map<Tensor, Tensor> m_inputs;
    std::vector<OutputPair> m_outputs;
    std::array<Words, 2> m_loneOutputs;
};
} // namespace graft
