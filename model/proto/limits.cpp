#include "model/proto/limits.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/proto/wire.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace graft {
namespace {
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr int bytesPerNumber = 8;
constexpr int bytesPerString = 48;

/// About what one occurrence of a field takes in memory, its content aside.
struct Price {
    int bytes = bytesPerString;
    bool isOp = false;
    /// Its numbers may come packed, in as little as a byte each.
    bool holdsVarints = false;
    /// For a message, the prices of its fields by number.
    const std::vector<Price>* fields = nullptr;
};

/// The prices of all fields at any depth of a schema.
class PriceList {
public:
    explicit PriceList(const Descriptor& schema) : m_top(&pricesOf(schema)) {}

    const std::vector<Price>& top() const { return *m_top; }

    /// Of the dearest message field with that name.
    Price ofMessage(std::string_view field) const
    {
        const auto found = m_messagesByName.find(field);
        return found == m_messagesByName.end() ? Price() : found->second;
    }

private:
    const std::vector<Price>& pricesOf(const Descriptor& schema)
    {
        const auto [entry, isNew] = m_byMessage.try_emplace(&schema);
        std::vector<Price>& prices = entry->second;
        for (int at = 0; isNew && at < schema.field_count(); ++at) {
            const FieldDescriptor& field = *schema.field(at);
            prices.resize(std::max<std::size_t>(prices.size(), field.number() + 1));
            prices[field.number()] = field.message_type() ? priceOfMessage(field) : priceOfScalar(field);
        }
        return prices;
    }

    Price priceOfMessage(const FieldDescriptor& field)
    {
        const Descriptor& type = *field.message_type();
        Price price{.isOp = &type == tf::NodeDef::descriptor() || &type == tf::FunctionDef::descriptor(),
                    .fields = &pricesOf(type)};
        for (int at = 0; at < type.field_count(); ++at)
            if (!type.field(at)->containing_oneof())
                price.bytes += type.field(at)->is_repeated() ? 24 : 8;
        if (const auto [entry, isNew] = m_messagesByName.try_emplace(field.name(), price);
            entry->second.bytes < price.bytes)
            entry->second = price;
        return price;
    }

    static Price priceOfScalar(const FieldDescriptor& field)
    {
        switch (field.cpp_type()) {
        case FieldDescriptor::CPPTYPE_STRING: return {};
        case FieldDescriptor::CPPTYPE_FLOAT:
        case FieldDescriptor::CPPTYPE_DOUBLE:
        case FieldDescriptor::CPPTYPE_BOOL: return {.bytes = field.is_repeated() ? bytesPerNumber : 0};
        default: return {.bytes = field.is_repeated() ? bytesPerNumber : 0, .holdsVarints = field.is_repeated()};
        }
    }

    std::map<const Descriptor*, std::vector<Price>> m_byMessage;
    std::unordered_map<std::string_view, Price> m_messagesByName;
    const std::vector<Price>* m_top;
};

class Bill {
public:
    void add(std::int64_t bytes, bool isOp = false)
    {
        m_ops += isOp ? 1 : 0;
        m_bytes += bytes;
        requireWithinLimits();
    }

    /// Adds the fields at any depth.
    void addBinary(std::string_view bytes, const std::vector<Price>& prices, int depth)
    {
        while (const std::optional<WireField> field = takeField(bytes)) {
            const Price price = field->number < std::ssize(prices) ? prices[field->number] : Price();
            if (field->content && price.fields && depth < maxNesting)
                addBinary(*field->content, *price.fields, depth + 1);
            addField(*field, price);
        }
    }

private:
    void addField(const WireField& field, const Price& price)
    {
        // A field of the wrong wire type is kept as an unknown one.
        const bool isScalarAsGiven = !price.fields && !field.content && price.bytes < bytesPerString;
        add(isScalarAsGiven ? 2 * bytesPerNumber : std::max(price.bytes, bytesPerString), price.isOp && field.content);
        if (field.content && price.holdsVarints)
            add((bytesPerNumber - 1) *
                std::ranges::count_if(*field.content, [](unsigned char byte) { return byte < 0x80; }));
    }

    void requireWithinLimits() const
    {
        if (m_ops > maxOps || m_bytes > maxStructureBytes) [[unlikely]]
            refuse();
    }

    [[noreturn]] void refuse() const
    {
        if (m_ops > maxOps)
            throw Error(cat("it holds more than ", counted(maxOps, "op"), ", which is the most that Graft opens"));
        throw Error("it holds so many small fields that they would take over 2 GiB of memory beyond its size");
    }

    std::int64_t m_ops = 0;
    std::int64_t m_bytes = 0;
};

/// Where the string or comment that starts at `open` ends. Protobuf reads on after a string that its line cuts short.
std::size_t endOfQuoted(std::string_view text, std::size_t open)
{
    const char closing = text[open] == '#' ? '\n' : text[open];
    std::size_t at = open + 1;
    for (bool isEscaped = false; at < text.size() && text[at] != '\n' && text[at] != '\0'; ++at) {
        if (text[at] == closing && !isEscaped)
            break;
        isEscaped = text[at] == '\\' && !isEscaped;
    }
    return at;
}

bool isFieldNameLetter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || letter == '_';
}
} // namespace

void requireAffordableBinary(std::string_view bytes, const Descriptor& schema)
{
    // Every field takes two bytes at least, so less than this is within both limits.
    if (std::ssize(bytes) <= 2 * maxOps)
        return;
    const PriceList prices(schema);
    Bill().addBinary(bytes, prices.top(), 0);
}

void requireAffordableText(std::string_view text, const Descriptor& schema)
{
    const PriceList prices(schema);
    Bill bill;
    // The last name at each depth. A list such as `node: [{}, {}]` gives it only once.
    std::vector<std::string_view> names(1);
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        if (isFieldNameLetter(letter)) {
            const std::string_view rest = text.substr(at);
            names.back() = {rest.begin(), std::ranges::find_if_not(rest, isFieldNameLetter)};
            at += names.back().size() - 1;
        } else if (letter == '{' || letter == '<') {
            const Price price = prices.ofMessage(names.back());
            bill.add(price.bytes, price.isOp);
            // The parser's own limit does not count messages that are spelt out within an Any.
            if (std::ssize(names) > maxNesting)
                throw Error(cat("line ", std::ranges::count(text.substr(0, at), '\n') + 1,
                                ": messages nest too deeply (the limit is ", maxNesting, ')'));
            names.emplace_back();
        } else if ((letter == '}' || letter == '>') && names.size() > 1) {
            names.pop_back();
        } else if (letter == '"' || letter == '\'') {
            bill.add(bytesPerString);
            at = endOfQuoted(text, at);
        } else if (letter == ',') {
            bill.add(bytesPerNumber);
        } else if (letter == '#') {
            at = endOfQuoted(text, at);
        }
    }
}
} // namespace graft
