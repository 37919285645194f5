#pragma once
#include "model/run/feeds.h"
#include "model/run/figures.h"

namespace graft {
/// What one run gave.
struct SessionRun {
    std::vector<Tensor> fetches;
    /// For each fetch. Figures are empty for one on a branch that was not taken.
    std::vector<std::optional<Figures>> figures;
    std::vector<HeldValue> values;
    /// Of the file's own ops, if they were asked for.
    std::map<OpId, std::int64_t> microseconds;
    /// The median time of the further calls, if some were asked for.
    std::optional<double> milliseconds;
    /// How many variables had their initial values, for lack of stored ones.
    int initialValues = 0;

    /// The position of a tensor that was fetched.
    [[nodiscard]] int indexOf(Tensor tensor) const { return m_indexes.at(tensor); }

    [[nodiscard]] const HeldValue& valueOf(Tensor tensor) const { return values[indexOf(tensor)]; }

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

struct CallOptions {
    /// TensorFlow keeps the results under this name, in place of those that had it.
    std::string slot;
    /// Goes on from the state that the last call left. Otherwise it starts from the stored state.
    bool continues = false;
    bool profiles = false;
    bool digests = false;
    /// How many further calls are timed.
    int repeats = 0;
};

/// A program that stays loaded in a runtime from one call to the next. The task and the program must outlive it.
class LoadedModel {
public:
    LoadedModel() = default;
    virtual ~LoadedModel() = default;
    LoadedModel(const LoadedModel&) = delete;
    LoadedModel& operator=(const LoadedModel&) = delete;

    /// Throws a RunFailure, with the op where there is one.
    [[nodiscard]] virtual SessionRun run(const Feeds& feeds, std::span<const Tensor> fetches,
                                         const CallOptions& options) = 0;
};

/// TensorFlow holds one loaded program under each name. `change` is done to the flat model before it is loaded.
[[nodiscard]] std::unique_ptr<LoadedModel> loadInTensorFlow(RunTask& task, const Program& program, std::string name,
                                                            std::function<void(Model&)> change = {});

/// Whether running these fetches changes what the next call gives.
[[nodiscard]] bool writesState(const Program& program, std::span<const Tensor> fetches);
} // namespace graft
