#include "model/formats/load.h"
#include "model/platform/archive.h"
#include "tests/fuzz/target.h"
#include "tests/support/containers.h"

#include <algorithm>

namespace graft::fuzz {
namespace {
void openArchive(const std::string& input)
{
    succeeds([&] { return parseModel(input, "given"); });
    const ArchiveMembers members = unpackArchive(input, "given").files;
    const auto isSame = [](const auto& a, const auto& b) {
        return a.first == b.first && a.second->bytes() == b.second->bytes();
    };
    for (const auto& [path, file] : members)
        expect(staysInsideFolder(path), "no member lies outside the folder");
    if (!members.empty() && fitsAnArchive(members))
        expect(std::ranges::equal(unpackArchive(packArchive(members), "again").files, members, isSame),
               "what is packed unpacks the same");
}

/// A zip archive of one member, stored as it is and with its checksum left for the fuzzer to find.
std::string zipOf(const std::string& name, const std::string& content)
{
    std::string header("PK\x03\x04\x0a", 5);
    header.resize(30);
    for (const int at : {18, 22})
        header[at] = static_cast<char>(content.size());
    header[26] = static_cast<char>(name.size());
    return header + name + content;
}

Inputs archiveSeeds()
{
    const std::string graph = test::metaGraphBytes("w = VariableV2", "");
    test::writeCheckpoint(scratchPath("packed"), {{"w", {1, 2}}});
    ArchiveMembers members{{"a/m.meta", std::make_shared<const HeldFile>(graph)}};
    for (const std::string suffix : {".index", ".data-00000-of-00001"})
        members["a/m" + suffix] = HeldFile::open(scratchPath("packed" + suffix));
    const auto text = std::make_shared<const HeldFile>("meta_graphs { graph_def { node { name: 'a' op: 'NoOp' } } }");
    return {packArchive(members), packArchive({{"1/saved_model.pbtxt", text}, {"1/assets/a", text}}),
            zipOf("m.meta", graph), zipOf("empty", "") + zipOf("saved_model.pb", "")};
}

/// A tar header has a checksum, which would reject nearly every change to it.
std::string mutatedArchive(const std::string& input, Random& random)
{
    ArchiveMembers members;
    if (!succeeds([&] { return members = unpackArchive(input, "given").files; }) || members.empty())
        return input;
    const auto [path, file] = *std::next(members.begin(), static_cast<int>(random() % members.size()));
    if (random() % 2 == 0)
        members[mutatedBytes(path)] = file;
    else
        members[path] = std::make_shared<const HeldFile>(mutatedBytes(file->bytes()));
    std::string packed = input;
    succeeds([&] { return packed = packArchive(members); });
    return packed;
}
} // namespace

Target archivesTarget()
{
    return {"archives", openArchive, archiveSeeds, mutatedArchive};
}
} // namespace graft::fuzz
