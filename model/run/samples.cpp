#include "model/run/samples.h"

#include "model/base/text.h"
#include "model/platform/files.h"
#include "model/run/feed_values.h"

#include <QDir>

namespace graft {
namespace {
Given asBatchFor(const Input& input, tf::TensorProto value)
{
    Dims dims = shapeFromProto(value.tensor_shape()).value_or(Dims());
    if (input.shape && input.shape->size() == dims.size() + 1) {
        dims.insert(dims.begin(), 1);
        *value.mutable_tensor_shape() = shapeToProto(dims);
    }
    return std::make_shared<const tf::TensorProto>(valueFittedTo(input, std::move(value)));
}
} // namespace

Words samplesIn(const std::string& folder)
{
    const QDir samples(toQt(folder));
    Words paths;
    for (const QString& name : samples.entryList(QDir::Files, QDir::Name))
        paths.push_back(samples.filePath(name).toStdString());
    if (paths.empty())
        throw FileError(
            cat("cannot read samples from ", folder, samples.exists() ? ": it holds no files" : ": it is no folder"));
    return paths;
}

std::vector<std::pair<Input, Given>> readSample(RunTask& task, const Program& program, const std::vector<Input>& open,
                                                const std::string& path)
{
    std::vector<Input> needed = open;
    std::erase_if(needed, [](const Input& input) { return input.hasDefault || isFlag(input); });
    const bool isArchive = startOfFile(path, 2) == "PK" && (needed.size() != 1 || needed[0].dtype != tf::DT_STRING ||
                                                            lowerCase(path).ends_with(".npz"));
    if (!isArchive && needed.size() != 1)
        throw Refusal(cat("the model needs ", counted(std::ssize(needed), "input"),
                          ", so a sample must be an .npz file with each by name"));
    if (!isArchive)
        return {{needed[0], asBatchFor(needed[0], valueFromFile(needed[0], path))}};
    const std::map<std::string, ValuePtr> arrays = readNpz(task, path);
    std::vector<std::pair<Input, Given>> values;
    for (const auto& [name, value] : arrays) {
        const Input input = arrays.size() == 1 && needed.size() == 1 ? needed[0] : program.findInput(name);
        std::erase_if(needed, [&](const Input& each) { return each.tensor == input.tensor; });
        values.emplace_back(input, asBatchFor(input, *value));
    }
    if (!needed.empty())
        throw Refusal(cat("it has no array for ", needed[0].name));
    return values;
}

std::string unfitSamplesNote(const Words& unfit, std::int64_t fitting)
{
    constexpr std::size_t mostNamed = 10;
    if (fitting == 0)
        throw Refusal("no sample fits the model: " + listSome(unfit, 3));
    return cat(counted(std::ssize(unfit), "sample"), unfit.size() == 1 ? " was" : " were",
               " left out: ", listSome(unfit, mostNamed), '.');
}
} // namespace graft
