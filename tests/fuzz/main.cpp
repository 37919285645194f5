#include "model/base/text.h"
#include "tests/fuzz/target.h"

#include <QTemporaryDir>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <span>

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

namespace graft::fuzz {
namespace {
Target chosenTarget;

/// libFuzzer passes over arguments with two dashes.
std::optional<std::string> optionValue(std::span<char*> arguments, std::string_view option)
{
    for (const std::string_view argument : arguments)
        if (argument.starts_with(option))
            return std::string(argument.substr(option.size()));
    return std::nullopt;
}

void chooseTarget(std::span<char*> arguments)
{
    const std::array targets{modelsTarget(),   stepsTarget(),       tensorsTarget(),  npyTarget(),
                             eventsTarget(),   checkpointsTarget(), archivesTarget(), kernelsTarget(),
                             patternsTarget(), tfjsTarget(),        onnxTarget(),     adaptingTarget()};
    const auto nameOf = [](const Target& target) { return target.name; };
    if (optionValue(arguments, "--list")) {
        std::cout << join(targets, "\n", nameOf) << '\n';
        std::exit(0);
    }
    const auto named = std::ranges::find(targets, optionValue(arguments, "--target=").value_or(""), nameOf);
    if (named == targets.end()) {
        std::cerr << "--target= takes one of " << join(targets, ", ", nameOf) << '\n';
        std::exit(2);
    }
    chosenTarget = *named;
    if (const auto folder = optionValue(arguments, "--seed-into="))
        for (int number = 0; const std::string& seed : chosenTarget.seeds())
            writeQuickly(cat(*folder, "/seed-", number++), seed);
}
} // namespace

std::string mutatedBytes(std::string bytes)
{
    const std::size_t size = bytes.size();
    bytes.resize(size + 16);
    bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
    return bytes;
}

std::string scratchPath(const std::string& name)
{
    static const QTemporaryDir folder;
    return folder.filePath(toQt(name)).toStdString();
}

void writeQuickly(const std::string& path, std::string_view bytes)
{
    // Some file systems flush a file that is overwritten.
    std::remove(path.c_str());
    std::ofstream(path, std::ios::binary) << bytes;
}

Inputs partsOf(const std::string& input)
{
    Inputs parts;
    for (std::size_t start = 0; start <= input.size(); start += parts.back().size() + partSeparator.size())
        parts.push_back(input.substr(start, input.find(partSeparator, start) - start));
    return parts;
}

extern "C" {
int LLVMFuzzerInitialize(const int* count, char*** arguments)
{
    chooseTarget({*arguments, static_cast<std::size_t>(*count)});
    return 0;
}

int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    succeeds([&] { chosenTarget.run({data, size}); });
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room, unsigned seed)
{
    Random random(seed);
    const std::string input(data, size);
    const std::string changed = chosenTarget.mutate && random() % 4 > 0 ? chosenTarget.mutate(input, random) : input;
    return changed == input || changed.size() > room ? LLVMFuzzerMutate(data, size, room) : changed.copy(data, room);
}
}
} // namespace graft::fuzz
