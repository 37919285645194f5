#include "model/graph/library.h"

namespace graft {
Library::Library(std::vector<FunctionPtr> functions) : m_functions(std::move(functions))
{
    Index index;
    for (std::size_t at = 0; at < m_functions.size(); ++at)
        index.emplace(m_functions[at]->name(), at);
    m_index = std::make_shared<const Index>(std::move(index));
}

const Function* Library::find(std::string_view name) const
{
    const auto found = m_index->find(name);
    return found == m_index->end() ? nullptr : m_functions[found->second].get();
}

void Library::set(FunctionPtr function)
{
    if (const auto found = m_index->find(function->name()); found != m_index->end()) {
        m_functions[found->second] = std::move(function);
        return;
    }
    m_functions.push_back(std::move(function));
    *this = Library(std::move(m_functions));
}

std::vector<std::string> functionsIn(const tf::AttrValue& attr)
{
    std::vector<std::string> names;
    std::vector<const tf::NameAttrList*> references;
    const auto collect = [&](const tf::AttrValue& value) {
        if (value.has_func())
            references.push_back(&value.func());
        if (value.has_list())
            for (const auto& function : value.list().func())
                references.push_back(&function);
    };
    collect(attr);
    for (std::size_t next = 0; next < references.size();) {
        const tf::NameAttrList& reference = *references[next++];
        if (!reference.name().empty())
            names.push_back(reference.name());
        for (const auto& [key, value] : reference.attr())
            collect(value);
    }
    return names;
}

std::vector<std::string> functionsInAttrs(const Op& op)
{
    std::vector<std::string> names;
    for (const auto& [key, value] : op.attrs)
        if (value->has_func() || value->list().func_size() > 0)
            std::ranges::move(functionsIn(*value), std::back_inserter(names));
    return names;
}
} // namespace graft
