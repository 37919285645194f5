#pragma once
#include "model/run/feeds.h"
#include "model/run/figures.h"

namespace graft {
/// What one run gave. The tensors themselves stay in the child.
struct SessionRun {
    const char* slot = "";
    int number = 0;
    std::vector<Tensor> fetches;
    /// For each fetch. Empty for one on a branch that was not taken.
    std::vector<std::optional<Figures>> figures;
    /// Of the file's own ops, if they were asked for.
    std::map<OpId, std::int64_t> microseconds;
    /// How many variables had their initial values, for lack of stored ones.
    int initialValues = 0;

    /// The position of a tensor that was fetched.
    [[nodiscard]] int indexOf(Tensor tensor) const { return m_indexes.at(tensor); }

    [[nodiscard]] HeldValue valueOf(Tensor tensor) const { return {slot, number, indexOf(tensor)}; }

    [[nodiscard]] const std::optional<Figures>& figuresOf(Tensor tensor) const { return figures[indexOf(tensor)]; }

    /// Does nothing for one that is there already.
    void addFetch(Tensor tensor)
    {
        if (m_indexes.emplace(tensor, fetches.size()).second)
            fetches.push_back(tensor);
    }

private:
    std::map<Tensor, int> m_indexes;
};

enum class Timing { Off, On };

/// Loads the program into a new session, so that each run starts from the stored state, and runs it once. The child
/// keeps the results in `slot`, in place of those that were there. Throws a RunFailure, with the op where there is one.
[[nodiscard]] SessionRun runSession(PythonTask& task, const Program& program, const char* slot, const Feeds& feeds,
                                    std::span<const Tensor> fetches, Timing timing = Timing::Off);
} // namespace graft
