#pragma once
#include "model/base/words.h"
#include "model/graph/ends.h"
#include "model/graph/loop_frames.h"
#include "model/run/flat_model.h"

namespace graft {
/// A tensor that is fed or fetched, by the name that people use for it.
struct NamedTensor {
    /// Its key in the signature, or else its name with the port.
    std::string name;
    Tensor tensor;
    bool isKeyed = false;
};

/// The key by which a converted file knows an input or an output that had none.
[[nodiscard]] std::string keyForEnd(const Graph& graph, Tensor tensor);

template <typename Named>
[[nodiscard]] std::vector<Tensor> tensorsOf(const std::vector<Named>& ends)
{
    std::vector<Tensor> tensors(ends.size());
    std::ranges::transform(ends, tensors.begin(), &NamedTensor::tensor);
    return tensors;
}

struct Input : NamedTensor {
    DType dtype = tf::DT_INVALID;
    Shape shape;
    /// It need not be fed.
    bool hasDefault = false;
    /// For an unknown rank: a shape that its readers seem to take.
    Dims likelyShape = {};
};

/// The signature's inputs, or else the Placeholders that the likely outputs need. An empty key means the default one.
[[nodiscard]] std::vector<Input> inputsOf(const Model& model, const std::string& signature = {});

/// A model made ready to run. All its tensors are those of the flat graph.
class Program {
public:
    /// An empty key means the default signature. `names` are what else may be fetched. Throws a Refusal.
    Program(Model model, const std::string& signature, const Words& names = {}, const Progress& progress = {});

    /// As it was given.
    [[nodiscard]] const Model& source() const { return m_source; }

    /// Empty if the model has none.
    [[nodiscard]] const std::string& signature() const { return m_signature; }

    [[nodiscard]] const FlatModel& flat() const { return m_flat; }

    [[nodiscard]] const Graph& graph() const { return m_flat.graph(); }

    [[nodiscard]] const std::vector<Input>& inputs() const { return m_inputs; }

    /// The signature's, or else the likely ones.
    [[nodiscard]] const std::vector<NamedTensor>& outputs() const { return m_outputs; }

    /// What a user's name means: a key, or a tensor in `function` or wherever it is. Throws a Refusal.
    [[nodiscard]] Input findInput(const std::string& name, const std::string& function = {}) const;
    [[nodiscard]] NamedTensor findOutput(const std::string& name, const std::string& function = {}) const;
    /// Any tensor, as something to feed.
    [[nodiscard]] Input asInput(Tensor tensor) const;

    /// Whether it is outside every loop, and of a dtype that has a value to show.
    [[nodiscard]] bool canFetch(Tensor tensor) const;
    /// The ops that a run of these fetches runs, given these feeds. A fed Placeholder is not among them.
    [[nodiscard]] OpSet opsNeededBy(std::span<const Tensor> fetches, const std::set<Tensor>& fed) const;
    /// The feeds, and then all that those ops of the file compute and that can be fetched, producers first.
    [[nodiscard]] std::vector<Tensor> tensorsComputedFor(std::span<const Tensor> fetches,
                                                         const std::set<Tensor>& fed) const;

private:
    [[nodiscard]] NamedTensor findTensor(const std::string& name, const std::string& function) const;
    [[nodiscard]] std::string shownName(Tensor tensor) const;

    Model m_source;
    std::string m_signature;
    std::vector<Input> m_inputs;
    std::vector<NamedTensor> m_outputs;
    FlatModel m_flat;
    LoopFrames m_frames;
};
} // namespace graft
