#include "model/ops/attr_parsing.h"

#include "model/base/error.h"
#include "model/base/text.h"
#include "model/values/literal.h"
#include "model/values/tensor_text.h"

#include <QRegularExpression>

#include <algorithm>

namespace graft {
namespace {
/// TensorFlow cannot read func attrs that nest deeper.
constexpr int maxAttrNesting = 30;

bool attrTextMatches(std::string_view text, const char* expression)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(expression)).match(toQt(text)).hasMatch();
}

bool namesDType(std::string_view text)
{
    for (int number = 1; number <= tf::DataType_MAX; ++number)
        if (tf::DataType_IsValid(number) &&
            (text == dtypeName(static_cast<DType>(number)) || text == tf::DataType_Name(static_cast<DType>(number))))
            return true;
    return false;
}

/// The items between the first and the last character, split at the commas that no bracket or quote encloses.
std::vector<std::string_view> bracketedItems(std::string_view text)
{
    const std::string_view inner = trimmed(text.substr(1, text.size() - 2));
    std::vector<std::string_view> items;
    std::size_t start = 0;
    int depth = 0;
    char quote = 0;
    for (std::size_t at = 0; at < inner.size() && depth >= 0; ++at) {
        const char letter = inner[at];
        if (quote != 0) {
            at += letter == '\\' ? 1 : 0;
            quote = letter == quote ? '\0' : quote;
        } else if (letter == '"' || letter == '\'') {
            quote = letter;
        } else if (letter == '[' || letter == '{') {
            ++depth;
        } else if (letter == ']' || letter == '}') {
            --depth;
        } else if (letter == ',' && depth == 0) {
            items.push_back(trimmed(inner.substr(start, at - start)));
            start = at + 1;
        }
    }
    if (depth != 0 || quote != 0)
        throw UsageError(cat("the brackets or quotes of ", text, " do not match"));
    if (start < inner.size())
        items.push_back(trimmed(inner.substr(start)));
    return items;
}

bool isBracketed(std::string_view text)
{
    return text.starts_with('[') && text.ends_with(']');
}

std::string impliedItemType(std::string_view text)
{
    if (text == "true" || text == "false")
        return "bool";
    if (parseNumber<std::int64_t>(text))
        return "int";
    if (parseNumber<float>(text))
        return "float";
    if (text == "unknown" || isBracketed(text))
        return "shape";
    if (namesDType(text))
        return "type";
    if (text.find('[') != std::string_view::npos && namesDType(text.substr(0, text.find('['))))
        return "tensor";
    return text.ends_with('}') ? "func" : "string";
}

std::string impliedAttrType(std::string_view text)
{
    if (!isBracketed(text))
        return impliedItemType(text);
    std::string type;
    for (const std::string_view item : bracketedItems(text)) {
        if (item == "?")
            return "shape";
        if (type.empty() || type == "int")
            type = impliedItemType(item);
    }
    return cat("list(", type.empty() ? "int" : type, ')');
}

/// A plain literal, or one behind its dtype and shape: `float32[2] [1,2]`.
tf::TensorProto parseTensorAttr(std::string_view text)
{
    const std::size_t open = text.find('[');
    const std::size_t close = text.find(']');
    if (close == std::string_view::npos || open > close || !namesDType(text.substr(0, open)))
        return parseTensor(text);
    const std::string_view elements = trimmed(text.substr(close + 1));
    if (elements.empty())
        throw UsageError(cat(text, " lacks its elements (write them after the shape, or give @file.npy)"));
    const Shape shape = parseShape(text.substr(open, close - open + 1));
    tf::TensorProto tensor = parseTensor(elements, parseDType(text.substr(0, open)));
    if (shapeFromProto(tensor.tensor_shape()) != shape)
        throw UsageError(cat(elements, " does not have the shape ", shapeText(shape)));
    return tensor;
}

template <typename Number>
Number parseAttrNumber(std::string_view text, std::string_view what)
{
    if (const auto number = parseNumber<Number>(text))
        return *number;
    throw UsageError(cat(text, " is not ", what));
}

tf::AttrValue parseNestedAttr(std::string_view given, std::string_view attrType, int depth);

tf::NameAttrList parseFuncAttr(std::string_view text, int depth)
{
    tf::NameAttrList function;
    const std::size_t open = text.find('{');
    const std::string_view name = trimmed(text.substr(0, open));
    if (!attrTextMatches(name, "[!-~]*") || (open != std::string_view::npos && !text.ends_with('}')))
        throw UsageError(cat(text, " is not a function (write Name, or Name{T=float32})"));
    function.set_name(std::string(name));
    if (open == std::string_view::npos)
        return function;
    for (const std::string_view item : bracketedItems(text.substr(open))) {
        const std::string_view key = item.substr(0, item.find('='));
        if (key == item || !attrTextMatches(key, "\\w+"))
            throw UsageError(cat("expected a pair like T=float32, not ", item));
        (*function.mutable_attr())[std::string(key)] = parseNestedAttr(item.substr(key.size() + 1), {}, depth + 1);
    }
    return function;
}

