#include "model/ops/op_table.h"

#include "model/proto/arena.h"

#include <QResource>

namespace graft {
OpTable::OpTable(std::shared_ptr<const tf::OpList> list) : m_list(std::move(list))
{
    m_byName.reserve(m_list->op_size());
    for (const tf::OpDef& definition : m_list->op())
        m_byName.emplace(definition.name(), &definition);
}

OpDefPtr OpTable::find(std::string_view type) const
{
    const auto found = m_byName.find(type);
    return found == m_byName.end() ? nullptr : OpDefPtr(m_list, found->second);
}

const OpTable& builtinOps()
{
    static const OpTable table = [] {
        const QByteArray bytes = QResource(":/ops.pb").uncompressedData();
        const auto list = makeOnArena<tf::OpList>();
        std::ignore = list->ParseFromArray(bytes.constData(), static_cast<int>(bytes.size()));
        return OpTable(list);
    }();
    return table;
}

bool isList(const tf::OpDef::ArgDef& argument)
{
    return !argument.number_attr().empty() || !argument.type_list_attr().empty();
}

const tf::OpDef::AttrDef* findAttrDef(const tf::OpDef& definition, std::string_view key)
{
    for (const auto& attr : definition.attr())
        if (attr.name() == key)
            return &attr;
    return nullptr;
}
} // namespace graft
