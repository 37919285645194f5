#include "model/shapes/rules/state.h"

// Variables, optimisers, TensorArrays, lists, stacks and tables.

namespace graft {
namespace {
void addVariableRules(RuleTable& table)
{
    table.add("VarHandleOp",
              [](ShapeContext& context) { context.setFact(0, {Dims(), {}, context.shapeAttr("shape")}); });
    table.add("ReadVariableOp", [](ShapeContext& context) { context.set(0, context.fact(0).contents); });
    table.add("AssignVariableOp AssignAddVariableOp AssignSubVariableOp",
              [](ShapeContext& context) { sameShape(context.fact(0).contents, context.in(1)); });
    table.add("Assign", [](ShapeContext& context) {
        context.set(0, context.flag("validate_shape") ? sameShape(context.in(0), context.in(1)) : context.in(1));
    });
    table.add("AssignAdd AssignSub", "[X] [X] -> [X]");
    table.add("IsVariableInitialized VarIsInitializedOp CountUpTo ResourceCountUpTo", "-> []");
    table.add(
        "ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA ApplyAdagradV2 ApplyAdam ApplyAddSign "
        "ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyMomentum ApplyPowerSign ApplyProximalAdagrad ApplyRMSProp "
        "SparseApplyAdadelta SparseApplyAdagrad SparseApplyAdagradDA SparseApplyAdagradV2 "
        "SparseApplyCenteredRMSProp SparseApplyFtrl SparseApplyFtrlV2 SparseApplyMomentum "
        "SparseApplyProximalAdagrad SparseApplyRMSProp",
        "[X] [X] -> [X]");
    table.add("ApplyGradientDescent", "[X] [] [X] -> [X]");
    table.add(
        "ApplyProximalGradientDescent SparseApplyProximalGradientDescent DestroyTemporaryVariable ScatterAdd "
        "ScatterDiv ScatterMax ScatterMin ScatterMul ScatterSub ScatterUpdate ScatterNdAdd ScatterNdMax ScatterNdMin "
        "ScatterNdSub ScatterNdUpdate",
        "[X] -> [X]");
}

void addTensorArrayRules(RuleTable& table)
{
    table.add("TensorArrayV3", [](ShapeContext& context) {
        context.setFact(0, {Dims{2}, {}, context.shapeAttr("element_shape")});
        context.set(1, Dims());
    });
    table.add("TensorArrayGradV3", [](ShapeContext& context) {
        context.setFact(0, {Dims{2}, {}, context.fact(0).contents});
        context.set(1, Dims());
    });
    table.add("TensorArrayReadV3", [](ShapeContext& context) {
        context.goBeyondImport();
        context.set(0, context.fact(0).contents);
    });
    table.add("TensorArrayGatherV2 TensorArrayGatherV3", [](ShapeContext& context) {
        context.goBeyondImport();
        context.set(0, concatShapes(Dims{context.length(1)},
                                    sameShape(context.fact(0).contents, context.shapeAttr("element_shape"))));
    });
    table.add("TensorArrayConcatV2 TensorArrayConcatV3", "-> _ [?]");
    table.add("TensorArrayGradWithShape", "-> [2] []");
    table.add("TensorArrayV2 TensorArrayGradV2 Stack StackV2", "-> [2]");
    table.add("TensorArrayWriteV2 TensorArrayWriteV3 TensorArrayScatterV2 TensorArrayScatterV3 TensorArraySplitV2 "
              "TensorArraySplitV3 TensorArraySizeV2 TensorArraySizeV3",
              "-> []");
    table.add("StackPush StackPushV2", "_ [X] -> [X]");
}

ShapeRule newListRule(int shapeSlot)
{
    return [shapeSlot](ShapeContext& context) { context.setFact(0, {Dims(), {}, context.asShape(shapeSlot)}); };
}

Shape listElementShape(ShapeContext& context, int shapeSlot)
{
    context.goBeyondImport();
    return sameShape(context.fact(0).contents, context.asShape(shapeSlot));
}

void addListRules(RuleTable& table)
{
    table.add("EmptyTensorList TensorListReserve", newListRule(0));
    table.add("TensorListFromTensor TensorListSplit", newListRule(1));
    table.add("TensorListScatter TensorListScatterV2", newListRule(2));
    table.add("TensorListPushBack TensorListSetItem TensorListResize TensorListScatterIntoExistingList",
              [](ShapeContext& context) { context.setFact(0, {Dims(), {}, context.fact(0).contents}); });
    table.add("TensorListGetItem", [](ShapeContext& context) { context.set(0, listElementShape(context, 2)); });
    table.add("TensorListPopBack", [](ShapeContext& context) {
        context.setFact(0, {Dims(), {}, context.fact(0).contents});
        context.set(1, listElementShape(context, 1));
    });
    table.add("TensorListStack", [](ShapeContext& context) {
        context.set(0, concatShapes(Dims{context.intAttr("num_elements")}, listElementShape(context, 1)));
    });
    table.add("TensorListGather", [](ShapeContext& context) {
        context.set(0, concatShapes(Dims{context.length(1)}, listElementShape(context, 2)));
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
        context.goBeyondImport();
        context.set(0, concatShapes(context.in(1), context.fact(0).contents));
    });
    table.add("MutableHashTableOfTensorsV2 MutableDenseHashTableV2 LookupTableSize LookupTableSizeV2 MutexV2 MutexLock",
              "-> []");
}
} // namespace graft
