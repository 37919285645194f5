#include "model/diff/op_pairs.h"

#include "model/diff/generated_names.h"

#include <algorithm>
#include <deque>
#include <map>

namespace graft {
OpPairs::OpPairs(const Graph& a, const Graph& b) : m_before(b.idLimit(), noOp), m_after(a.idLimit(), noOp)
{
    pairArguments(a, b);
    // What Graph::find does not find, by a Result's type and by name.
    std::map<std::pair<std::string_view, std::string_view>, std::deque<OpId>> unlisted;
    for (const OpId id : a.ops(OpKind::Result))
        unlisted[{a.op(id).type, a.op(id).name}].push_back(id);
    for (const OpId id : a.shadowed())
        if (a.op(id).kind == OpKind::Node)
            unlisted[{"", a.op(id).name}].push_back(id);
    for (const OpId id : b.ops()) {
        const Op& op = b.op(id);
        if (op.kind == OpKind::Missing || op.kind == OpKind::Argument)
            continue;
        const bool isResult = op.kind == OpKind::Result;
        const bool keptItsId = a.shadowed().empty() && a.contains(id) && &a.op(id) == &op;
        const OpId first = isResult ? noOp : keptItsId ? id : a.find(op.name);
        if (first != noOp && a.op(first).kind == OpKind::Node && after(first) == noOp) {
            add(first, id);
        } else if (const auto others = unlisted.find({isResult ? std::string_view(op.type) : "", op.name});
                   others != unlisted.end() && !others->second.empty()) {
            add(others->second.front(), id);
            others->second.pop_front();
        }
    }
}

void OpPairs::add(OpId inA, OpId inB)
{
    m_before[inB] = inA;
    m_after[inA] = inB;
}

void OpPairs::pairArguments(const Graph& a, const Graph& b)
{
    const std::vector<OpId> were = a.ops(OpKind::Argument);
    const std::vector<OpId> are = b.ops(OpKind::Argument);
    const auto pairInOrder = [&](const std::function<std::string(const std::string&)>& keyOf) {
        std::map<std::string, std::deque<OpId>> waiting;
        for (const OpId id : were)
            if (after(id) == noOp)
                waiting[keyOf(a.op(id).name)].push_back(id);
        for (const OpId id : are)
            if (auto& alike = waiting[keyOf(b.op(id).name)]; before(id) == noOp && !alike.empty()) {
                add(alike.front(), id);
                alike.pop_front();
            }
    };
    // Once arguments come or go, a place says less than a whole name does.
    const auto isAlike = [&](OpId x, OpId y) { return withoutNumbers(a.op(x).name) == withoutNumbers(b.op(y).name); };
    if (!std::ranges::equal(were, are, isAlike))
        pairInOrder([](const std::string& name) { return name; });
    pairInOrder(withoutNumbers);
}
} // namespace graft
