#include "model/base/text.h"
#include "model/ops/attr_parsing.h"
#include "model/platform/files.h"
#include "model/values/npy.h"
#include "model/values/npy_writer.h"
#include "model/values/statistics.h"
#include "model/values/tensor_text.h"
#include "tests/fuzz/mutation.h"

namespace graft::fuzz {
namespace {
void examineTensor(const tf::TensorProto& tensor)
{
    succeeds([&] { return tensorSummary(tensor); });
    if (const auto literal = tensorLiteral(tensor, 64))
        succeeds([&] { return parseTensor(*literal, tensor.dtype()); });
    const Elements elements(tensor);
    succeeds([&] { return std::pair(statisticsOf(elements), rangeOf(elements)); });
    if (elements.size() > 0)
        succeeds([&] { return std::pair(elements.text(elements.size() - 1), elements.number(elements.size() / 2)); });
}

/// The input is read as a binary TensorProto, and as what a user types for a value of each dtype and for an attr.
void readTensor(const std::string& input)
{
    if (tf::TensorProto tensor; parseBinary(input, tensor)) {
        examineTensor(tensor);
        // Writing waits for the disk, so only some are written.
        if (const Elements elements(tensor); elements.size() < 1000 && std::hash<std::string>()(input) % 64 == 0)
            writeNpy(scratchPath("written.npy"), elements);
    } else if (!input.empty()) {
        constexpr std::array attrTypes{"", "int", "float", "bool", "type", "shape", "string", "func", "tensor"};
        const auto choice = static_cast<unsigned char>(input.back());
        const std::string_view text(input.data(), input.size() - 1);
        const std::string_view type = attrTypes[choice % attrTypes.size()];
        succeeds([&] { return attrText(parseAttr(text, choice < 128 ? cat(type) : cat("list(", type, ')'))); });
        examineTensor(parseTensor(text, choice % 32 ? std::optional(static_cast<DType>(choice % 32)) : std::nullopt));
    }
}

std::vector<tf::TensorProto> sampleTensors()
{
    std::vector<tf::TensorProto> tensors;
    for (int type = 1; type < 32; ++type)
        for (const char* text : {"1", "[[1,0],[0,1]]"})
            succeeds([&] { tensors.push_back(parseTensor(text, static_cast<DType>(type))); });
    return tensors;
}

Inputs tensorSeeds()
{
    Inputs seeds;
    for (const tf::TensorProto& tensor : sampleTensors())
        seeds.push_back(printBinary(tensor));
    for (const char* text : {"[[1,-2],[3e4,nan]]", "[true]", R"(["a\x00\"",b])", "1+2j", "f{T=int32,g=h{}}", "[?,3]"})
        for (int choice = 0; choice < 256; choice += 5)
            seeds.push_back(cat(text, static_cast<char>(choice)));
    return seeds;
}

void readNpy(const std::string& input)
{
    const tf::TensorProto tensor = parseNpy(input);
    examineTensor(tensor);
}

std::string npyOf(const std::string& header, const std::string& data)
{
    return cat("\x93NUMPY\1", '\0', static_cast<char>(header.size()), '\0', header, data);
}

/// The header is read by regular expressions, inside which libFuzzer finds no way by itself.
std::string randomNpy(const std::string& /*input*/, Random& random)
{
    constexpr std::array sizes{"0", "1", "2", "3", "4", "8", "16", "99999999", "4294967296", "9223372036854775807"};
    Inputs dims(random() % 4);
    std::ranges::generate(dims, [&] { return pick(sizes, random); });
    const std::string header =
        cat("{'descr': '", pick(std::string_view("<>|="), random), pick(std::string_view("biufcSUO"), random),
            pick(sizes, random), "', 'fortran_order': ", random() % 2 ? "True" : "False", ", 'shape': (",
            join(dims, ", "), "), }\n");
    std::string data(random() % 4 * (1 << random() % 7), '\0');
    std::ranges::generate(data, [&] { return static_cast<char>(random() % 2 * random()); });
    return npyOf(header, data);
}

Inputs npySeeds()
{
    Inputs seeds;
    for (const tf::TensorProto& tensor : sampleTensors()) {
        writeNpy(scratchPath("seed.npy"), Elements(tensor));
        seeds.push_back(readFile(scratchPath("seed.npy")));
    }
    return seeds;
}
} // namespace

Target tensorsTarget()
{
    return {"tensors", readTensor, tensorSeeds, mutatedAs<tf::TensorProto>};
}

Target npyTarget()
{
    return {"npy", readNpy, npySeeds, randomNpy};
}
} // namespace graft::fuzz