tf::AttrValue parseSingleAttr(std::string_view given, std::string_view type, int depth)
{
    const std::string_view text = trimmed(given);
    tf::AttrValue value;
    if (type == "string")
        value.set_s(text.starts_with('"') ? parseLiteral(text).words.at(0).text : std::string(given));
    else if (type == "int")
        value.set_i(parseAttrNumber<std::int64_t>(text, "a whole number"));
    else if (type == "float")
        value.set_f(parseAttrNumber<float>(text, "a number that float32 can hold"));
    else if (type == "bool" && (text == "true" || text == "True" || text == "false" || text == "False"))
        value.set_b(text.size() == 4);
    else if (type == "bool")
        throw UsageError(cat(text, " is neither true nor false"));
    else if (type == "type")
        value.set_type(parseDType(text));
    else if (type == "shape")
        *value.mutable_shape() = shapeToProto(parseShape(text));
    else if (type == "tensor")
        *value.mutable_tensor() = parseTensorAttr(text);
    else if (type == "func")
        *value.mutable_func() = parseFuncAttr(text, depth);
    else
        throw UsageError(cat(type, " is not an attr type (they are string, int, float, bool, type, shape, tensor, "
                                   "func, and lists such as list(int))"));
    return value;
}

void appendAttrItem(tf::AttrValue::ListValue& list, const tf::AttrValue& item)
{
    switch (item.value_case()) {
    case tf::AttrValue::kS: list.add_s(item.s()); break;
    case tf::AttrValue::kI: list.add_i(item.i()); break;
    case tf::AttrValue::kF: list.add_f(item.f()); break;
    case tf::AttrValue::kB: list.add_b(item.b()); break;
    case tf::AttrValue::kType: list.add_type(item.type()); break;
    case tf::AttrValue::kShape: *list.add_shape() = item.shape(); break;
    case tf::AttrValue::kTensor: *list.add_tensor() = item.tensor(); break;
    default: *list.add_func() = item.func();
    }
}

tf::AttrValue parseNestedAttr(std::string_view given, std::string_view attrType, int depth)
{
    if (depth > maxAttrNesting)
        throw UsageError("its functions nest too deeply");
    const std::string_view text = trimmed(given);
    tf::AttrValue value;
    if (text.starts_with('$') && attrTextMatches(text, "\\$[A-Za-z_]\\w*")) {
        value.set_placeholder(std::string(text.substr(1)));
        return value;
    }
    const std::string type = attrType.empty() ? impliedAttrType(text) : std::string(attrType);
    if (!type.starts_with("list(") || !type.ends_with(')'))
        return parseSingleAttr(given, type, depth);
    if (!isBracketed(text))
        throw UsageError(cat(text, " is not a ", type, " (write it in brackets, with commas)"));
    tf::AttrValue::ListValue& list = *value.mutable_list();
    for (const std::string_view item : bracketedItems(text))
        appendAttrItem(list, parseSingleAttr(item, type.substr(5, type.size() - 6), depth));
    return value;
}
} // namespace

tf::AttrValue parseAttr(std::string_view text, std::string_view attrType)
{
    return parseNestedAttr(text, attrType, 0);
}

std::string attrTypeOf(const tf::AttrValue& value)
{
    switch (value.value_case()) {
    case tf::AttrValue::kS: return "string";
    case tf::AttrValue::kI: return "int";
    case tf::AttrValue::kF: return "float";
    case tf::AttrValue::kB: return "bool";
    case tf::AttrValue::kType: return "type";
    case tf::AttrValue::kShape: return "shape";
    case tf::AttrValue::kTensor: return "tensor";
    case tf::AttrValue::kFunc: return "func";
    default: break;
    }
    const tf::AttrValue::ListValue& list = value.list();
    for (const auto& [size, type] :
         {std::pair(list.s_size(), "list(string)"), std::pair(list.i_size(), "list(int)"),
          std::pair(list.f_size(), "list(float)"), std::pair(list.b_size(), "list(bool)"),
          std::pair(list.type_size(), "list(type)"), std::pair(list.shape_size(), "list(shape)"),
          std::pair(list.tensor_size(), "list(tensor)"), std::pair(list.func_size(), "list(func)")})
        if (size > 0)
            return type;
    return {};
}
} // namespace graft
