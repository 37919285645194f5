// Variables, optimisers, TensorArrays, lists, stacks and tables.
#include "model/shapes/rule_table.h"

namespace graft {
namespace {
void addVariableRules(RuleTable& table)
{
    table.add("VarHandleOp", [](Site& site) { site.setFact(0, {Dims(), {}, site.shapeAttr("shape")}); });
    table.add("ReadVariableOp", [](Site& site) { site.set(0, site.fact(0).contents); });
    table.add("AssignVariableOp AssignAddVariableOp AssignSubVariableOp",
              [](Site& site) { sameShape(site.fact(0).contents, site.in(1)); });
    table.add("Assign", [](Site& site) {
        site.set(0, site.flag("validate_shape") ? sameShape(site.in(0), site.in(1)) : site.in(1));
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
    table.add("TensorArrayV3", [](Site& site) {
        site.setFact(0, {Dims{2}, {}, site.shapeAttr("element_shape")});
        site.set(1, Dims());
    });
    table.add("TensorArrayGradV3", [](Site& site) {
        site.setFact(0, {Dims{2}, {}, site.fact(0).contents});
        site.set(1, Dims());
    });
    table.add("TensorArrayReadV3", [](Site& site) {
        site.goBeyondImport();
        site.set(0, site.fact(0).contents);
    });
    table.add("TensorArrayGatherV2 TensorArrayGatherV3", [](Site& site) {
        site.goBeyondImport();
        site.set(0,
                 concatShapes(Dims{site.length(1)}, sameShape(site.fact(0).contents, site.shapeAttr("element_shape"))));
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
    return [shapeSlot](Site& site) { site.setFact(0, {Dims(), {}, site.asShape(shapeSlot)}); };
}

Shape listElementShape(Site& site, int shapeSlot)
{
    site.goBeyondImport();
    return sameShape(site.fact(0).contents, site.asShape(shapeSlot));
}

void addListRules(RuleTable& table)
{
    table.add("EmptyTensorList TensorListReserve", newListRule(0));
    table.add("TensorListFromTensor TensorListSplit", newListRule(1));
    table.add("TensorListScatter TensorListScatterV2", newListRule(2));
    table.add("TensorListPushBack TensorListSetItem TensorListResize TensorListScatterIntoExistingList",
              [](Site& site) { site.setFact(0, {Dims(), {}, site.fact(0).contents}); });
    table.add("TensorListGetItem", [](Site& site) { site.set(0, listElementShape(site, 2)); });
    table.add("TensorListPopBack", [](Site& site) {
        site.setFact(0, {Dims(), {}, site.fact(0).contents});
        site.set(1, listElementShape(site, 1));
    });
    table.add("TensorListStack", [](Site& site) {
        site.set(0, concatShapes(Dims{site.intAttr("num_elements")}, listElementShape(site, 1)));
    });
    table.add("TensorListGather",
              [](Site& site) { site.set(0, concatShapes(Dims{site.length(1)}, listElementShape(site, 2))); });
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
    table.add("HashTableV2 MutableHashTableV2", [](Site& site) { site.setFact(0, {Dims(), {}, Dims()}); });
    table.add("LookupTableFindV2", [](Site& site) {
        site.goBeyondImport();
        site.set(0, concatShapes(site.in(1), site.fact(0).contents));
    });
    table.add("MutableHashTableOfTensorsV2 MutableDenseHashTableV2 LookupTableSize LookupTableSizeV2 MutexV2 MutexLock",
              "-> []");
}
} // namespace graft
