#include "layout/view/category.h"

#include "model/base/text.h"

#include <unordered_map>

namespace graft {
namespace {
struct CategoryEntry {
    Category category;

    /// Types, and with a final `*` the beginnings of types.
    std::string_view types;
};

constexpr std::array<CategoryEntry, 11> categoryTable{{
    {Category::Layer,
     "Conv* Depthwise* MatMul BatchMatMul* Einsum Dilation2D BlockLSTM* LSTMBlock* GRUBlock* Cudnn* QuantizedConv* "
     "QuantizedMatMul* FusedPadConv2D FusedResizeAndPadConv2D _FusedConv2D _FusedMatMul SparseMatMul"},
    {Category::Normalisation, "FusedBatchNorm* BatchNorm* LRN* L2Normalize"},
    {Category::Pooling,
     "MaxPool* AvgPool* Fractional* QuantizedMaxPool QuantizedAvgPool Mean Max Min Sum Prod ArgMax ArgMin TopK* "
     "Resize* CropAndResize NonMaxSuppression*"},
    {Category::Activation,
     "Relu* LeakyRelu* Elu* Selu* Sigmoid* Tanh* Softmax* LogSoftmax Softplus* Softsign* QuantizedRelu* "
     "SparseSoftmax*"},
    {Category::End, "Placeholder* _Arg _Retval"},
    {Category::Call, "PartitionedCall StatefulPartitionedCall RemoteCall SymbolicGradient"},
    {Category::ControlFlow,
     "Switch Merge Enter Exit NextIteration LoopCond RefSwitch RefMerge RefEnter RefExit RefNextIteration If While "
     "Case StatelessIf StatelessWhile StatelessCase NoOp Assert ControlTrigger"},
    {Category::Data,
     "Iterator* Queue* FIFOQueue* PaddingFIFOQueue* Parse* Decode* TensorArray* TensorList* Lookup* HashTable* "
     "String* Save* Restore* Assign* Apply* ResourceApply* Random* TruncatedNormal StackPush* StackPop* StackV2"},
    {Category::Arithmetic,
     "Add* BiasAdd* Sub Mul Div* RealDiv Floor* Neg Abs Exp Log Log1p Pow Sqrt Rsqrt Square* Maximum Minimum Erf "
     "Reciprocal Round Ceil Sign Mod Less* Greater* Equal NotEqual Logical* Select* Cast ClipByValue All Any "
     "Dequantize "
     "Quantize* Requantiz* FakeQuant*"},
    {Category::Shaping,
     "Reshape Shape* Size Rank Squeeze ExpandDims Transpose Concat* Pack Unpack Split* Slice StridedSlice* Gather* "
     "ResourceGather Tile Pad* MirrorPad Reverse* Fill Range SpaceTo* BatchTo* DepthToSpace Broadcast* OneHot Where"},
    {Category::Value, "Const Variable* VarHandleOp ReadVariableOp"},

}};

/// Every built-in type is classified once, so that painting a card is one look-up.
std::unordered_map<std::string_view, Category> classifyBuiltinTypes()
{
    std::unordered_map<std::string_view, Category> categories{{"_Arg", Category::End}, {"_Retval", Category::End}};
    const auto& ops = builtinOps().list().op();
    for (const CategoryEntry& entry : categoryTable) {
        for (std::string pattern : split(entry.types, ' ')) {
            const bool isPrefix = pattern.ends_with('*');
            pattern.resize(pattern.size() - (isPrefix ? 1 : 0));
            const auto nameOf = [](const tf::OpDef& op) -> std::string_view { return op.name(); };
            for (auto op = std::ranges::lower_bound(ops, pattern, {}, nameOf);
                 op != ops.end() && (isPrefix ? op->name().starts_with(pattern) : op->name() == pattern); ++op)
                categories.emplace(op->name(), entry.category);
        }
    }
    return categories;
}
} // namespace

Category categoryOf(const Op& op)
{
    static const auto categories = classifyBuiltinTypes();
    const auto found = categories.find(op.type);
    return found == categories.end() ? Category::Other : found->second;
}

bool dependsOnInputOrder(const Op& op)
{
    return !isCommutative(op) && !isMerge(op) && op.type != "AddN";
}
} // namespace graft
