#pragma once
#include "model/pattern/pattern.h"
#include "model/pattern/subject.h"

namespace graft {
struct Match {
    /// Of the last op.
    Tensor result;
    /// Sorted. The Identity ops that were looked through count, and what a name or a literal stands for does not.
    std::vector<OpId> ops;
    /// In the order of the pattern's names.
    std::vector<Tensor> bindings;
};

/// Tries one pattern on one graph. Both must outlive it.
class Matcher {
public:
    Matcher(const Pattern& pattern, Subject& subject) : m_pattern(pattern), m_subject(subject) {}

    /// The match that ends with this op. Throws a Refusal once too many ways have been tried, in this call and others.
    [[nodiscard]] std::optional<Match> matchAt(OpId id);

private:
    /// A term that has yet to match.
    struct Goal {
        const Term* term = nullptr;
        Tensor tensor;
        /// Where the names of the term's own pattern start in m_slots.
        int frame = 0;
        /// The goal after it, or -1.
        int next = -1;
        /// For the argument of a form: the slot in which the form's spelling leaves the tensor.
        int source = -1;
        bool isLast = false;
        /// In place of a term: a spelling that has matched, and whose guard has yet to hold.
        const Pattern* guarded = nullptr;
    };

    /// A goal, the way to try it, and how long the lists were before.
    struct Attempt {
        int goal = 0;
        int way = 0;
        std::size_t goals = 0;
        std::size_t slots = 0;
        std::size_t trail = 0;
        std::size_t ops = 0;
    };

    bool search();
    /// The goal to go on with, or nothing if this way fails.
    std::optional<int> pursue(Goal goal, int way);
    std::optional<int> pursueOp(const Goal& goal, int way);
    std::optional<int> pursueForm(const Goal& goal, int way);
    bool guardHolds(const Goal& goal);
    int push(Goal goal);
    bool bind(int slot, Tensor tensor);

    /// Whether it would match if every name stood for any tensor.
    bool hasOutline(const Term& term, Tensor tensor, bool isLast);
    bool hasOutlineOfOp(const Term& term, Tensor tensor);
    bool hasValue(const Term& literal, Tensor tensor);
    /// The tensor, and those behind it through Identity ops, up to one of an op with one of these types.
    [[nodiscard]] std::vector<Tensor> chainFrom(Tensor tensor, const std::vector<std::string>& types = {}) const;
    void spend();

    const Pattern& m_pattern;
    Subject& m_subject;
    std::vector<Goal> m_goals;
    std::vector<Tensor> m_slots;
    /// Slots, with what they held before.
    std::vector<std::pair<int, Tensor>> m_trail;
    std::vector<OpId> m_ops;
    std::map<std::pair<const Term*, Tensor>, bool> m_outlines;
    std::unordered_map<const Term*, std::optional<Array>> m_literals;
    std::int64_t m_stepsLeft = 3'000'000;
    std::int64_t m_stepsAtStart = 0;
};
} // namespace graft
