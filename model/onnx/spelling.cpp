#include "model/onnx/spelling.h"

#include "model/base/text.h"
#include "model/eval/evaluate.h"

#include <QByteArray>

namespace graft::onnx {
namespace {
/// The expressions are Graft's own, so it trusts their syntax.
class Speller {
public:
    Speller(Net& net, std::string_view text, const std::function<Wire(int)>& operand)
        : m_net(net)
        , m_text(text)
        , m_operand(operand)
    {
    }

    Wire wire()
    {
        if (takes('['))
            return m_net.integers(list());
        const std::string name = word();
        if (takes('@'))
            return m_named[name[0]] = wire();
        if (takes('('))
            return node(name);
        if (name.ends_with('L'))
            return m_net.constant(integerArray({std::stoll(name)}).reshaped({}));
        return letter(name[0]);
    }

private:
    bool takes(char sign)
    {
        m_text = trimmed(m_text);
        const bool isThere = m_text.starts_with(sign);
        m_text.remove_prefix(isThere ? 1 : 0);
        return isThere;
    }

    [[nodiscard]] std::string_view nextWord() const
    {
        const std::string_view rest = trimmed(m_text);
        return rest.substr(0, rest.find_first_of("()[],=@ "));
    }

    std::string word()
    {
        std::string found(nextWord());
        m_text = trimmed(m_text).substr(found.size());
        return found;
    }

    Dims list()
    {
        Dims numbers;
        while (!takes(']')) {
            numbers.push_back(std::stoll(word()));
            takes(',');
        }
        return numbers;
    }

    Wire letter(char name) { return m_named.contains(name) ? m_named.at(name) : m_operand(name - 'a'); }

    static bool isNumber(std::string_view text)
    {
        return !text.empty() && (text[0] == '-' || (text[0] >= '0' && text[0] <= '9')) && !text.ends_with('L');
    }

    static double numberOf(const std::string& text) { return QByteArray::fromStdString(text).toDouble(); }

    NodeAttr attr()
    {
        if (takes('['))
            return list();
        std::string text = word();
        if (!isNumber(text))
            return text;
        return text.find('.') == std::string::npos ? NodeAttr(std::int64_t{std::stoll(text)})
                                                   : NodeAttr(static_cast<float>(numberOf(text)));
    }

    Wire node(const std::string& type)
    {
        Wires inputs;
        NodeAttrs attrs;
        std::map<std::size_t, double> numbers;
        DType beside = tf::DT_INVALID;
        for (; !takes(')'); takes(',')) {
            if (const std::string_view next = nextWord(); trimmed(m_text).substr(next.size()).starts_with('=')) {
                const std::string key = word();
                takes('=');
                attrs.emplace(key, attr());
            } else if (isNumber(next)) {
                numbers[inputs.size()] = numberOf(word());
                inputs.emplace_back();
            } else if (inputs.push_back(wire()); type != "Where" || inputs.size() > 1) {
                beside = inputs.back().type;
            }
        }
        for (const auto& [slot, number] : numbers)
            inputs[slot] = m_net.constant(
                converted(scalarArray(tf::DT_DOUBLE, number), beside == tf::DT_INVALID ? letter('a').type : beside));
        if (type != "Cast")
            return m_net.add(type, std::move(inputs), std::move(attrs));
        const std::string& to = std::get<std::string>(attrs.at("to"));
        return m_net.cast(inputs[0], to.size() == 1 ? letter(to[0]).type : parseDType(to));
    }

    Net& m_net;
    std::string_view m_text;
    const std::function<Wire(int)>& m_operand;
    std::map<char, Wire> m_named;
};
} // namespace

Wire spell(Net& net, std::string_view text, const std::function<Wire(int)>& operand)
{
    return Speller(net, text, operand).wire();
}

Wire spell(Net& net, std::string_view text, const Wires& operands)
{
    return spell(net, text, [&](int slot) { return operands.at(slot); });
}
} // namespace graft::onnx
