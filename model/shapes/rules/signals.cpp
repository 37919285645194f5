#include "model/shapes/rules/signals.h"

// Images, sound and Fourier transforms.

#include <bit>

namespace graft {
namespace {
/// Height and width from a vector of two.
Dims imageSize(const ShapeContext& context, int slot)
{
    sameDim(context.ranked(slot, 1)[0], 2);
    return {context.dimAt(slot, 0), context.dimAt(slot, 1)};
}

ShapeRule resizeRule(int sizeSlot)
{
    return [sizeSlot](ShapeContext& context) {
        const Dims image = context.ranked(0, 4);
        const Dims size = imageSize(context, sizeSlot);
        const std::int64_t batch =
            context.op().type == "CropAndResize" ? context.shaped(1, Dims{context.length(2), 4})->front() : image[0];
        context.set(0, Dims{batch, size[0], size[1], image[3]});
        context.set(1, Dims());
        context.set(2, Dims());
    };
}

void decodeImageRule(ShapeContext& context)
{
    const std::int64_t channels = context.intAttrFrom("channels", 0);
    context.set(0, Dims{unknownDim, unknownDim, channels > 0 ? channels : unknownDim});
}

void spectrogramRule(ShapeContext& context)
{
    const Dims sound = context.ranked(0, 2);
    const std::int64_t window = context.intAttrFrom("window_size", 2);
    const std::int64_t stride = context.intAttrFrom("stride", 1);
    const std::int64_t frames = sound[0] < 0 ? unknownDim : sound[0] < window ? 0 : 1 + (sound[0] - window) / stride;
    context.set(0, Dims{sound[1], frames, static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(window)) / 2 + 1});
}

ShapeRule realFourierRule(int rank, bool isForward)
{
    return [rank, isForward](ShapeContext& context) {
        Shape shape = context.atLeast(0, rank);
        if (!shape)
            return;
        for (int at = 0; at < rank; ++at)
            shape->end()[at - rank] = context.dimAt(1, at);
        if (isForward && shape->back() > 0)
            shape->back() = shape->back() / 2 + 1;
        context.set(0, std::move(shape));
    };
}

void combinedSuppressionRule(ShapeContext& context)
{
    const Dims scores = context.ranked(1, 3);
    const Dims corners = *context.shaped(0, Dims{scores[0], scores[1], unknownDim, 4});
    if (corners[2] != 1)
        sameDim(corners[2], scores[2]);
    const std::int64_t batch = context.ranked(0, 4)[0];
    const std::int64_t perClass = multiplyDims(context.dimAt(2), scores[2]);
    context.requireValuesFrom(3, 1);
    const std::int64_t boxes = context.flag("pad_per_class") ? std::min(context.dimAt(3), perClass) : context.dimAt(3);
    context.set(0, Dims{batch, boxes, 4});
    context.set(1, Dims{batch, boxes});
    context.set(2, Dims{batch, boxes});
    context.set(3, Dims{batch});
}
} // namespace

void addSignalRules(RuleTable& table)
{
    table.add("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor QuantizedResizeBilinear ScaleAndTranslate "
              "ResizeNearestNeighborGrad ExtractGlimpse ExtractGlimpseV2",
              resizeRule(1));
    table.add("ImageProjectiveTransformV2 ImageProjectiveTransformV3", resizeRule(2));
    table.add("CropAndResize", resizeRule(3));
    table.add("ResizeBicubicGrad ResizeBilinearGrad", "_ [X] -> [X]");
    table.add("CropAndResizeGradBoxes", "_ _ [X] -> [X]");
    table.add("CropAndResizeGradImage", "-> [#3]");
    table.add(
        "AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes DrawBoundingBoxesV2 FFT FFT2D "
        "FFT3D IFFT IFFT2D IFFT3D",
        "[X] -> [X]");
    table.add("HSVToRGB RGBToHSV", "[X,3] -> [X,3]");
    table.add("DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", decodeImageRule);
    table.add("DecodeImage", [](ShapeContext& context) { context.intAttrFrom("channels", 0); });
    table.add("DecodeGif", "-> [?,?,?,3]");
    table.add("EncodeJpeg EncodeJpegVariableQuality EncodeWav", "-> []");
    table.add("EncodePng", "[B,?,?,?] -> [B]");
    table.add("ExtractJpegShape", "-> [3]");
    table.add("SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessSampleDistortedBoundingBox",
              "-> [3] [3] [1,1,4]");
    table.add("NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3", "[n,4] [n] -> [?]");
    table.add("NonMaxSuppressionWithOverlaps", "-> [?]");
    table.add("NonMaxSuppressionV4 NonMaxSuppressionV5", [](ShapeContext& context) {
        context.shaped(0, Dims{context.length(1), 4});
        for (int port = 0; port < context.outputCount(); ++port)
            context.set(port, port + 1 == context.outputCount()
                                  ? Dims()
                                  : Dims{context.flag("pad_to_max_output_size") ? context.size(2) : unknownDim});
    });
    table.add("CombinedNonMaxSuppression", combinedSuppressionRule);

    table.add("DecodeWav", [](ShapeContext& context) {
        context.set(0, Dims{context.intAttrFrom("desired_samples", unknownDim),
                            context.intAttrFrom("desired_channels", unknownDim)});
        context.set(1, Dims());
    });
    table.add("AudioSpectrogram", spectrogramRule);
    table.add("Mfcc", "[c,t,?] -> [c,t,@dct_coefficient_count]");
    table.add("RFFT", realFourierRule(1, true));
    table.add("RFFT2D", realFourierRule(2, true));
    table.add("RFFT3D", realFourierRule(3, true));
    table.add("IRFFT", realFourierRule(1, false));
    table.add("IRFFT2D", realFourierRule(2, false));
    table.add("IRFFT3D", realFourierRule(3, false));
}
} // namespace graft
