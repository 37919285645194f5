#include "model/graph/library.h"

#include "model/base/sort_distinct.h"

namespace graft {
namespace {
MentionIndex::NamesOf calleesIn(const PagedVector<FunctionPtr>& functions)
{
    return [&functions](int position) {
        std::vector<std::string> names;
        for (const OpId id : position < std::ssize(functions) ? functions[position]->body.nodes() : std::vector<OpId>())
            std::ranges::move(functionsNamedBy(functions[position]->body.op(id)), std::back_inserter(names));
        sortDistinct(names);
        return names;
    };
}
} // namespace

std::size_t Library::Tables::probe(std::string_view name) const
{
    std::size_t at = std::hash<std::string_view>()(name) % positions.size();
    while (positions[at] && functions[*positions[at]]->name() != name)
        at = (at + 1) % positions.size();
    return at;
}

const FunctionPtr& Library::Tables::find(std::string_view name) const
{
    static const FunctionPtr none;
    const std::optional<int> position = functions.empty() ? std::nullopt : positions[probe(name)];
    return position ? functions[*position] : none;
}

void Library::Tables::index(int position)
{
    if (const std::size_t at = probe(functions[position]->name()); !positions[at])
        positions.edit(at) = position;
}

void Library::Tables::append(FunctionPtr function)
{
    functions.append(std::move(function));
    const auto last = static_cast<int>(functions.size()) - 1;
    if (positions.size() < 2 * functions.size()) {
        positions = PagedVector<std::optional<int>>(4 * functions.size());
        for (int position = 0; position < last; ++position)
            index(position);
    }
    index(last);
}

Library::Library(std::vector<FunctionPtr> functions)
{
    Tables tables;
    for (FunctionPtr& function : functions)
        tables.append(std::move(function));
    tables.callers = {tables.functions.size(), calleesIn(tables.functions)};
    m_tables = std::make_shared<const Tables>(std::move(tables));
}

void Library::set(FunctionPtr function)
{
    Tables tables = *m_tables;
    const Function* former = find(function->name());
    const bool hasSameCalls = former && former->body.sharesCallsWith(function->body);
    const int position = former ? *tables.positions[tables.probe(function->name())] : std::ssize(tables.functions);
    if (former)
        tables.functions.edit(position) = std::move(function);
    else
        tables.append(std::move(function));
    const MentionIndex::NamesOf before = calleesIn(functions());
    const MentionIndex::NamesOf after = calleesIn(tables.functions);
    if (!hasSameCalls && before(position) != after(position))
        tables.callers.update(tables.functions.size(), OpSet({&position, 1}), before, after);
    m_tables = std::make_shared<const Tables>(std::move(tables));
}

std::vector<const Function*> Library::functionsNaming(const std::string& name) const
{
    const auto ifNamed = [&](int position) {
        return std::vector<std::string>(functions()[position]->body.opsNaming(name).empty() ? 0 : 1, name);
    };
    std::vector<const Function*> callers;
    for (const int position : m_tables->callers.find({&name, 1}, ifNamed))
        if (!isShadowed(*functions()[position]))
            callers.push_back(functions()[position].get());
    return callers;
}

void Library::removeIf(const std::function<bool(const Function&)>& isRemoved)
{
    std::vector<FunctionPtr> kept;
    for (const FunctionPtr& function : functions())
        if (!isRemoved(*function))
            kept.push_back(function);
    if (kept.size() < functions().size())
        *this = Library(std::move(kept));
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

std::vector<std::string> functionsNamedBy(const Op& op)
{
    std::vector<std::string> names = functionsInAttrs(op);
    if (op.kind == OpKind::Node && !op.info.isBuiltin)
        names.push_back(op.type);
    return names;
}
} // namespace graft
