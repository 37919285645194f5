#include "model/edit/expression_builder.h"

#include "model/base/text.h"
#include "model/eval/evaluate.h"
#include "model/graph/implied_attrs.h"
#include "model/graph/names.h"
#include "model/graph/ports.h"
#include "model/pattern/find.h"
#include "model/values/tensor_text.h"

// Dtypes flow both ways. An op's inputs that read a tensor are built first, and settle its type attrs. Those say what
// its literals must be; what they leave open comes from the dtype that is wanted of the op, and last from the literal.

namespace graft {
namespace {
bool hasOwnType(const Term& term)
{
    return term.kind == Term::Kind::Any || term.kind == Term::Kind::Named || term.slot >= 0 || !term.attrs.empty() ||
           std::ranges::any_of(term.inputs, hasOwnType);
}

/// Whether the input has no type attr that is still open.
bool isSettled(const Op& op, int slot)
{
    const tf::OpDef::ArgDef* argument = inputPlace(op, slot).argument;
    return !argument || argument->type_attr().empty() || op.attrs.contains(argument->type_attr());
}

/// `typed` has the attrs that are settled so far. DT_INVALID leaves it to the input.
DType wantedAt(const Op& typed, int slot, DType wantedOfOp, bool mayUseDefault)
{
    const tf::OpDef::ArgDef* argument = inputPlace(typed, slot).argument;
    const tf::OpDef::ArgDef* result = outputPlace(typed, 0).argument;
    if (isSettled(typed, slot))
        return baseType(inputType(typed, slot));
    if (result && result->type_attr() == argument->type_attr() && wantedOfOp != tf::DT_INVALID)
        return wantedOfOp;
    return mayUseDefault ? typed.attr(argument->type_attr()).type() : tf::DT_INVALID;
}
} // namespace

OpDefPtr requireDefinition(const Model& model, const std::string& type)
{
    OpDefPtr definition = model.definition(type);
    if (!definition)
        throw Refusal(cat("there is no op type ", type, suggestType(type)));
    return definition;
}

Tensor addExpression(PatchBuilder& patch, const Term& expression, ExpressionPlace place)
{
    Rewriter rewriter(patch);
    return ExpressionBuilder(rewriter).add(expression, std::move(place));
}

void ExpressionBuilder::begin(const Op& beside, ExpressionPlace place)
{
    m_stem = place.scope.empty() ? beside.name + '_' : place.scope.ends_with('/') ? place.scope : place.scope + '/';
    m_device = beside.device;
    m_place = std::move(place);
    m_read.clear();
}

Op ExpressionBuilder::build(const Term& expression, ExpressionPlace place)
{
    Bindings bindings = place.bindings;
    const Op& beside = m_rewriter.op(place.beside);
    begin(beside, std::move(place));
    for (const Term* term : termsOf(expression)) {
        if (term->kind == Term::Kind::Any && term->slot < std::ssize(m_place.bindings))
            m_read.insert(bindings[term->slot]);
        bindings.resize(std::max<std::size_t>(bindings.size(), term->slot + 1));
    }
    Op last = opFor(expression, bindings, m_place.resultType);
    if (expression.port != 0 || outputCount(last) != 1) {
        const Tensor result = addOp(std::move(last), expression.port);
        last = makeIdentity({}, result, m_rewriter.dtype(result));
    }
    addWaits(last, true);
    return last;
}

Tensor ExpressionBuilder::add(const Term& expression, ExpressionPlace place)
{
    Op last = build(expression, std::move(place));
    last.name = m_stem + last.type;
    const OpId id = m_rewriter.add(std::move(last), m_place.beside);
    m_added.insert(id);
    return {id, 0};
}

void ExpressionBuilder::connect(Op& op, std::span<const Term> inputs, std::vector<Tensor> bindings)
{
    const std::vector<OpId> waits = op.controlInputs();
    begin(op, {.bindings = bindings, .formerInputs = bindings});
    op.inputs.clear();
    if (bindings.empty())
        m_place.waits.insert(waits.begin(), waits.end());
    m_read.insert(bindings.begin(), bindings.end());
    connect(op, inputs, bindings, tf::DT_INVALID);
    for (const OpId other : waits)
        op.inputs.push_back({other, controlPort});
}

Op ExpressionBuilder::opFor(const Term& term, Bindings& bindings, DType wanted)
{
    if (term.kind == Term::Kind::Any || term.kind == Term::Kind::Named) {
        const Tensor tensor = tensorFor(term, bindings, wanted);
        return makeIdentity({}, tensor, m_rewriter.dtype(tensor));
    }
    if (term.kind == Term::Kind::File)
        return makeConst({}, loaded(term.text, wanted));
    if (term.kind == Term::Kind::Literal)
        return makeConst({}, parseTensor(term.text, wanted == tf::DT_INVALID ? std::nullopt : std::optional(wanted)));
    if (term.form) {
        Bindings arguments = argumentsOf(term, bindings, wanted);
        return opFor(term.form->spellings[term.form->written].root, arguments, wanted);
    }
    Op op{.type = term.types[0], .definition = requireDefinition(m_rewriter.patch().model(), term.types[0])};
    for (const auto& [key, value] : term.attrs) {
        if (!key.starts_with('_') && !findAttrDef(*op.definition, key))
            throw Refusal(cat(op.type, " has no attr ", key));
        op.attrs.set(key, value);
    }
    // As in Python, a quotient of integers is a float.
    const DType floats = !term.isArithmetic                         ? tf::DT_INVALID
                         : elementKind(wanted) == ElementKind::Real ? wanted
                         : op.has(Trait::Division)                  ? tf::DT_FLOAT
                                                                    : tf::DT_INVALID;
    connect(op, term.inputs, bindings, floats == tf::DT_INVALID ? wanted : floats, floats);
    if (const std::optional<int> count = inputCount(op); count && *count != std::ssize(term.inputs))
        throw Refusal(cat(op.type, " takes ", counted(*count, "input"), ", not ", term.inputs.size()));
    for (const tf::OpDef::AttrDef& declared : op.definition->attr())
        if (!declared.has_default_value() && !op.attrs.contains(declared.name()))
            throw Refusal(
                cat(op.type, " needs the attr ", declared.name(), ", as in ", op.type, "(…, ", declared.name(), "=…)"));
    if (term.port >= outputCount(op).value_or(INT_MAX))
        throw Refusal(cat(op.type, " has no port ", term.port));
    return op;
}

ExpressionBuilder::Bindings ExpressionBuilder::argumentsOf(const Term& form, Bindings& bindings, DType wanted)
{
    Bindings arguments(form.form->spellings[form.form->written].names.size());
    std::ranges::transform(form.inputs, arguments.begin(),
                           [&](const Term& input) { return tensorFor(input, bindings, wanted); });
    return arguments;
}

Tensor ExpressionBuilder::tensorFor(const Term& term, Bindings& bindings, DType wanted)
{
    if (term.kind == Term::Kind::Any)
        return bindings[term.slot];
    const Tensor tensor = term.kind == Term::Kind::Named ? resolveTensor(m_rewriter.patch().graph(), term.text)
                                                         : addOp(opFor(term, bindings, wanted), term.port);
    if (term.slot >= 0)
        bindings[term.slot] = tensor;
    return tensor;
}

void ExpressionBuilder::connect(Op& op, std::span<const Term> inputs, Bindings& bindings, DType wanted, DType floats)
{
    op.inputs.resize(inputs.size());
    std::vector<DType> types(inputs.size(), tf::DT_INVALID);
    Op typed = op;
    typed.attrs = withImpliedAttrs(op, types);
    for (const bool takesTyped : {true, false}) {
        for (int slot = 0; slot < std::ssize(inputs); ++slot) {
            if (hasOwnType(inputs[slot]) != takesTyped)
                continue;
            op.inputs[slot] =
                asFloat(tensorFor(inputs[slot], bindings, wantedAt(typed, slot, wanted, !takesTyped)), floats);
            types[slot] = baseType(m_rewriter.dtype(op.inputs[slot]));
            if (!isSettled(typed, slot))
                typed.attrs = withImpliedAttrs(op, types);
        }
    }
    op.attrs = withImpliedAttrs(op, types);
}

tf::TensorProto ExpressionBuilder::loaded(const std::string& file, DType wanted) const
{
    if (!m_place.step)
        throw Refusal(cat(file, " cannot be loaded here"));
    if (file.ends_with(".txt"))
        return m_place.step->lines(file);
    // NumPy saves doubles unless it is told otherwise.
    tf::TensorProto value = m_place.step->value('@' + file, {});
    const bool converts = elementKind(wanted) == ElementKind::Real && elementKind(value.dtype()) <= ElementKind::Real;
    const std::optional<Array> numbers =
        converts && wanted != value.dtype() ? constantValue(makeConst({}, value)) : std::nullopt;
    if (!numbers)
        return value;
    Array floats(wanted, numbers->dims());
    for (std::int64_t index = 0; index < floats.size(); ++index)
        floats.set(index, numbers->at<double>(index));
    return floats.toProto();
}

Tensor ExpressionBuilder::asFloat(Tensor tensor, DType type)
{
    const DType own = baseType(m_rewriter.dtype(tensor));
    if (type == tf::DT_INVALID ||
        (elementKind(own) != ElementKind::Signed && elementKind(own) != ElementKind::Unsigned))
        return tensor;
    Op cast = makeOp({}, "Cast", {tensor});
    cast.attrs.set("SrcT", typeAttr(own));
    cast.attrs.set("DstT", typeAttr(type));
    return addOp(std::move(cast), 0);
}

Tensor ExpressionBuilder::addOp(Op op, int port)
{
    op.name = m_stem + op.type;
    addWaits(op, false);
    const OpId id = m_rewriter.add(std::move(op), m_place.beside);
    m_added.insert(id);
    return {id, port};
}

void ExpressionBuilder::addWaits(Op& op, bool isLast)
{
    op.device = m_device;
    const std::vector<Tensor>& former = m_place.formerInputs;
    const auto waitFor = [&](const auto& others) {
        for (const OpId other : others)
            op.addControlInput(other);
    };
    const auto comesAfterWaits = [&](Tensor input) {
        return m_added.contains(input.op) && !isConst(m_rewriter.op(input.op));
    };
    if (op.inputs.empty())
        waitFor(m_rewriter.waitsForLoopOf(former.empty() ? Bindings(m_read.begin(), m_read.end()) : former));
    if (std::ranges::any_of(op.dataInputs(), comesAfterWaits) || (isConst(op) && !isLast && !former.empty()))
        return;
    waitFor(m_place.waits);
    for (const Tensor input : former)
        if (!m_read.contains(input) && (m_branches.hold(input) || isConst(m_rewriter.op(input.op))))
            waitFor(m_rewriter.waitsFor(input));
}
} // namespace graft
