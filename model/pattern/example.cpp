#include "model/pattern/example.h"

#include "model/base/text.h"
#include "model/pattern/forms.h"
#include "model/pattern/matcher.h"
#include "model/values/tensor_text.h"

namespace graft {
namespace {
/// The attrs that tell this op from others of its type, as `K=V`.
std::vector<std::string> tellingAttrs(const Op& op)
{
    std::vector<std::string> pairs;
    for (const auto& [key, value] : op.attrs) {
        const tf::OpDef::AttrDef* declared = op.definition ? findAttrDef(*op.definition, key) : nullptr;
        const bool isPlain = value->has_b() || value->has_i() || value->has_f() || value->has_s() ||
                             value->list().i_size() > 0 || key == "DstT";
        if (declared && isPlain && key != "N" && !key.starts_with("seed") &&
            !sameAttr(*value, declared->default_value()))
            pairs.push_back(cat(key, '=', attrText(*value)));
    }
    return pairs;
}

class ExampleWriter {
public:
    ExampleWriter(const Model& model, const std::string& function, const OpSet& ops)
        : m_graph(model.graph(function))
        , m_subject(model, function)
        , m_ops(ops)
    {
        for (const Form* form : namedForms())
            m_forms.push_back(readPattern(form->name + "(x)"));
    }

    std::string write()
    {
        const OpId last = lastOp();
        // The first pass finds the tensors that need a name.
        term({last, 0}, 1);
        m_names.clear();
        m_nameCounts.clear();
        return term({last, 0}, 1);
    }

private:
    /// One whose result leaves the ops, if there is any. It is no weight, unless all are.
    OpId lastOp()
    {
        const auto rank = [&](OpId id) {
            const auto leaves = [&](const Use& use) { return !use.isControl() && !m_ops.contains(use.op); };
            const bool isOperation = !m_subject.isWeight({id, 0}) && m_graph.portCount(id) > 0;
            return std::pair(isOperation, std::ranges::any_of(m_graph.uses(id), leaves) || m_graph.uses(id).empty());
        };
        OpId last = noOp;
        for (const OpId id : topologicalOrder(m_graph))
            if (m_ops.contains(id) && m_subject.mayMatch(id) && (last == noOp || rank(id) >= rank(last)))
                last = id;
        if (last == noOp)
            throw Refusal("select some ops first");
        const Tensor behind = behindIdentities({last, 0});
        return m_ops.contains(behind.op) && m_subject.mayMatch(behind.op) && behind.port == 0 ? behind.op : last;
    }

    [[nodiscard]] Tensor behindIdentities(Tensor tensor) const
    {
        for (int step = 0;
             step < maxPatternDepth && m_ops.contains(tensor.op) && m_graph.op(tensor.op).has(Trait::PassesInputs) &&
             tensor.port < std::ssize(m_subject.inputs(tensor.op));
             ++step)
            tensor = m_subject.inputs(tensor.op)[tensor.port];
        return tensor;
    }

    std::string newName(Tensor tensor, char letter)
    {
        const int number = ++m_nameCounts[letter];
        return m_names[tensor] = number == 1 ? cat(letter) : cat(letter, number);
    }

    std::optional<std::string> literalOf(Tensor tensor)
    {
        constexpr int mostElements = 4;
        const Array* value = m_subject.constant(tensor);
        const bool isFew = value && value->size() <= (value->kind() == ElementKind::Real ? 1 : mostElements);
        return isFew ? tensorLiteral(value->toProto(), mostElements) : std::nullopt;
    }

    /// A form that ends with the op and lies within the example.
    std::optional<std::pair<std::string, Tensor>> formAt(OpId id)
    {
        const auto isInside = [&](OpId op) {
            return m_ops.contains(op) || m_graph.op(op).has(Trait::PassesInputs) || m_subject.isWeight({op, 0});
        };
        for (const Pattern& form : m_forms)
            if (const std::optional<Match> match = Matcher(form, m_subject).matchAt(id);
                match && std::ranges::all_of(match->ops, isInside))
                return std::pair(form.root.form->name, match->bindings[0]);
        return std::nullopt;
    }

    std::string call(Tensor tensor, int depth)
    {
        if (const auto form = tensor.port == 0 ? formAt(tensor.op) : std::nullopt)
            return cat(form->first, '(', term(form->second, depth + 1), ')');
        const Op& op = m_graph.op(tensor.op);
        std::vector<std::string> arguments;
        for (const Tensor input : m_subject.inputs(tensor.op))
            arguments.push_back(term(input, depth + 1));
        std::ranges::move(tellingAttrs(op), std::back_inserter(arguments));
        return cat(op.has(Trait::Addition) ? "Add|AddV2" : op.type, '(', join(arguments, ", "), ')',
                   tensor.port == 0 ? "" : cat(':', tensor.port));
    }

    std::string term(Tensor tensor, int depth)
    {
        if (depth > maxPatternDepth)
            throw Refusal(cat("these ops lie more than ", maxPatternDepth, " deep (select fewer)"));
        const bool isLast = depth == 1;
        tensor = isLast ? tensor : behindIdentities(tensor);
        if (const auto named = m_names.find(tensor); named != m_names.end()) {
            m_shared.insert(tensor);
            return named->second;
        }
        if (!isLast && m_subject.isWeight(tensor)) {
            const std::optional<std::string> literal = literalOf(tensor);
            return literal ? *literal : newName(tensor, 'w');
        }
        if (!m_ops.contains(tensor.op) || !m_subject.mayMatch(tensor.op) ||
            (!isLast && bringsData(m_graph.op(tensor.op))))
            return newName(tensor, 'x');
        m_names[tensor] = {};
        const std::string label = m_shared.contains(tensor) ? newName(tensor, 't') + '@' : "";
        return label + call(tensor, depth);
    }

    const Graph& m_graph;
    GraphSubject m_subject;
    const OpSet& m_ops;
    std::vector<Pattern> m_forms;
    /// The tensors that have been written. One that comes only once needs no name.
    std::map<Tensor, std::string> m_names;
    std::map<char, int> m_nameCounts;
    std::set<Tensor> m_shared;
};
} // namespace

std::string patternLike(const Model& model, const std::string& function, const OpSet& ops)
{
    return ExampleWriter(model, function, ops).write();
}
} // namespace graft
