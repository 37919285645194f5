#include "model/shapes/rules/matrices.h"

// Matrix products, linear algebra and fused recurrent cells.
#include "model/base/text.h"
#include "model/shapes/pattern_rule.h"

#include <algorithm>
#include <map>

namespace graft {
namespace {
/// The last two dimensions.
Dims matrixPart(const Shape& shape, bool transposed)
{
    Dims dims = shape ? *subShape(shape, std::ssize(*shape) - 2) : Dims(2, unknownDim);
    if (transposed)
        std::swap(dims[0], dims[1]);
    return dims;
}

Shape batchPart(const Shape& shape)
{
    return shape ? subShape(shape, 0, std::ssize(*shape) - 2) : shape;
}

void matMulRule(ShapeContext& context)
{
    const Dims a = matrixPart(context.ranked(0, 2), context.flag("transpose_a"));
    const Dims b = matrixPart(context.ranked(1, 2), context.flag("transpose_b"));
    sameDim(a[1], b[0]);
    context.set(0, Dims{a[0], b[1]});
    context.set(1, Dims());
    context.set(2, Dims());
}

void batchMatMulRule(ShapeContext& context)
{
    const Dims a = matrixPart(context.atLeast(0, 2), context.flag("adj_x"));
    const Dims b = matrixPart(context.atLeast(1, 2), context.flag("adj_y"));
    sameDim(a[1], b[0]);
    const auto combine = context.op().type == "BatchMatMul" ? sameShape : broadcastShapes;
    context.set(0, concatShapes(combine(batchPart(context.in(0)), batchPart(context.in(1))), Dims{a[0], b[1]}));
}

void einsumRule(ShapeContext& context)
{
    const std::string& written = context.op().attr("equation").s();
    const std::string equation = toQt(written).replace("...", ".").toStdString();
    const std::size_t arrow = equation.find("->");
    if (arrow == std::string::npos || arrow != equation.rfind("->"))
        ShapeContext::refuseAttr("equation", "must have exactly one ->");
    const std::vector<std::string> terms = split(equation.substr(0, arrow), ',');
    if (std::ssize(terms) != context.inputCount())
        ShapeContext::refuseAttr("equation",
                                 cat("is for ", counted(std::ssize(terms), "input"), ", not ", context.inputCount()));
    if (std::ranges::count(written, '.') != 3 * std::ranges::count(equation, '.'))
        ShapeContext::refuseAttr("equation", "has a dot outside an ellipsis");
    if (equation.size() > 4 * maxRank)
        return;
    std::map<char, Shape> sizes{{'.', Dims()}};
    for (int slot = 0; slot < context.inputCount(); ++slot) {
        const std::string& term = terms[slot];
        const std::int64_t dots = std::ranges::count(term, '.');
        if (dots > 1)
            return;
        const Shape shape = dots == 1 ? context.atLeast(slot, term.size() - 1) : context.ranked(slot, term.size());
        for (std::int64_t axis = 0; const char index : term) {
            const std::int64_t end = axis + (index == '.' && shape ? std::ssize(*shape) - std::ssize(term) + 1 : 1);
            const Shape part = subShape(shape, std::exchange(axis, end), end);
            sizes[index] = index == '.' ? broadcastShapes(sizes[index], part) : sameShape(sizes[index], part);
        }
    }
    Shape result = Dims();
    for (const char index : equation.substr(arrow + 2)) {
        if (!sizes.contains(index))
            ShapeContext::refuseAttr("equation", cat("has ", index, " in its result and in no input"));
        result = concatShapes(result, sizes[index] || index == '.' ? sizes[index] : unknownOfRank(1));
    }
    context.set(0, std::move(result));
}

void decompositionRule(ShapeContext& context)
{
    const Dims matrix = matrixPart(context.atLeast(0, 2), false);
    const std::int64_t rows = matrix[0];
    const std::int64_t columns = matrix[1];
    const std::int64_t least = std::min(rows, columns);
    const bool full = context.flag("full_matrices");
    const auto batched = [&](const Dims& dims) { return concatShapes(batchPart(context.in(0)), dims); };
    if (context.op().type == "Qr") {
        context.set(0, batched({rows, full ? rows : least}));
        context.set(1, batched({full ? rows : least, columns}));
        return;
    }
    context.set(0, batched({least}));
    if (context.flag("compute_uv")) {
        context.set(1, batched({rows, full ? rows : least}));
        context.set(2, batched({columns, full ? columns : least}));
    }
}

void solveRule(ShapeContext& context)
{
    const Dims a = matrixPart(context.atLeast(0, 2), false);
    const Dims b = matrixPart(context.atLeast(1, 2), false);
    const auto combine = context.isImport() && context.op().type == "MatrixSolve" ? sameShape : broadcastShapes;
    context.set(0, concatShapes(combine(batchPart(context.in(0)), batchPart(context.in(1))),
                                Dims{sameDim(sameDim(a[0], a[1]), b[0]), b[1]}));
}

/// The lowest and the highest diagonal that a later version of the op is to take, if they are known.
std::optional<Dims> diagonalBand(const ShapeContext& context, int slot)
{
    if (slot >= context.inputCount())
        return Dims{0, 0};
    const std::optional<Dims> band = context.integers(slot);
    if (!band)
        return std::nullopt;
    if (band->empty() || band->size() > 2 || band->front() > band->back())
        context.refuseInput(slot, "must be one diagonal, or the lowest and then the highest");
    return Dims{band->front(), band->back()};
}

/// Of the longest diagonal in the band.
std::int64_t diagonalLength(const ShapeContext& context, int bandSlot, const Dims& band)
{
    const Dims matrix = matrixPart(context.atLeast(0, 2), false);
    if (std::ranges::min(matrix) < 0)
        return unknownDim;
    for (const std::int64_t diagonal : band)
        if (diagonal != 0 && (diagonal <= -matrix[0] || diagonal >= matrix[1]))
            context.refuseInput(bandSlot, cat("asks for diagonal ", diagonal, ", which ", shapeText(matrix), " lacks"));
    return std::min(matrix[0] + std::min<std::int64_t>(band[1], 0), matrix[1] - std::max<std::int64_t>(band[0], 0));
}

void diagonalPartRule(ShapeContext& context)
{
    const std::optional<Dims> band = context.in(0) ? diagonalBand(context, 1) : std::nullopt;
    if (!band)
        return;
    Dims dims{diagonalLength(context, 1, *band)};
    if (band->front() < band->back())
        dims.insert(dims.begin(), band->back() - band->front() + 1);
    context.set(0, concatShapes(batchPart(context.in(0)), dims));
}

void setDiagonalRule(ShapeContext& context)
{
    if (const std::optional<Dims> band = diagonalBand(context, 2)) {
        const std::int64_t length = diagonalLength(context, 2, *band);
        if (const Shape& matrices = context.in(0))
            context.ranked(1, matrices->size() - (band->front() == band->back() ? 1 : 0));
        if (context.op().type == "MatrixSetDiag" && context.atLeast(1, 1))
            sameDim(length, context.in(1)->back());
    }
    context.set(0, context.in(0));
}

/// Only a square matrix from its main diagonal is followed.
void diagonalRule(ShapeContext& context)
{
    if (!context.atLeast(0, 1) || diagonalBand(context, 1) != Dims{0, 0})
        return;
    const std::int64_t length = context.in(0)->back();
    for (const int slot : {2, 3})
        if (const std::int64_t size = context.integer(slot).value_or(unknownDim); size != unknownDim && size < length)
            context.refuseInput(slot, cat("is ", size, ", too few for a diagonal of ", length));
    if (context.inputCount() == 1 || (context.integer(2) == -1 && context.integer(3) == -1))
        context.set(0, concatShapes(context.in(0), Dims{length}));
}

void cudnnRule(ShapeContext& context)
{
    const Dims input = context.ranked(0, 3);
    const Dims state = context.ranked(1, 3);
    const int directions = context.op().attr("direction").s() == "bidirectional" ? 2 : 1;
    context.set(0, Dims{input[0], input[1], multiplyDims(state[2], directions)});
    if (context.isImport())
        return;
    context.set(1, state);
    if (context.op().attr("rnn_mode").s() == "lstm")
        context.set(2, state);
}
} // namespace

void addMatrixRules(RuleTable& table)
{
    table.add("MatMul SparseMatMul QuantizedMatMul _FusedMatMul", matMulRule);
    table.add("BatchMatMul BatchMatMulV2 BatchMatMulV3", batchMatMulRule);
    table.add("Einsum", einsumRule);
    table.add("Qr Svd", decompositionRule);
    table.add("MatrixSolve MatrixTriangularSolve", solveRule);
    table.add("MatrixDiag MatrixDiagV2 MatrixDiagV3", diagonalRule);
    table.add("MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3", diagonalPartRule);
    table.add("MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3", setDiagonalRule);
    table.add("Cholesky CholeskyGrad MatrixInverse MatrixLogarithm MatrixSquareRoot", "[B,n,n] -> [B,n,n]");
    table.add("MatrixDeterminant LogMatrixDeterminant", "[B,n,n] -> [B]");
    table.add("MatrixBandPart", "[X] -> [X]");
    table.add("Lu", "[B,n,n] -> [B,n,n] [B,n]");
    table.add("Eig SelfAdjointEigV2", "[B,n,n] -> [B,n] _");
    table.add("Diag", "[X] -> [X,X]");
    table.add("DiagPart", [](ShapeContext& context) {
        if (const Shape& shape = context.atLeast(0, 2))
            context.set(0,
                        sameShape(subShape(shape, 0, std::ssize(*shape) / 2), subShape(shape, std::ssize(*shape) / 2)));
    });
    table.add("CudnnRNN CudnnRNNV2 CudnnRNNV3", cudnnRule);
    table.add("CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", "[X] [H] [C] [P] -> [X] [H] [C] [P]");
    table.add("CudnnRNNParamsSize", "-> [1]");
    table.add("CudnnRNNCanonicalToParams CudnnRNNCanonicalToParamsV2", "-> [?]");
    table.add("LSTMBlockCell GRUBlockCell", "[b,?] [?,c] -> [b,c]");
    table.add("LSTMBlockCellGrad", runTimeRule("[b,?] [?,c] _ [?,g] -> [b,c] [b,g] [c]"));
    table.add("BlockLSTMGrad BlockLSTMGradV2", "_ [X] [C] [H] [W] [I] [F] [O] [B] -> [X] [C] [H] [W] [I] [F] [O] [B]");
    table.add("BlockLSTM BlockLSTMV2", runTimeRule("_ [t,b,?] [?,c] -> [t,b,c]"));
}
} // namespace graft
