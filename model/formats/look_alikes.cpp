#include "model/formats/look_alikes.h"

#include "model/base/name_filter.h"
#include "model/platform/files.h"

#include <array>

namespace graft {
namespace {
using namespace std::string_view_literals;

struct LookAlike {
    std::string_view sign;
    std::string_view description;
};

constexpr std::array magicNumbers{
    LookAlike{"\x89HDF"sv, "a Keras HDF5 model (load it in Keras and export a SavedModel)"},
    LookAlike{"\x93NUMPY"sv, "a NumPy array"},
    LookAlike{"\x89PNG"sv, "a PNG image"},
    LookAlike{"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f"sv, "a chunked saved_model.cpb, which is not supported"},
    LookAlike{"GGUF"sv, "a GGUF model"},
    LookAlike{"version https://git-lfs"sv, "a Git LFS pointer (run git lfs pull to fetch the model)"},
};

constexpr std::array openingWords{
    LookAlike{R"(\A\s*<(!DOCTYPE|!doctype|html|\?xml))", "a web page or XML (a download may have failed)"},
    LookAlike{R"(\A\s*[{\[]\s*")", "JSON, such as a Keras or TensorFlow.js model"},
    LookAlike{R"((?m)^\s*item\s*:?\s*\{)", "a label map"},
    LookAlike{R"((?m)^op\s*:?\s*\{)", "a list of op definitions (an OpList)"},
    LookAlike{R"((?m)^\s*(platform|backend|max_batch_size)\s*:)", "a Triton model configuration"},
    LookAlike{R"((?m)^\s*model_checkpoint_path\s*:)", "a checkpoint's state file (open the .meta file beside it)"},
    LookAlike{R"((?m)^\s*(layer|layers)\s*:?\s*\{)", "a Caffe network"},
    LookAlike{R"((?m)^\s*(model|train_config)\s*:?\s*\{)", "a training configuration"},
};

/// An ONNX model starts with its small IR version, then names its producer or holds its graph.
bool isOnnx(std::string_view bytes)
{
    return bytes.size() > 2 && bytes[0] == 0x08 && bytes[1] >= 3 && bytes[1] <= 20 &&
           "\x12\x1a\x22\x28\x32\x3a\x42"sv.find(bytes[2]) != std::string_view::npos;
}
} // namespace

std::optional<std::string> describeLookAlike(std::string_view bytes)
{
    const std::string_view head = bytes.substr(0, 4096);
    for (const auto& [sign, description] : magicNumbers)
        if (head.starts_with(sign))
            return std::string(description);
    if (head.size() > 8 && head.substr(4, 4) == "TFL3")
        return "a TensorFlow Lite model";
    // An index starts with its header, under the empty key; the header starts with the number of shards.
    if (bytes.ends_with(tableMagic))
        return head.starts_with("\0\0"sv) && head[3] == 0x08
                   ? "a checkpoint, which holds values but no graph (open the .meta file or the SavedModel)"
                   : "a V1 checkpoint, which is not supported (its graph is in the .meta file beside it)";
    if (isOnnx(head))
        return "an ONNX model";
    if (head.find("_tf_keras_") != std::string_view::npos)
        return "Keras metadata (open the saved_model.pb beside it)";
    for (const auto& [sign, description] : openingWords)
        if (NameFilter({std::string(sign)}).matches(head))
            return std::string(description);
    return std::nullopt;
}
} // namespace graft
