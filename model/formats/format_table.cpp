#include "model/formats/format_table.h"

#include "model/base/text.h"
#include "model/formats/events_format.h"
#include "model/formats/graph_def_format.h"
#include "model/formats/meta_graph_format.h"
#include "model/formats/saved_model_format.h"
#include "model/formats/tfjs_format.h"

namespace graft {
namespace {

std::string asAlternatives(const std::vector<std::string>& items)
{
    return cat(join(std::span(items).first(items.size() - 1), ", "), " or ", items.back());
}
} // namespace

const std::vector<const Format*>& allFormats()
{
    static const std::vector<const Format*> formats{
        &graphDefFormat(), &metaGraphFormat(), &savedModelFormat(), &eventsFormat(), &tfjsFormat(),
    };
    return formats;
}

const Format* formatWithKey(std::string_view key)
{
    const auto found = std::ranges::find(allFormats(), key, &Format::key);
    return found == allFormats().end() ? nullptr : *found;
}

std::string describeFormat(FileFormat format)
{
    return cat(format.encoding == Encoding::Text ? "text " : "", format.type->name, format.gzipped ? ", gzipped" : "");
}

std::string writableFormatKeys()
{
    std::vector<std::string> keys;
    for (const Format* format : allFormats())
        if (format->isWritable())
            keys.push_back(format->key);
    return asAlternatives(keys);
}

std::string writableSuffixes()
{
    std::vector<std::string> suffixes;
    for (const Format* format : allFormats()) {
        for (const std::string& suffix : format->suffixes)
            suffixes.push_back('.' + suffix);
        if (!format->textSuffix.empty())
            suffixes.push_back('.' + format->textSuffix);
    }
    return asAlternatives(suffixes);
}
} // namespace graft
