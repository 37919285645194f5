#include "model/diff/function_pairs.h"

#include "model/diff/generated_names.h"
#include "model/graph/calls.h"

#include <algorithm>
#include <deque>

namespace graft {
namespace {
class FunctionPairing {
public:
    FunctionPairing(const Model& a, const Model& b, const Progress& progress) : m_a(a), m_b(b), m_progress(progress) {}

    FunctionPairs run()
    {
        pairCallees(m_a.top, m_b.top);
        followCalls();
        // Those that nothing calls come first, so that the others are still paired by their callers.
        for (const bool onlyUncalled : {true, false}) {
            const std::vector<std::string> were = unpaired(m_a, onlyUncalled);
            const std::vector<std::string> are = unpaired(m_b, onlyUncalled);
            pairInOrder(were, are, [](const std::string& name) { return name; });
            pairInOrder(were, are, withoutNumbers);
        }
        return std::move(m_pairs);
    }

private:
    void pair(const std::string& inA, const std::string& inB)
    {
        const Function* was = m_a.library.find(inA);
        const Function* is = m_b.library.find(inB);
        if (!was || !is || m_pairs.contains(inB) || !m_taken.insert(inA).second)
            return;
        m_pairs[inB] = inA;
        if (was != is)
            m_pending.emplace_back(was, is);
    }

    void pairCallees(const Graph& a, const Graph& b)
    {
        m_progress.throwIfCancelled();
        for (const OpId id : b.nodes()) {
            const std::vector<Callee> are = calleesOf(m_b, b.op(id));
            const OpId earlier = are.empty() ? noOp : a.find(b.op(id).name);
            if (earlier == noOp)
                continue;
            const std::vector<Callee> were = calleesOf(m_a, a.op(earlier));
            for (std::size_t at = 0; at < std::min(were.size(), are.size()); ++at) {
                const std::string& was = were[at].function;
                const std::string& is = are[at].function;
                // Otherwise the op was switched from one function to another.
                const bool isRenamed = !m_b.library.find(was) && !m_a.library.find(is);
                if (isRenamed || withoutNumbers(was) == withoutNumbers(is))
                    pair(was, is);
            }
        }
    }

    void followCalls()
    {
        for (; !m_pending.empty(); m_pending.pop_front())
            pairCallees(m_pending.front().first->body, m_pending.front().second->body);
    }

    /// In the order in which TensorFlow traced those of one name.
    [[nodiscard]] std::vector<std::string> unpaired(const Model& model, bool onlyUncalled) const
    {
        std::vector<std::string> names;
        for (const FunctionPtr& function : model.library.functions())
            if (&model == &m_a ? !m_taken.contains(function->name()) : !m_pairs.contains(function->name()))
                names.push_back(function->name());
        std::erase_if(names, [&](const std::string& name) { return onlyUncalled && !callersOf(model, name).empty(); });
        std::ranges::sort(names, {},
                          [](const std::string& name) { return std::pair(name.size(), std::string_view(name)); });
        return names;
    }

    void pairInOrder(const std::vector<std::string>& were, const std::vector<std::string>& are,
                     const std::function<std::string(const std::string&)>& keyOf)
    {
        std::map<std::string, std::deque<std::string>> waiting;
        for (const std::string& name : were)
            if (!m_taken.contains(name))
                waiting[keyOf(name)].push_back(name);
        for (const std::string& name : are)
            if (auto& alike = waiting[keyOf(name)]; !m_pairs.contains(name) && !alike.empty()) {
                pair(alike.front(), name);
                alike.pop_front();
            }
        followCalls();
    }

    const Model& m_a;
    const Model& m_b;
    const Progress& m_progress;
    FunctionPairs m_pairs;
    std::set<std::string> m_taken;
    std::deque<std::pair<const Function*, const Function*>> m_pending;
};
} // namespace

FunctionPairs pairFunctions(const Model& a, const Model& b, const Progress& progress)
{
    if (a.library != b.library)
        return FunctionPairing(a, b, progress).run();
    FunctionPairs pairs;
    for (const FunctionPtr& function : a.library.functions())
        pairs[function->name()] = function->name();
    return pairs;
}

bool isSameFunction(const FunctionPairs& pairs, const std::string& inA, const std::string& inB)
{
    const auto pair = pairs.find(inB);
    if (pair == pairs.end())
        return inA == inB;
    return pair->second == inA && (inA == inB || withoutNumbers(inA) == withoutNumbers(inB));
}
} // namespace graft
