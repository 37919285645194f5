#include "model/state/table_saveables.h"

#include "model/graph/ports.h"

namespace graft {
namespace {
std::array<DType, 2> tableTypes(const Op& maker)
{
    return {maker.attr("key_dtype").type(), maker.attr("value_dtype").type()};
}

Op makeTableOp(std::string name, const std::string& type, const Op& maker, std::vector<Tensor> inputs,
               std::array<const char*, 2> typeAttrs)
{
    Op op = makeOp(std::move(name), isRef(outputType(maker, 0)) ? type : type + "V2", std::move(inputs));
    op.attrs.set(typeAttrs[0], typeAttr(tableTypes(maker)[0]));
    op.attrs.set(typeAttrs[1], typeAttr(tableTypes(maker)[1]));
    return op;
}

int addTableFunction(Outliner& outliner, ObjectGraph& objects, int table, Function function,
                     const std::vector<TensorSpec>& arguments, Structure result)
{
    tf::SavedObject object;
    tf::SavedBareConcreteFunction& bare = *object.mutable_bare_concrete_function();
    bare.set_concrete_function_name(function.name());
    bare.set_allowed_positional_arguments(std::ssize(arguments));
    for (const TensorSpec& argument : arguments)
        bare.add_argument_keywords(argument.name);
    *bare.mutable_function_spec() = functionSpecOf({bare.argument_keywords().begin(), bare.argument_keywords().end()});
    tf::SavedConcreteFunction& described = outliner.addFunction(std::move(function), {table});
    *described.mutable_canonicalized_input_signature() = callArguments(arguments);
    *described.mutable_output_signature() = std::move(result);
    return objects.add(std::move(object));
}

/// From the table's checkpoint key, gives the name and the content of its keys and of its values.
int addTableSaver(Outliner& outliner, ObjectGraph& objects, int table, const Op& maker)
{
    const TensorSpec key{"checkpoint_key", tf::DT_STRING, Dims()};
    FunctionBuilder function(outliner.freeFunctionName("save_table"));
    const Tensor stem = function.addArgument(key.name, key.dtype, key.shape);
    const OpId content =
        function.add(makeTableExport("export", maker, function.addArgument("table", tf::DT_RESOURCE, Dims())));
    std::vector<Structure> parts;
    for (const int port : {0, 1}) {
        Op name = makeOp("name", "Add",
                         {stem, {function.add(makeStringConst("ending", {port == 0 ? "-keys" : "-values"})), 0}});
        name.attrs.set("T", typeAttr(tf::DT_STRING));
        function.addResult({function.add(std::move(name)), 0}, tf::DT_STRING);
        function.addResult({function.add(makeStringConst("slice", {""})), 0}, tf::DT_STRING);
        function.addResult({content, port}, tableTypes(maker)[port]);
        const Structure text = structureOf({"", tf::DT_STRING, Dims()});
        parts.push_back(
            dictOf({{"name", text}, {"slice_spec", text}, {"tensor", structureOf({"", tableTypes(maker)[port]})}}));
    }
    return addTableFunction(outliner, objects, table, function.finish(), {key}, listOf(parts));
}

int addTableRestorer(Outliner& outliner, ObjectGraph& objects, int table, const Op& maker)
{
    const std::vector<TensorSpec> content{{"restored_tensors_0", tableTypes(maker)[0]},
                                          {"restored_tensors_1", tableTypes(maker)[1]}};
    FunctionBuilder function(outliner.freeFunctionName("restore_table"));
    const Tensor keys = function.addArgument(content[0].name, content[0].dtype, {});
    const Tensor values = function.addArgument(content[1].name, content[1].dtype, {});
    const OpId import = function.add(
        makeTableImport("import", maker, {function.addArgument("table", tf::DT_RESOURCE, Dims()), keys, values}));
    function.addEffect(import);
    Op done = makeStringConst("done", {""});
    done.addControlInput(import);
    function.addResult({function.add(std::move(done)), 0}, tf::DT_STRING);
    return addTableFunction(outliner, objects, table, function.finish(), content,
                            structureOf({"", tf::DT_STRING, Dims()}));
}
} // namespace

void addTableSaveable(Outliner& outliner, ObjectGraph& objects, int table, const Op& maker)
{
    tf::SaveableObject saveable;
    saveable.set_save_function(addTableSaver(outliner, objects, table, maker));
    saveable.set_restore_function(addTableRestorer(outliner, objects, table, maker));
    (*objects[table].mutable_saveable_objects())["table"] = saveable;
}

Op makeTableExport(std::string name, const Op& maker, Tensor handle)
{
    return makeTableOp(std::move(name), "LookupTableExport", maker, {handle}, {"Tkeys", "Tvalues"});
}

Op makeTableImport(std::string name, const Op& maker, std::vector<Tensor> handleKeysAndValues)
{
    return makeTableOp(std::move(name), "LookupTableImport", maker, std::move(handleKeysAndValues), {"Tin", "Tout"});
}
} // namespace graft
