#include "model/targets/target_facts.h"

#include "model/base/text.h"
#include "model/pattern/forms.h"
#include "model/pattern/guards.h"

#include <mutex>

namespace graft {
namespace {

void readOpLine(const std::string& line, TargetFacts& facts)
{
    const Words words = split(line, ' ');
    FormWords& attrs = facts.ops[words[0]].emplace_back();
    for (const std::string& word : std::span(words).subspan(1)) {
        const std::size_t equals = word.find('=');
        attrs[word.substr(0, equals)] = equals == std::string::npos ? Words() : split(word.substr(equals + 1), ',');
    }
}

void readRuleLine(std::string_view line, TargetFacts& facts)
{
    const auto takeStart = [&](std::string_view word) {
        const bool hasIt = line.starts_with(word);
        line.remove_prefix(hasIt ? word.size() : 0);
        return hasIt;
    };
    const auto addPair = [&](auto& pairs, std::string_view separator) {
        std::string second = takeEnd(line, separator);
        pairs.emplace(line, std::move(second));
    };
    if (takeStart("runs inside "))
        facts.wholes.push_back(readGuarded(line, readPattern));
    else if (takeStart("runs form "))
        readOpLine(std::string(line), facts);
    else if (takeStart("runs "))
        for (const std::string& type : split(line, ' '))
            facts.ops[type] = {FormWords()};
    else if (takeStart("ignores "))
        std::ranges::move(split(line, ' '), std::back_inserter(facts.hints));
    else if (takeStart("refuses attr "))
        addPair(facts.refusedAttrs, " ! ");
    else if (line.find('(') == std::string_view::npos)
        addPair(facts.retypes, " => ");
    else
        facts.rules.push_back(readRule(line));
}

TargetFacts readFacts(const Target& target)
{
    TargetFacts facts;
    for (const std::string& line : bundledLines(cat("targets/", target.key, ".ops")))
        readOpLine(line, facts);
    for (const std::string& file : {target.key.substr(0, target.key.find('-')), std::string("equivalents")})
        for (const std::string& line : bundledLines(cat("targets/", file, ".rules")))
            readRuleLine(line, facts);
    return facts;
}
} // namespace

const TargetFacts& factsOf(const Target& target)
{
    static std::mutex mutex;
    static std::map<std::string, TargetFacts> known;
    const std::scoped_lock lock(mutex);
    const auto found = known.find(target.key);
    return found != known.end() ? found->second : known.emplace(target.key, readFacts(target)).first->second;
}
} // namespace graft
