#include "model/state/saver.h"

#include "model/graph/graph_builder.h"
#include "model/graph/names.h"
#include "model/proto/messages.h"
#include "model/state/meta_references.h"
#include "model/state/table_saveables.h"
#include "model/walk/walk.h"

namespace graft {
namespace {
/// The tensors that a RestoreV2 or a SaveV2 handles.
struct SaverList {
    std::vector<std::string> keys;
    std::vector<std::string> slices;
    tf::AttrValue dtypes;

    void add(const StoredName& name, DType type)
    {
        keys.push_back(name.key);
        slices.push_back(name.slice);
        dtypes.mutable_list()->add_type(baseType(type));
    }

    Op makeSaverOp(GraphBuilder& builder, const std::string& name, const char* type, Tensor filename) const
    {
        Op op = makeOp(name, type,
                       {filename,
                        {builder.add(makeStringConst(name + "/keys", keys, {std::ssize(keys)})), 0},
                        {builder.add(makeStringConst(name + "/slices", slices, {std::ssize(slices)})), 0}});
        op.attrs.set("dtypes", dtypes);
        return op;
    }
};

DType storedType(const Resource& resource, std::size_t part)
{
    return resource.maker
        ->attr(resource.kind == ResourceKind::Variable ? "dtype"
               : part == 0                             ? "key_dtype"
                                                       : "value_dtype")
        .type();
}

/// `restored` is the first of the tensors that hold the resource's content.
Op makeRestoringOp(const std::string& scope, const Resource& resource, Tensor restored)
{
    if (resource.kind != ResourceKind::Variable)
        return makeTableImport(scope + "import", *resource.maker,
                               {resource.handle, restored, {restored.op, restored.port + 1}});
    const bool isHandle = isResourceVariable(*resource.maker);
    Op op = makeOp(scope + "assign", isHandle ? "AssignVariableOp" : "Assign", {resource.handle, restored});
    op.attrs.set(isHandle ? "dtype" : "T", typeAttr(baseType(storedType(resource, 0))));
    return op;
}

/// The first of the tensors that give the resource's content.
Tensor addContentReader(GraphBuilder& builder, const std::string& scope, const Resource& resource)
{
    if (resource.kind != ResourceKind::Variable)
        return {builder.add(makeTableExport(scope + "export", *resource.maker, resource.handle)), 0};
    return isResourceVariable(*resource.maker)
               ? Tensor{builder.add(makeVariableRead(scope + "read", resource.handle, storedType(resource, 0))), 0}
               : resource.handle;
}

/// By the variable's op, in the collection's order.
using VariableEntries = std::vector<std::pair<OpId, tf::VariableDef>>;

VariableEntries variableEntries(const Model& model, const std::string& collection)
{
    VariableEntries entries;
    if (model.meta->collection_def().contains(collection))
        for (const std::string& bytes : model.meta->collection_def().at(collection).bytes_list().value())
            if (tf::VariableDef entry; parseBinary(bytes, entry))
                entries.emplace_back(model.top.find(splitPort(entry.variable_name()).first), entry);
    return entries;
}

/// The collection as opened, but for the variables that are gone.
VariableEntries remainingEntries(const Model& model, const std::string& collection)
{
    VariableEntries entries = variableEntries(model.origin.opened->model(), collection);
    std::erase_if(entries, [&](const auto& entry) {
        return !model.top.contains(entry.first) || !isVariable(model.top.op(entry.first));
    });
    return entries;
}

/// Nothing for a variable that the saver does not assign.
std::optional<tf::VariableDef> rebuiltEntry(const Graph& top, GraphBuilder& builder, const OpSet& restoring,
                                            OpId variable, tf::VariableDef entry)
{
    const auto uses = top.uses(variable);
    const auto assign = std::ranges::find_if(
        uses, [&](const Use& use) { return restoring.contains(use.op) && top.op(use.op).has(Trait::AssignsVariable); });
    if (assign == uses.end())
        return std::nullopt;
    const Op& op = top.op(variable);
    const DType type = op.attr("dtype").type();
    const auto read = std::ranges::find_if(uses, [&](const Use& use) {
        return top.op(use.op).type == (entry.is_resource() ? "ReadVariableOp" : "Identity") &&
               top.op(use.op).inputs.size() == 1;
    });
    const OpId snapshot = read != uses.end() ? read->op
                                             : builder.add((entry.is_resource() ? makeVariableRead : makeIdentity)(
                                                   op.name + "/read", {variable, 0}, type));
    entry.set_variable_name(op.name + ":0");
    entry.set_snapshot_name(builder.op(snapshot).name + ":0");
    entry.set_initializer_name(top.op(assign->op).name);
    entry.clear_initial_value_name();
    return entry;
}
} // namespace

void addSaver(Model& model, const ModelState& state)
{
    std::vector<ResourceId> stored;
    SaverList restored;
    for (ResourceId id = 0; id < std::ssize(state.resources()); ++id) {
        const StoredNames& names = state.binding(id).names;
        if (names.empty() || state.resources()[id].handle.op == noOp)
            continue;
        stored.push_back(id);
        for (std::size_t part = 0; part < names.size(); ++part)
            restored.add(names[part], storedType(state.resources()[id], part));
    }
    if (stored.empty())
        return;

    GraphBuilder builder(model.top);
    const std::string scope = freeScope(model.top, "save") + '/';
    const Tensor filename{builder.add(makeStringConst(scope + "filename", {"model"})), 0};
    Tensor next{builder.add(restored.makeSaverOp(builder, scope + "RestoreV2", "RestoreV2", filename)), 0};
    Op restoreAll = makeOp(scope + "restore_all", "NoOp");
    SaverList saved;
    std::set<StoredName> savedNames;
    std::vector<Tensor> contents;
    for (const ResourceId id : stored) {
        const Resource& resource = state.resources()[id];
        const StoredNames& names = state.binding(id).names;
        restoreAll.inputs.push_back({builder.add(makeRestoringOp(scope, resource, next)), controlPort});
        next.port += static_cast<int>(names.size());
        // Two variables may be restored from one key, but it can be saved only once.
        if (!savedNames.insert(names[0]).second)
            continue;
        const Tensor content = addContentReader(builder, scope, resource);
        for (int part = 0; part < std::ssize(names); ++part) {
            saved.add(names[part], storedType(resource, part));
            contents.push_back({content.op, content.port + part});
        }
    }
    builder.add(std::move(restoreAll));
    Op save = saved.makeSaverOp(builder, scope + "SaveV2", "SaveV2", filename);
    save.inputs.insert(save.inputs.end(), contents.begin(), contents.end());
    Op done = makeIdentity(scope + "saved", filename, tf::DT_STRING);
    done.addControlInput(builder.add(std::move(save)));
    builder.add(std::move(done));

    const auto meta = std::make_shared<tf::MetaGraphDef>(model.meta ? *model.meta : tf::MetaGraphDef());
    tf::SaverDef& saver = *meta->mutable_saver_def();
    saver.set_filename_tensor_name(scope + "filename:0");
    saver.set_save_tensor_name(scope + "saved:0");
    saver.set_restore_op_name(scope + "restore_all");
    saver.set_version(tf::SaverDef::V2);
    model.top = builder.finish();
    model.meta = meta;
}

bool lacksVariableEntries(const Model& model)
{
    return model.origin.opened && std::ranges::any_of(variableCollections, [&](const char* collection) {
               return variableEntries(model, collection).size() < remainingEntries(model, collection).size();
           });
}

void rebuildVariableEntries(Model& model)
{
    const OpId restore = restoreOpOf(model);
    if (restore == noOp)
        return;
    const OpSet restoring = walkBackward(model.top, {&restore, 1}, {.control = true});
    const auto meta = std::make_shared<tf::MetaGraphDef>(*model.meta);
    GraphBuilder builder(model.top);
    std::map<OpId, std::optional<tf::VariableDef>> rebuilt;
    for (const char* collection : variableCollections) {
        const VariableEntries kept = variableEntries(model, collection);
        const std::map<OpId, tf::VariableDef> present(kept.begin(), kept.end());
        tf::CollectionDef whole;
        for (const auto& [variable, old] : remainingEntries(model, collection)) {
            if (!present.contains(variable) && !rebuilt.contains(variable))
                rebuilt[variable] = rebuiltEntry(model.top, builder, restoring, variable, old);
            if (const auto entry = present.contains(variable) ? present.at(variable) : rebuilt[variable])
                whole.mutable_bytes_list()->add_value(printBinary(*entry));
        }
        if (whole.bytes_list().value_size() > std::ssize(kept))
            (*meta->mutable_collection_def())[collection] = std::move(whole);
    }
    model.top = builder.finish();
    model.meta = meta;
}
} // namespace graft
