#include "app/commands/value.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/graph/names.h"
#include "model/state/variable_names.h"
#include "model/state/weights.h"
#include "model/values/npy.h"
#include "model/values/npy_writer.h"
#include "model/values/statistics.h"
#include "model/values/tensor_text.h"

#include <QJsonArray>

#include <algorithm>

namespace graft {
namespace {
constexpr int printedBins = 16;

QJsonObject statisticsJson(const Elements& elements)
{
    const Statistics statistics = statisticsOf(elements);
    QJsonArray histogram;
    for (const std::int64_t count : statistics.histogram)
        histogram.append(static_cast<qint64>(count));
    return {{"dtype", dtypeJson(elements.dtype())},
            {"shape", shapeJson(elements.dims())},
            {"count", static_cast<qint64>(statistics.count)},
            {"zeros", static_cast<qint64>(statistics.zeros)},
            {"nan", static_cast<qint64>(statistics.nans)},
            {"inf", static_cast<qint64>(statistics.infinities)},
            {"min", statistics.min},
            {"max", statistics.max},
            {"mean", statistics.mean},
            {"deviation", statistics.deviation},
            {"histogram", histogram}};
}

void printStatistics(const Elements& elements, Output out)
{
    constexpr int barWidth = 40;
    const Statistics statistics = statisticsOf(elements, printedBins);
    if (elements.kind() == ElementKind::String || elements.kind() == ElementKind::Complex)
        out << "The figures are of " << (elements.kind() == ElementKind::String ? "lengths" : "magnitudes") << ".\n";
    out << counted(statistics.count, "element") << ", " << counted(statistics.zeros, "zero") << ", "
        << withCommas(statistics.nans) << " NaN, " << withCommas(statistics.infinities) << " Inf\n";
    if (statistics.finite() > 0)
        out << "min " << statistics.min << ", max " << statistics.max << ", mean " << statistics.mean << ", deviation "
            << statistics.deviation << '\n';
    if (statistics.histogram.size() < 2 || statistics.count < printedBins)
        return;
    const std::int64_t highest = std::ranges::max(statistics.histogram);
    for (double bin = 0; const std::int64_t count : statistics.histogram)
        out << QString("%1")
                   .arg(std::lerp(statistics.min, statistics.max, bin++ / printedBins), 12, 'g', 4)
                   .toStdString()
            << ' ' << std::string((count * barWidth + highest - 1) / highest, '#') << ' ' << withCommas(count) << '\n';
}

void exportValue(const Elements& elements, const std::string& path, Output err)
{
    writeNpy(path, elements);
    if (const DType written = npyTypeFor(elements.dtype()); written != elements.dtype())
        err << "warning: .npy has no " << dtypeName(elements.dtype()) << ", so " << path << " holds "
            << dtypeName(written) << '\n';
    bool losesBytes = false;
    for (std::int64_t index = 0; elements.kind() == ElementKind::String && index < elements.storedSize(); ++index)
        losesBytes = losesBytes || elements.string(index).ends_with('\0');
    if (losesBytes)
        err << "warning: some strings end in zero bytes, which .npy cannot tell from its padding\n";
}

int listNonFinite(const Model& model, const Arguments& arguments, Console console)
{
    const NonFiniteSearch search = findNonFinite(model);
    QJsonArray array;
    for (const NonFinite& each : search.found) {
        const std::string name = opName(model.graph(each.function), each.op);
        if (arguments.has("--json"))
            array.append(QJsonObject{{"op", toQt(name)},
                                     {"function", toQt(each.function)},
                                     {"nan", static_cast<qint64>(each.nans)},
                                     {"inf", static_cast<qint64>(each.infinities)}});
        else
            console.out << name << (each.function.empty() ? "" : " in " + each.function) << ": "
                        << withCommas(each.nans) << " NaN, " << withCommas(each.infinities) << " Inf\n";
    }
    if (arguments.has("--json"))
        printJson({{"non_finite", array}, {"unread", static_cast<qint64>(search.unread.size())}}, console);
    if (!search.unread.empty())
        console.err << "warning: " << counted(std::ssize(search.unread), "value") << " could not be read; "
                    << search.unread[0] << '\n';
    return search.found.empty() ? exitDone : exitNo;
}

int runValue(const Arguments& arguments, Console console)
{
    if (arguments.has("OP") == arguments.has("--non-finite"))
        throw UsageError("give either OP or --non-finite");
    if (!arguments.has("OP") && (arguments.has("-o") || arguments.has("--function")))
        throw UsageError("--non-finite searches the whole model, and takes neither -o nor --function");
    const Model model = openFile(arguments, console);
    if (arguments.has("--non-finite"))
        return listNonFinite(model, arguments, console);
    const OpInModel holder = storedValueNamed(model, chosenFunction(model, arguments), arguments.one("OP"));
    const ValuePtr value = valueOf(model, holder.function, holder.op);
    try {
        const Elements elements(*value);
        if (arguments.has("-o"))
            exportValue(elements, arguments.one("-o"), console.err);
        if (arguments.has("--json")) {
            printJson(statisticsJson(elements), console);
        } else if (!arguments.has("-o")) {
            console.out << arguments.one("OP") << ": " << tensorSummary(*value) << '\n';
            printStatistics(elements, console.out);
        }
    } catch (const Refusal& refusal) {
        throw Refusal(refusal.within(cat("cannot read the value of ", arguments.one("OP"), ": ")));
    }
    return exitDone;
}
} // namespace

Command valueCommand()
{
    return {{"value", "The statistics of a constant or a stored variable, or its value as .npy.",
             "value model.pb conv1/weights -o weights.npy",
             withFile({{"OP", Arity::Optional, "The constant or the variable, also by the name that Keras shows."},
                       {"-o,--output", Arity::Optional, "Write the value to this .npy file.", "OUT"},
                       {"--json", Arity::Flag, "Print JSON."},
                       {"--non-finite", Arity::Flag, "Instead, list every value that holds NaN or Inf."}})},
            runValue};
}
} // namespace graft
