#include "model/targets/einsum.h"

#include "model/base/text.h"
#include "model/pattern/terms.h"

// Each letter is in both operands and the result (batch), in both operands only (contracted), in one operand and the
// result (free), or in one operand only (summed first). The operands are brought into the shapes [batch, free,
// contracted] and [batch, contracted, free], multiplied, and the product's axes are split and put in the result's
// order.

namespace graft {
namespace {
struct EinsumOperand {
    Term expression;
    /// One for each axis.
    std::string letters;
};

std::string lettersIn(const std::string& letters, const std::string& others, bool areIn)
{
    std::string kept = letters;
    std::erase_if(kept, [&](char letter) { return (others.find(letter) != std::string::npos) != areIn; });
    return kept;
}

Dims positionsOf(const std::string& wanted, const std::string& letters)
{
    Dims positions;
    for (const char letter : wanted)
        positions.push_back(static_cast<std::int64_t>(letters.find(letter)));
    return positions;
}

Term inOrder(const EinsumOperand& operand, const std::string& order)
{
    return order == operand.letters
               ? operand.expression
               : opTerm("Transpose", {operand.expression, listTerm(positionsOf(order, operand.letters))});
}

/// Digits stand for the axes under an ellipsis, counted from the last, so that they line up as in broadcasting.
std::string withoutEllipsis(std::string letters, int count)
{
    const std::size_t at = letters.find("...");
    return at == std::string::npos
               ? letters
               : letters.replace(at, 3, std::string_view("9876543210").substr(10 - std::clamp(count, 0, 10)));
}
} // namespace

bool isPlainEinsum(const Op& op)
{
    std::string equation = op.attr("equation").s();
    std::erase_if(equation, [](char sign) { return sign == '.' || sign == '-'; });
    std::ranges::replace(equation, '>', ',');
    const Words parts = split(equation, ',');
    const auto isPlain = [&](const std::string& letters) {
        return std::ranges::all_of(letters, [&](char letter) {
            return std::ranges::count(letters, letter) == 1 && std::ranges::count(equation, letter) > 1;
        });
    };
    return op.dataInputs().size() == 2 && std::ranges::all_of(parts, isPlain);
}

std::optional<Cure> einsumAsProduct(TargetView& view, OpId id)
{
    const std::vector<Tensor> inputs = view.graph.op(id).dataInputs();
    const std::string& equation = view.graph.op(id).attr("equation").s();
    const std::size_t arrow = equation.find("->");
    const Words terms = split(equation.substr(0, arrow), ',');
    if (arrow == std::string::npos || terms.size() != inputs.size() || inputs.empty() || inputs.size() > 2)
        return std::nullopt;
    std::vector<EinsumOperand> operands;
    std::map<char, Term> sizes;
    std::map<char, std::int64_t> known;
    int spread = 0;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const int rank = view.rankOf(inputs[index]);
        const int hidden = rank + 3 - static_cast<int>(terms[index].size());
        const std::string letters = withoutEllipsis(terms[index], hidden);
        spread = std::max(spread, letters == terms[index] ? 0 : hidden);
        if (std::ssize(letters) != rank || std::set(letters.begin(), letters.end()).size() != letters.size())
            return std::nullopt;
        for (int axis = 0; axis < rank; ++axis) {
            const std::int64_t size = (*view.shapeOf(inputs[index]))[axis];
            if (size != unknownDim && known.try_emplace(letters[axis], size).first->second != size)
                return std::nullopt;
            if (size != unknownDim)
                sizes[letters[axis]] = numberTerm(size);
            sizes.try_emplace(letters[axis], runningSizeTerm(boundTerm(index), axis));
        }
        operands.push_back({boundTerm(index), letters});
    }
    const std::string result = withoutEllipsis(equation.substr(arrow + 2), spread);
    if (!lettersIn(result, operands.front().letters + operands.back().letters, false).empty())
        return std::nullopt;
    for (std::size_t index = 0; index < operands.size(); ++index) {
        EinsumOperand& operand = operands[index];
        const std::string needed = result + (operands.size() == 2 ? operands[1 - index].letters : "");
        if (const std::string summed = lettersIn(operand.letters, needed, false); !summed.empty())
            operand = {opTerm("Sum", {operand.expression, listTerm(positionsOf(summed, operand.letters))}),
                       lettersIn(operand.letters, needed, true)};
    }
    if (operands.size() == 1)
        return Cure::rewriting(view.graph, id, inOrder(operands[0], result));

    const std::string shared = lettersIn(operands[0].letters, operands[1].letters, true);
    const std::string batch = lettersIn(shared, result, true);
    const std::string contracted = lettersIn(shared, result, false);
    const std::string left = lettersIn(operands[0].letters, shared, false);
    const std::string right = lettersIn(operands[1].letters, shared, false);
    const auto productOf = [&](const std::string& letters) {
        Term product = letters.empty() ? numberTerm(1) : sizes[letters[0]];
        for (std::size_t at = 1; at < letters.size(); ++at)
            product = withAttr(opTerm("Mul", {product, sizes[letters[at]]}), "T", typeAttr(tf::DT_INT32));
        return product;
    };
    const auto asMatrices = [&](const EinsumOperand& operand, const std::string& rows, const std::string& columns) {
        return opTerm("Reshape", {inOrder(operand, batch + rows + columns),
                                  packTerm({productOf(batch), productOf(rows), productOf(columns)})});
    };
    const Term product =
        opTerm("BatchMatMul", {asMatrices(operands[0], left, contracted), asMatrices(operands[1], contracted, right)});
    const std::string axes = batch + left + right;
    std::vector<Term> shape(axes.size());
    std::ranges::transform(axes, shape.begin(), [&](char letter) { return sizes[letter]; });
    const Term split =
        axes.empty() ? opTerm("Sum", {product, listTerm({0, 1, 2})}) : opTerm("Reshape", {product, packTerm(shape)});
    return Cure::rewriting(view.graph, id, inOrder({split, axes}, result));
}
} // namespace graft
