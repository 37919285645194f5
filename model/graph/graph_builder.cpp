#include "model/graph/graph_builder.h"

#include "model/base/text.h"

namespace graft {
OpId GraphBuilder::add(Op op)
{
    if (op.kind != OpKind::Result) {
        const std::string wanted = op.name;
        while (m_graph.find(op.name) != noOp || m_addedNames.contains(op.name))
            op.name = cat(wanted, '_', ++m_lastSuffix[wanted]);
        m_addedNames.insert(op.name);
    }
    m_added.push_back(std::make_shared<Op>(std::move(op)));
    return m_graph.idLimit() + static_cast<OpId>(m_added.size()) - 1;
}

const Op& GraphBuilder::op(OpId id) const
{
    return id < m_graph.idLimit() ? m_graph.op(id) : *m_added[id - m_graph.idLimit()];
}

Graph GraphBuilder::finish()
{
    std::vector<OpChange> changes;
    changes.reserve(m_added.size());
    for (OpId id = m_graph.idLimit(); std::shared_ptr<Op> & added : m_added)
        changes.push_back({id++, nullptr, std::move(added)});
    m_graph.apply(changes, Direction::Forward);
    return std::move(m_graph);
}
} // namespace graft
