#include "model/shapes/rules/state.h"

// Variables, optimisers, TensorArrays, lists, stacks and tables.
#include "model/ops/op_table.h"
#include "model/shapes/handles.h"

namespace graft {
namespace {
/// A handle to what has this shape, and the dtype that the attr names.
Fact handleTo(const ShapeContext& context, Shape contents, std::string_view dtypeKey)
{
    return {Dims(), {}, std::move(contents), context.op().attr(dtypeKey).type()};
}

/// An optimiser's variable, its accumulators and a dense gradient have one shape. A sparse gradient has a row of that
/// shape for each index.
void optimiserRule(ShapeContext& context)
{
    const Op& op = context.op();
    // With resources, TensorFlow's shape functions take the gradient for a handle too, and learn nothing from it.
    const bool seesGradient =
        !context.isImport() || !op.type.starts_with("Resource") || op.type == "ResourceApplyGradientDescent";
    Shape shape;
    for (int slot = 0; op.definition && slot < op.definition->input_arg_size(); ++slot) {
        const tf::OpDef::ArgDef& argument = op.definition->input_arg(slot);
        if (argument.type() == tf::DT_RESOURCE) {
            shape = sameShape(shape, uncheckedContentsOf(context, slot, "T"));
        } else if (argument.is_ref() || (seesGradient && (argument.name() == "grad" || argument.name() == "delta"))) {
            const bool isSparse = !argument.is_ref() && op.type.find("Sparse") != std::string::npos;
            if (isSparse && context.atLeast(slot, 1))
                sameDim(context.in(slot)->front(), context.length(slot + 1));
            shape = sameShape(shape, isSparse ? concatShapes(Dims{unknownDim}, subShape(context.in(slot), 1))
                                              : context.in(slot));
        }
    }
    context.set(0, std::move(shape));
}

void addVariableRules(RuleTable& table)
{
    table.add("VarHandleOp", [](ShapeContext& context) {
        context.setFact(0, handleTo(context, context.shapeAttr("shape"), "dtype"));
    });
    table.add("ReadVariableOp", [](ShapeContext& context) { context.set(0, contentsOf(context, "dtype")); });
    table.add("AssignVariableOp AssignAddVariableOp AssignSubVariableOp",
              [](ShapeContext& context) { sameShape(contentsOf(context, "dtype"), context.in(1)); });
    table.add("Assign", [](ShapeContext& context) {
        context.set(0, context.flag("validate_shape") ? sameShape(context.in(0), context.in(1)) : context.in(1));
    });
    table.add("AssignAdd AssignSub", "[X] [X] -> [X]");
    table.add("IsVariableInitialized VarIsInitializedOp CountUpTo ResourceCountUpTo", "-> []");
    table.add("DestroyTemporaryVariable", "[X] -> [X]");
    for (const tf::OpDef& definition : builtinOps().list().op())
        for (const char* family : {"Apply", "SparseApply", "ResourceApply", "ResourceSparseApply"})
            if (definition.name().starts_with(family))
                table.add(definition.name(), optimiserRule);
}

void addTensorArrayRules(RuleTable& table)
{
    table.add("TensorArrayV3", [](ShapeContext& context) {
        Shape element = context.shapeAttr("element_shape");
        // TensorFlow relies on the shape only if all elements are sure to have it.
        if (context.isImport() && !elementCount(element) && !context.flag("identical_element_shapes"))
            element.reset();
        context.setFact(0, {Dims{2}, {}, std::move(element)});
        context.set(1, Dims());
    });
    table.add("TensorArrayGradV3", [](ShapeContext& context) {
        context.setFact(0, {Dims{2}, {}, context.fact(0).contents});
        context.set(1, Dims());
    });
    table.add("TensorArrayReadV3", [](ShapeContext& context) { context.set(0, context.fact(0).contents); });
    table.add("TensorArrayGatherV2 TensorArrayGatherV3", [](ShapeContext& context) {
        const Shape& contents = context.fact(0).contents;
        const Shape element =
            context.isImport() && contents ? contents : sameShape(contents, context.shapeAttr("element_shape"));
        if (!context.isImport() || context.op().type == "TensorArrayGatherV3")
            context.set(0, concatShapes(Dims{context.length(1)}, element));
    });
    table.add("TensorArrayWriteV3", [](ShapeContext& context) {
        context.shaped(2, context.fact(0).contents);
        context.set(0, Dims());
    });
    table.add("TensorArrayScatterV3", [](ShapeContext& context) {
        if (context.atLeast(2, 1))
            sameDim(context.length(1), context.in(2)->front());
        sameShape(context.fact(0).contents, subShape(context.in(2), 1));
        context.set(0, Dims());
    });
    table.add("TensorArrayConcatV2 TensorArrayConcatV3", "-> _ [?]");
    table.add("TensorArrayGradWithShape", "-> [2] []");
    table.add("TensorArrayV2 TensorArrayGradV2 Stack StackV2", "-> [2]");
    table.add("TensorArrayWriteV2 TensorArrayScatterV2 TensorArraySplitV2 "
              "TensorArraySplitV3 TensorArraySizeV2 TensorArraySizeV3",
              "-> []");
    table.add("StackPush StackPushV2", "_ [X] -> [X]");
}

ShapeRule newListRule(int shapeSlot)
{
    return [shapeSlot](ShapeContext& context) {
        const Shape element = context.asShapeOrUnknown(shapeSlot);
        if (context.op().type == "TensorListFromTensor")
            sameShape(subShape(context.in(0), 1), element);
        context.setFact(0, handleTo(context, element, "element_dtype"));
    };
}

Shape listElementShape(const ShapeContext& context, int shapeSlot)
{
    return sameShape(contentsOf(context, "element_dtype"), context.asShapeOrUnknown(shapeSlot));
}

void passListOn(ShapeContext& context)
{
    context.setFact(0, {Dims(), {}, context.fact(0).contents, context.fact(0).contentType});
}

void addListRules(RuleTable& table)
{
    table.add("EmptyTensorList TensorListReserve", newListRule(0));
    table.add("TensorListFromTensor TensorListSplit", newListRule(1));
    table.add("TensorListScatter TensorListScatterV2", newListRule(2));
    table.add("TensorListResize TensorListScatterIntoExistingList", passListOn);
    table.add("TensorListPushBack", [](ShapeContext& context) {
        const Shape& element = contentsOf(context, "element_dtype");
        if (!context.isImport())
            context.shaped(1, element);
        context.setFact(0, handleTo(context, element, "element_dtype"));
    });
    table.add("TensorListSetItem", [](ShapeContext& context) {
        context.shaped(2, uncheckedContentsOf(context, 0, "element_dtype"));
        passListOn(context);
    });
    table.add("TensorListGetItem", [](ShapeContext& context) { context.set(0, listElementShape(context, 2)); });
    table.add("TensorListPopBack", [](ShapeContext& context) {
        passListOn(context);
        context.set(1, context.isImport() ? contentsOf(context, "element_dtype") : listElementShape(context, 1));
    });
    table.add("TensorListStack", [](ShapeContext& context) {
        context.set(0, concatShapes(Dims{context.intAttr("num_elements")}, listElementShape(context, 1)));
    });
    table.add("TensorListGather", [](ShapeContext& context) {
        context.set(0, concatShapes(context.isImport() ? context.in(1) : Dims{context.length(1)},
                                    listElementShape(context, 2)));
    });
    table.add("TensorListConcat TensorListConcatV2", "-> _ [?]");
    table.add("TensorListLength", "-> []");
}
} // namespace

void addStateRules(RuleTable& table)
{
    addVariableRules(table);
    addTensorArrayRules(table);
    addListRules(table);
    table.add("HashTable MutableHashTable MutableHashTableOfTensors MutableDenseHashTable", "-> [2]");
    // A table that maps scalars to scalars says so by a scalar as its contents.
    table.add("HashTableV2 MutableHashTableV2",
              [](ShapeContext& context) { context.setFact(0, {Dims(), {}, Dims()}); });
    table.add("LookupTableFindV2", [](ShapeContext& context) {
        if (!context.isImport())
            context.set(0, concatShapes(context.in(1), context.fact(0).contents));
    });
    table.add("InitializeTable InitializeTableV2", "_ [n] [n] ->");
    table.add("LookupTableImportV2", [](ShapeContext& context) {
        if (context.atLeast(2, 1))
            sameDim(context.length(1), context.in(2)->front());
    });
    table.add("MutableHashTableOfTensorsV2 MutableDenseHashTableV2 LookupTableSize LookupTableSizeV2 MutexV2 MutexLock",
              "-> []");
}
} // namespace graft
