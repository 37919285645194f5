#include "model/steps/expressions/decode_images.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/edit/patch_builder.h"
#include "model/edit/signatures.h"
#include "model/eval/array.h"
#include "model/graph/calls.h"
#include "model/graph/function_builder.h"
#include "model/graph/names.h"
#include "model/shapes/shapes.h"
#include "model/state/name_lookup.h"
#include "model/state/serving.h"

// TensorFlow decodes one file at a time, so a function does that, and MapDefun runs it for each file of the batch.

namespace graft {
namespace {
Op integersConst(std::string name, const Dims& dims, const Dims& numbers)
{
    Array value(tf::DT_INT32, dims);
    for (std::int64_t at = 0; at < value.size(); ++at)
        value.set(at, numbers[at]);
    return makeConst(std::move(name), value.toProto());
}

/// From a file's bytes to one picture of that dtype, and of those sizes with the channels last.
Function pictureDecoder(std::string name, DType type, const Dims& sizes)
{
    FunctionBuilder function(std::move(name));
    const auto add = [&](const char* opType, std::vector<Tensor> inputs,
                         std::initializer_list<std::pair<const char*, tf::AttrValue>> attrs) {
        Op op = makeOp(opType, opType, std::move(inputs));
        for (const auto& [key, value] : attrs)
            op.attrs.set(key, value);
        return Tensor{function.add(std::move(op)), 0};
    };
    const auto flag = [](bool value) {
        tf::AttrValue attr;
        attr.set_b(value);
        return attr;
    };
    const tf::AttrValue bytes = typeAttr(tf::DT_UINT8);
    const tf::AttrValue floats = typeAttr(tf::DT_FLOAT);
    Tensor picture = add("DecodeImage", {function.addArgument("file", tf::DT_STRING, Dims())},
                         {{"channels", intAttr(sizes[2])}, {"expand_animations", flag(false)}});
    picture = add("ExpandDims", {picture, {function.add(integersConst("axis", {}, {0})), 0}}, {{"T", bytes}});
    picture = add("ResizeBilinear", {picture, {function.add(integersConst("size", {2}, sizes)), 0}},
                  {{"T", bytes}, {"half_pixel_centers", flag(true)}});
    picture = add("Reshape", {picture, {function.add(integersConst("shape", {3}, sizes)), 0}}, {{"T", floats}});
    if (type == tf::DT_UINT8)
        picture = add("Round", {picture}, {{"T", floats}});
    if (type != tf::DT_FLOAT)
        picture = add("Cast", {picture}, {{"SrcT", floats}, {"DstT", typeAttr(type)}});
    function.addResult(picture, type);
    return function.finish();
}

void decodeImages(PatchBuilder& patch, const StepInput& input)
{
    patch.enter({});
    const std::string name = input.one("INPUT");
    const std::optional<Tensor> keyed =
        hasName(patch.graph(), name) ? std::nullopt : tensorWithKey(patch.model(), name);
    const Tensor fed = keyed ? *keyed : resolveTensor(patch.graph(), name);
    const Op old = patch.graph().op(fed.op);
    const DType type = old.attr("dtype").type();
    const Dims sizes = storedShape(old, 0, patch.model().producer()).value_or(Dims());
    if (!isPlaceholder(old) || sizes.size() != 4 || (sizes[3] != 1 && sizes[3] != 3 && sizes[3] != 4) ||
        (type != tf::DT_UINT8 && elementKind(type) != ElementKind::Real))
        throw Refusal(cat(old.name, " is no input that takes a batch of pictures, with 1, 3 or 4 channels last"));
    if (sizes[1] < 1 || sizes[2] < 1 || sizes[1] > INT32_MAX || sizes[2] > INT32_MAX)
        throw Refusal("the pictures of a batch need one size, and the input has none",
                      {"give it one with", {"set-shape"}, Remedy::Kind::Step});
    const Dims picture(sizes.begin() + 1, sizes.end());
    std::string function = "decode_image";
    for (int suffix = 1; patch.model().library.find(function); ++suffix)
        function = cat("decode_image_", suffix);
    patch.setFunction(pictureDecoder(function, type, picture));

    Op decode = makeOp(patch.freeName("decode_images"), "MapDefun", {fed});
    const auto listOf = [](DType item) {
        tf::AttrValue types;
        types.mutable_list()->add_type(item);
        return types;
    };
    tf::AttrValue shapes;
    *shapes.mutable_list()->add_shape() = shapeToProto(picture);
    decode.attrs.set("Targuments", listOf(tf::DT_STRING));
    decode.attrs.set("output_types", listOf(type));
    decode.attrs.set("output_shapes", std::move(shapes));
    setCallee(decode, {.attr = "f"}, function);
    const Tensor decoded{patch.add(std::move(decode)), 0};
    patch.redirectConsumers(fed, decoded);
    Op& changed = patch.edit(fed.op);
    changed.attrs.set("dtype", typeAttr(tf::DT_STRING));
    changed.attrs.set("shape", shapeAttr(Dims{sizes[0]}));
    changed.attrs.erase("_output_shapes");
    patch.standsFor(fed, decoded);
    redirectOutputs(patch, {{fed, decoded}});
}
} // namespace

StepKind decodeImagesStep()
{
    return {{"decode-images",
             "Makes an input take a batch of JPEG, PNG, GIF or BMP files of any size, and resizes each.",
             "decode-images image",
             {{"INPUT", Arity::One, "A Placeholder, or a signature's key.", {}, Takes::Tensor}}},
            decodeImages,
            WorksIn::WholeModel};
}
} // namespace graft
