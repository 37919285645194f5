#include "model/eval/kernels/products.h"

#include "model/eval/strides.h"

namespace graft {
namespace {
/// One side of a product: matrices, which may be read transposed.
struct Factor {
    Factor(const Array& given, bool isTransposed) : array(given)
    {
        declineUnless(array.rank() >= 2);
        batch.assign(array.dims().begin(), array.dims().end() - 2);
        rows = array.dims()[array.rank() - 2];
        columns = rowStride = array.dims().back();
        if (isTransposed) {
            std::swap(rows, columns);
            std::swap(rowStride, columnStride);
        }
    }

    /// Row-major.
    template <typename Number>
    [[nodiscard]] std::vector<Modular<Number>> matrix(std::int64_t index, bool isConjugated) const
    {
        std::vector<Modular<Number>> elements(rows * columns);
        Odometer places({rows, columns}, {rowStride, columnStride}, index * rows * columns);
        for (Modular<Number>& element : elements) {
            element = array.at<Number>(places.next());
            if constexpr (std::is_same_v<Number, Complex>)
                element = isConjugated ? std::conj(element) : element;
        }
        return elements;
    }

    const Array& array;
    Dims batch;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t rowStride = 0;
    std::int64_t columnStride = 1;
};

Array matrixProduct(const KernelCall& call)
{
    const Factor a(call.in(0), call.flag("transpose_a") || call.flag("adj_x"));
    const Factor b(call.in(1), call.flag("transpose_b") || call.flag("adj_y"));
    declineUnless(a.columns == b.rows && (call.op().type != "MatMul" || a.batch.empty()) &&
                  (a.batch == b.batch || !call.op().is({"MatMul", "BatchMatMul"})));
    const Dims batch = broadcastDims(a.batch, b.batch);
    Dims dims = batch;
    dims.insert(dims.end(), {a.rows, b.columns});
    Array result = call.make(dims);
    call.requireAffordable(static_cast<double>(result.size()) * static_cast<double>(a.columns));
    declineUnless(a.array.dtype() == result.dtype() && b.array.dtype() == result.dtype());
    Odometer left(batch, broadcastStrides(a.batch, batch));
    Odometer right(batch, broadcastStrides(b.batch, batch));
    withNumberType(result.kind(), [&]<typename Number>(Number) {
        for (std::int64_t next = 0; next < result.size();) {
            const auto x = a.matrix<Number>(left.next(), call.flag("adj_x"));
            const auto y = b.matrix<Number>(right.next(), call.flag("adj_y"));
            for (std::int64_t row = 0; row < a.rows; ++row) {
                std::vector<Modular<Number>> sums(b.columns);
                for (std::int64_t inner = 0; inner < a.columns; ++inner)
                    for (std::int64_t column = 0; column < b.columns; ++column)
                        sums[column] += x[row * a.columns + inner] * y[inner * b.columns + column];
                for (const Modular<Number> sum : sums)
                    result.set(next++, sum);
            }
        }
    });
    // Whether a partial sum overflows depends on the order of the terms.
    declineUnless(result.isFinite());
    return result;
}
} // namespace

void addProductKernels(KernelTable& table)
{
    table.addSingle("MatMul BatchMatMul BatchMatMulV2", matrixProduct);
}
} // namespace graft
