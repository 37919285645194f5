#include "model/formats/look_alikes.h"

#include "model/base/name_filter.h"
#include "model/base/text.h"
#include "model/platform/files.h"

#include <QRegularExpression>

#include <algorithm>
#include <array>

namespace graft {
namespace {
using namespace std::string_view_literals;

struct LookAlike {
    std::string_view sign;
    std::string_view description;
    /// What leads up to the command that converts it, if there is one.
    std::string_view converting = {};

    [[nodiscard]] Diagnostic described(std::string_view opening = {}) const
    {
        Diagnostic diagnostic{cat(opening, description)};
        if (!converting.empty())
            diagnostic.remedy = Remedy{std::string(converting), {"convert"}, Remedy::Kind::Command};
        return diagnostic;
    }
};

constexpr std::array magicNumbers{
    LookAlike{"\x89HDF"sv, "a Keras HDF5 model", "make a SavedModel of it with"},
    LookAlike{"\x93NUMPY"sv, "a NumPy array (the steps const and set-value take one as @FILE)"},
    LookAlike{"\x89PNG"sv, "a PNG image"},
    LookAlike{"\x83\xaf\x70\xd1\x0d\x88\x4a\x3f"sv,
              "a chunked saved_model.cpb, which is not supported (save the model without experimental_image_format)"},
    LookAlike{"GGUF"sv, "a GGUF model (open the TensorFlow model that it was converted from, if there is one)"},
    LookAlike{"\xfd"
              "7zXZ"sv,
              "an xz archive (unpack it first)"},
    LookAlike{"BZh"sv, "a bzip2 archive (unpack it first)"},
    LookAlike{"\x28\xb5\x2f\xfd"sv, "a Zstandard archive (unpack it first)"},
    LookAlike{"7z\xbc\xaf"sv, "a 7-Zip archive (unpack it first)"},
    LookAlike{"Rar!"sv, "a RAR archive (unpack it first)"},
    LookAlike{"version https://git-lfs"sv, "a Git LFS pointer (run git lfs pull to fetch the model)"},
};

constexpr std::array openingWords{
    LookAlike{R"(\A\s*<(!DOCTYPE|!doctype|html|\?xml))", "a web page or XML (a download may have failed)"},
    LookAlike{R"(\A\s*[{\[]\s*")", "JSON, but no TensorFlow.js graph model (of a Keras model, open a SavedModel)"},
    LookAlike{R"((?m)^\s*item\s*:?\s*\{)", "a label map (open the .pb file or the SavedModel that came with it)"},
    LookAlike{R"((?m)^op\s*:?\s*\{)", "a list of op definitions (an OpList, which a graph can be checked against)"},
    LookAlike{R"((?m)^\s*(platform|backend|max_batch_size)\s*:)",
              "a Triton model configuration (open the model.savedmodel of one of its versions)"},
    LookAlike{R"((?m)^\s*model_checkpoint_path\s*:)", "a checkpoint's state file (open its folder)"},
    LookAlike{R"((?m)^\s*(layer|layers)\s*:?\s*\{)", "a Caffe network (convert it to TensorFlow first)"},
    LookAlike{R"((?m)^\s*(model|train_config)\s*:?\s*\{)",
              "a training configuration (open the folder that it came in)"},
};

/// By how a file's name ends. The first that fits any file wins.
constexpr std::array telltaleNames{
    LookAlike{"saved_model.cpb", "a chunked saved_model.cpb, which is not supported (save the model without "
                                 "experimental_image_format)"},
    LookAlike{"model.weights.h5", "a Keras 3 model", "make a SavedModel of its .keras file with"},
    LookAlike{".keras", "a Keras 3 model", "make a SavedModel of it with"},
    LookAlike{".h5", "a Keras HDF5 model", "make a SavedModel of it with"},
    LookAlike{"data.pkl", "a PyTorch model (convert it to a SavedModel first)"},
    LookAlike{".index", "a checkpoint, which holds values but no graph (restore it in the program that wrote it, and "
                        "export a SavedModel)"},
    LookAlike{".tflite", "a TensorFlow Lite model (open the SavedModel that it was converted from)"},
    LookAlike{".onnx", "an ONNX model (convert it to a SavedModel first, for example with onnx2tf)"},
};

/// An ONNX model starts with its small IR version, then names its producer or holds its graph.
bool isOnnx(std::string_view bytes)
{
    return bytes.size() > 2 && bytes[0] == 0x08 && bytes[1] >= 3 && bytes[1] <= 20 &&
           "\x12\x1a\x22\x28\x32\x3a\x42"sv.find(bytes[2]) != std::string_view::npos;
}
} // namespace

std::optional<Diagnostic> describeLookAlike(std::string_view bytes)
{
    const std::string_view head = bytes.substr(0, 4096);
    for (const LookAlike& kind : magicNumbers)
        if (head.starts_with(kind.sign))
            return kind.described();
    if (head.size() > 8 && head.substr(4, 4) == "TFL3")
        return Diagnostic{"a TensorFlow Lite model (open the SavedModel that it was converted from)"};
    // An index starts with its header, under the empty key; the header starts with the number of shards.
    if (bytes.ends_with(tableMagic))
        return Diagnostic{head.starts_with("\0\0"sv) && head[3] == 0x08
                              ? "a checkpoint, which holds values but no graph (open the .meta file or the SavedModel)"
                              : "a V1 checkpoint, which is not supported (its graph is in the .meta file beside it)"};
    if (isOnnx(head))
        return Diagnostic{"an ONNX model (convert it to a SavedModel first, for example with onnx2tf)"};
    if (head.find("_tf_keras_") != std::string_view::npos)
        return Diagnostic{"Keras metadata (open the saved_model.pb beside it)"};
    for (const LookAlike& kind : openingWords)
        if (NameFilter({std::string(kind.sign)}).matches(head))
            return kind.described();
    return std::nullopt;
}

Diagnostic withAdviceOnFiles(const std::string& cause, const Words& names, std::string_view opening,
                             std::string_view otherwise)
{
    std::vector<std::string> graphs;
    std::ranges::copy_if(names, std::back_inserter(graphs), [](const std::string& name) {
        static const QRegularExpression openable(
            R"((?<!fingerprint|keras_metadata)\.(pb|pbtxt|graphdef|zip|tgz|tar)(\.gz)?$)");
        return toQt(name).contains(openable);
    });
    if (!graphs.empty())
        return {cat(cause, "; ", opening, graphs.size() > 1 ? " one of " : " ", listSome(graphs))};
    for (const LookAlike& kind : telltaleNames)
        if (std::ranges::any_of(names, [&](const std::string& name) { return name.ends_with(kind.sign); }))
            return kind.described(cause + "; it looks like ");
    return {cat(cause, otherwise)};
}
} // namespace graft
