#include "model/ops/op_info.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace graft {
namespace {
bool isListedIn(std::string_view types, std::string_view type)
{
    return std::ranges::any_of(std::views::split(types, ' '), [type](const auto& word) {
        const std::string_view listed(word.begin(), word.end());
        if (listed.ends_with('*'))
            return type.starts_with(listed.substr(0, listed.size() - 1));
        return listed.starts_with('*') ? type.ends_with(listed.substr(1)) : type == listed;
    });
}

bool hasAnyOf(const OpInfo& info, std::initializer_list<Trait> traits)
{
    return std::ranges::any_of(traits, [&](Trait trait) { return info.has(trait); });
}

bool hasTraitOf(Category category, const OpInfo& info)
{
    using enum Trait;
    switch (category) {
    case Category::Layer:
        return hasAnyOf(info, {MatrixProduct, Convolution, ConvolutionInputGradient, ConvolutionFilterGradient});
    case Category::Normalisation: return info.has(FusedBatchNorm);
    case Category::End: return info.has(Feedable);
    case Category::Call: return info.has(PartitionedCall);
    case Category::ControlFlow: return hasAnyOf(info, {RoutesControl, If, Case, While});
    case Category::Data:
        return hasAnyOf(info, {DataSource, ParsesExamples, UsesPerRunResource, MakesList, StaticTable, MutableTable,
                               FillsTable, Saves, Restores, WritesVariable});
    case Category::Arithmetic: return hasAnyOf(info, {Elementwise, Select});
    case Category::Shaping: return hasAnyOf(info, {Reshapes, MeasuresInput, Concatenation, Gather, Pad});
    case Category::Value: return hasAnyOf(info, {Constant, Variable});
    default: return false;
    }
}

/// A function or a custom op may have any name, so for those only a trait counts.
Category categoryOfType(const std::string& type, const OpInfo& info)
{
    const bool isKnown = info.isBuiltin || type.starts_with('_');
    auto category = Category::Layer;
    while (category != Category::Other && !hasTraitOf(category, info) &&
           !(isKnown && isListedIn(typesIn(category), type)))
        category = static_cast<Category>(static_cast<int>(category) + 1);
    return category;
}

bool carriesState(const tf::OpDef::ArgDef& argument)
{
    return argument.is_ref() || argument.type() == tf::DT_RESOURCE;
}

Effect effectOfType(const tf::OpDef& definition, const OpInfo& info)
{
    using enum Trait;
    const auto namesFunctions = [](const tf::OpDef::AttrDef& attr) {
        return attr.type() == "func" || attr.type() == "list(func)";
    };
    const bool hasOutput = definition.output_arg_size() > 0;
    const bool onlyGivesHandle = hasOutput && definition.input_arg().empty() && carriesState(definition.output_arg(0));
    // Queues, datasets and recurrent kernels have seeds too.
    const bool isRandom = hasOutput && findAttrDef(definition, "seed2") && definition.input_arg_size() <= 3 &&
                          std::ranges::none_of(definition.input_arg(), carriesState) &&
                          definition.output_arg(0).type() != tf::DT_VARIANT;
    if (info.has(Checks))
        return Effect::Checks;
    if (hasAnyOf(info, {ReadsFiles, WritesFiles, UsesNetwork, CallsPython, RunsHiddenCode}) ||
        definition.name().starts_with("Inplace") || std::ranges::any_of(definition.attr(), namesFunctions))
        return Effect::Writes;
    if (hasAnyOf(info, {Feedable, RoutesControl, KeepsRef}) || definition.name() == "EnsureShape")
        return Effect::Stateless;
    if (!touchesState(definition))
        return Effect::Pure;
    return hasAnyOf(info, {ReadsVariable, ReadsTable, MutableTable}) || onlyGivesHandle || isRandom ? Effect::Reads
                                                                                                    : Effect::Writes;
}

OpInfo resolveType(const std::string& type)
{
    const OpDefPtr definition = builtinOps().find(type);
    OpInfo info{.isBuiltin = definition != nullptr};
    for (std::size_t trait = 0; trait < info.traits.size(); ++trait)
        info.traits[trait] = isListedIn(typesWith(static_cast<Trait>(trait)), type);
    info.category = categoryOfType(type, info);
    if (definition)
        info.effect = effectOfType(*definition, info);
    return info;
}
} // namespace

OpInfo infoOfType(const std::string& type)
{
    // A file may have any number of types of its own.
    constexpr std::size_t mostRemembered = 10'000;
    thread_local std::unordered_map<std::string, OpInfo> known;
    if (const auto found = known.find(type); found != known.end())
        return found->second;
    if (known.size() == mostRemembered)
        known.clear();
    return known[type] = resolveType(type);
}

std::string_view typesIn(Category category)
{
    switch (category) {
    case Category::Layer:
        return "Conv* Einsum Dilation2D BlockLSTM* LSTMBlock* GRUBlock* Cudnn* QuantizedConv* QuantizedMatMul* "
               "FusedPadConv2D FusedResizeAndPadConv2D";
    case Category::Normalisation: return "FusedBatchNormGrad* BatchNorm* LRN*";
    case Category::Pooling:
        return "MaxPool* AvgPool* Fractional* QuantizedMaxPool QuantizedAvgPool Mean Max Min Sum Prod ArgMax ArgMin "
               "TopK* Resize* CropAndResize NonMaxSuppression*";
    case Category::Activation:
        return "Relu* LeakyRelu* Elu* Selu* Sigmoid* Tanh* Softmax* LogSoftmax Softplus* Softsign* QuantizedRelu* "
               "SparseSoftmax*";
    case Category::End: return "_Arg _Retval";
    case Category::Call: return "RemoteCall SymbolicGradient";
    case Category::ControlFlow: return "NoOp Assert";
    case Category::Data:
        return "Iterator* Queue* FIFOQueue* PaddingFIFOQueue* Parse* Decode* TensorList* Lookup* String* Random* "
               "TruncatedNormal";
    case Category::Arithmetic:
        return "AddN BiasAdd* Log1p SqrtGrad ClipByValue All Any Dequantize Quantize* Requantiz* FakeQuant*";
    case Category::Shaping:
        return "ShapeN Transpose ConcatOffset Pack Unpack Split* Slice StridedSlice* GatherNd Tile Reverse* Fill Range "
               "SpaceTo* BatchTo* DepthToSpace Broadcast* OneHot Where";
    case Category::Value: return "VariableShape ReadVariableOp";
    case Category::Other: break;
    }
    return {};
}

bool touchesState(const tf::OpDef& definition)
{
    return definition.is_stateful() || std::ranges::any_of(definition.input_arg(), carriesState) ||
           std::ranges::any_of(definition.output_arg(), carriesState);
}
} // namespace graft
