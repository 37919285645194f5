"""Random arguments for every op type that Graft folds. Most are valid, and some make TensorFlow fail."""

import numpy as np
import tensorflow as tf

CASES = {}


def case(types, attr="T"):
    """Registers a function that gives the keyword arguments. `attr` names the dtype that varies."""

    def register(make):
        CASES.update(dict.fromkeys(types.split(), (make, attr)))
        return make

    return register


class Draw:
    def __init__(self, rng, dtype):
        self.rng, self.dtype = rng, dtype

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def flag(self):
        return self.rng.random() < 0.5

    def shape(self, least_rank=0):
        return [self.int(0 if self.rng.random() < 0.05 else 1, 4) for _ in range(self.int(least_rank, 3))]

    def axis(self, shape):
        return self.int(-len(shape), len(shape) - 1)

    def part_of(self, shape):
        """A shape that broadcasts to this one."""
        return [size if self.rng.random() < 0.7 else 1 for size in shape[self.int(0, len(shape)) :]]

    def indices(self, values):
        return tf.constant(np.array(values, np.int64), tf.int64 if self.flag() else tf.int32)

    def values(self, shape, dtype=None, tame=False):
        """Small numbers and halves; unless tame, sometimes the edges of the dtype too."""
        dtype = dtype or self.dtype
        numbers = self.rng.integers(-12, 13, shape)
        if dtype == tf.string:
            return tf.constant(np.vectorize(lambda n: b"s" * abs(n), otypes=[object])(numbers), tf.string)
        if dtype == tf.bool:
            return tf.constant(numbers > 0)
        if dtype.is_integer or dtype.is_quantized:
            stored = np.dtype(dtype.name.removeprefix("q"))
            edges, numbers = [np.iinfo(stored).min, np.iinfo(stored).max], np.array(numbers // 2).astype(stored)
        else:
            imaginary = 0.5j * self.rng.integers(-4, 5, shape) if dtype.is_complex else 0
            edges = [] if dtype.is_complex else [np.nan, np.inf, -np.inf, -0.0]
            numbers = np.array(numbers / 4 + imaginary).astype(dtype.as_numpy_dtype)
        if edges and numbers.size and not tame and self.rng.random() < 0.3:
            numbers.flat[self.int(0, numbers.size - 1)] = edges[self.int(0, len(edges) - 1)]
        return tf.constant(numbers, dtype)


@case("Neg Abs Sign Square Reciprocal Inv Sqrt Rsqrt Exp Expm1 Log Log1p Sin Cos Tanh Sigmoid Erf Erfc")
@case("Floor Ceil Round Rint IsFinite IsNan IsInf LogicalNot ZerosLike OnesLike")
def unary(d):
    return {"x": d.values(d.shape())}


@case("Relu Relu6")
def activation(d):
    return {"features": d.values(d.shape())}


@case("Identity StopGradient PreventGradient Snapshot Shape Size Rank")
def of_input(d):
    return {"input": d.values(d.shape())}


@case("Add AddV2 Sub Mul Div RealDiv DivNoNan FloorDiv TruncateDiv Mod TruncateMod FloorMod Pow Maximum Minimum")
@case("SquaredDifference Equal NotEqual Less LessEqual Greater GreaterEqual LogicalAnd LogicalOr")
def binary(d):
    shape = d.shape()
    # The least integer divided by -1 would end the process.
    return {"x": d.values(d.part_of(shape), tame=d.dtype.is_integer), "y": d.values(d.part_of(shape))}


@case("ShapeN IdentityN")
def of_list(d):
    return {"input": [d.values(d.shape()) for _ in range(2)]}


@case("AddN")
def add_n(d):
    shape = d.shape()
    return {"inputs": [d.values(shape) for _ in range(d.int(1, 3))]}


@case("BiasAdd")
def bias_add(d):
    shape, first = d.shape(2), d.flag()
    bias = d.values([shape[1 if first else -1]])
    return {"value": d.values(shape), "bias": bias, "data_format": "NCHW" if first else "NHWC"}


@case("Cast", "SrcT")
def cast(d):
    targets = [tf.bool, tf.int8, tf.uint8, tf.int32, tf.int64, tf.half, tf.bfloat16, tf.float32, tf.complex128]
    return {"x": d.values(d.shape()), "DstT": targets[d.int(0, len(targets) - 1)]}


@case("Dequantize")
def dequantize(d):
    mode = ["MIN_COMBINED", "MIN_FIRST", "SCALED"][d.int(0, 2)]
    ends = {"min_range": d.int(-9, 2) / 3, "max_range": d.int(3, 20) / 3}
    return {"input": d.values([d.int(1, 4), 2]), "mode": mode, "narrow_range": d.flag(), **ends}


@case("Sum Mean Prod Max Min Any All")
def reduction(d):
    shape = d.shape()
    axes = [axis - len(shape) * d.flag() for axis in range(len(shape)) if d.flag()]
    return {"input": d.values(shape), "axis": d.indices(axes), "keep_dims": d.flag()}


@case("ArgMax ArgMin")
def arg_extreme(d):
    shape = d.shape(1)
    return {"input": d.values(shape), "dimension": d.axis(shape), "output_type": tf.int32 if d.flag() else tf.int64}


@case("Cumsum Cumprod")
def scan(d):
    shape = d.shape(1)
    return {"x": d.values(shape), "axis": d.axis(shape), "exclusive": d.flag(), "reverse": d.flag()}


@case("Where")
def where(d):
    return {"condition": d.values(d.shape())}


@case("Select")
def select(d):
    shape = d.shape()
    condition = d.values([shape, shape[:1], []][d.int(0, 2)], tf.bool)
    return {"condition": condition, "x": d.values(shape), "y": d.values(shape)}


@case("SelectV2")
def select_v2(d):
    shape = d.shape()
    return {"condition": d.values(d.part_of(shape), tf.bool), "t": d.values(shape), "e": d.values(d.part_of(shape))}


@case("EnsureShape")
def ensure_shape(d):
    shape = d.shape()
    return {"input": d.values(shape), "shape": [size if d.flag() else None for size in shape]}


@case("Reshape")
def reshape(d):
    shape = d.shape(1)
    return {"tensor": d.values(shape), "shape": d.indices([*shape[:0:-1], -1 if d.flag() else shape[0]])}


@case("Squeeze")
def squeeze(d):
    shape = d.part_of(d.shape())
    return {"input": d.values(shape), "axis": [axis for axis, size in enumerate(shape) if size == 1 and d.flag()]}


@case("ExpandDims")
def expand_dims(d):
    shape = d.shape()
    return {"input": d.values(shape), "axis": d.indices(d.axis([*shape, 1]))}


@case("Transpose")
def transpose(d):
    shape = d.shape()
    return {"x": d.values(shape), "perm": d.indices(d.rng.permutation(len(shape)))}


@case("ReverseV2")
def reverse(d):
    shape = d.shape(1)
    return {"tensor": d.values(shape), "axis": d.indices([d.axis(shape)])}


@case("BroadcastTo")
def broadcast_to(d):
    shape = d.shape()
    return {"input": d.values(d.part_of(shape)), "shape": d.indices(shape)}


@case("BroadcastArgs")
def broadcast_args(d):
    shape = d.shape()
    return {name: tf.constant(d.part_of(shape), d.dtype) for name in ("s0", "s1")}


@case("Tile")
def tile(d):
    shape = d.shape()
    return {"input": d.values(shape), "multiples": d.indices([d.int(0, 3) for _ in shape])}


@case("Pad")
def pad(d):
    shape = d.shape(1)
    return {"input": d.values(shape), "paddings": d.indices([[d.int(0, 2), d.int(0, 2)] for _ in shape])}


@case("PadV2")
def pad_v2(d):
    return pad(d) | {"constant_values": d.values([])}


@case("MatrixBandPart")
def band_part(d):
    return {"input": d.values(d.shape(2)), "num_lower": d.int(-1, 2), "num_upper": d.int(-1, 2)}


@case("ConcatV2")
def concat(d):
    shape = d.shape(1)
    axis = d.axis(shape)
    sizes = [[d.int(0, 3) if at == axis % len(shape) else size for at, size in enumerate(shape)] for _ in range(3)]
    return {"values": [d.values(each) for each in sizes], "axis": axis}


@case("Pack")
def pack(d):
    shape = d.shape()
    return {"values": [d.values(shape) for _ in range(d.int(1, 3))], "axis": d.axis([*shape, 1])}


@case("Unpack")
def unpack(d):
    shape = [max(size, 1) for size in d.shape(1)]
    axis = d.axis(shape)
    return {"value": d.values(shape), "num": shape[axis], "axis": axis}


@case("Split")
def split(d):
    shape = [2 * size for size in d.shape(1)]
    return {"axis": d.axis(shape), "value": d.values(shape), "num_split": 2}


@case("SplitV")
def split_v(d):
    shape = d.shape(1)
    axis = d.axis(shape)
    first = d.int(0, shape[axis])
    sizes = d.indices([first, -1 if d.flag() else shape[axis] - first])
    return {"value": d.values(shape), "size_splits": sizes, "axis": axis, "num_split": 2}


@case("Slice")
def slice_of(d):
    shape = d.shape(1)
    begin = [d.int(0, size) for size in shape]
    return {
        "input": d.values(shape),
        "begin": begin,
        "size": [d.int(-1, a - b) for a, b in zip(shape, begin, strict=True)],
    }


@case("StridedSlice")
def strided_slice(d):
    shape = d.shape(1)
    count = d.int(1, len(shape))
    masks = {f"{name}_mask": d.int(0, 2**count - 1) * d.flag() for name in ("begin", "end", "new_axis", "shrink_axis")}
    ends = {name: [d.int(-5, 5) for _ in range(count)] for name in ("begin", "end")}
    strides = [[1, 1, 1, 2, -1, -2][d.int(0, 5)] for _ in range(count)]
    ellipsis = 2 ** d.int(0, count - 1) if d.int(0, 3) == 0 else 0
    return {"input": d.values(shape), "strides": strides, "ellipsis_mask": ellipsis, **ends, **masks}


@case("Gather", "Tparams")
def gather(d):
    shape = d.shape(1)
    return {"params": d.values(shape), "indices": d.indices(d.rng.integers(0, max(shape[0], 2), d.shape()[:2]))}


@case("GatherV2", "Tparams")
def gather_v2(d):
    shape = d.shape(1)
    axis = d.int(0, len(shape) - 1)
    batch = d.int(0, axis)
    indices = d.rng.integers(0, max(shape[axis], 1), shape[:batch] + d.shape()[:1])
    return {"params": d.values(shape), "indices": d.indices(indices), "axis": axis, "batch_dims": batch}


@case("GatherNd", "Tparams")
def gather_nd(d):
    shape = d.shape(1)
    depth = d.int(1, len(shape))
    indices = d.rng.integers(0, np.maximum(shape[:depth], 1), [*d.shape()[:2], depth])
    return {"params": d.values(shape), "indices": d.indices(indices)}


@case("Fill")
def fill(d):
    return {"dims": d.indices(d.shape()), "value": d.values([])}


@case("OneHot")
def one_hot(d):
    shape = d.shape()
    levels = {"on_value": d.values([]), "off_value": d.values([])}
    return {"indices": d.indices(d.rng.integers(-1, 4, shape)), "depth": 3, "axis": d.int(-1, len(shape)), **levels}


@case("Range", "Tidx")
def range_of(d):
    return {name: d.values([], tame=True) for name in ("start", "limit", "delta")}


@case("LinSpace")
def lin_space(d):
    return {"start": d.values([], tame=True), "stop": d.values([], tame=True), "num": d.int(1, 6)}


def factors(d, left_batch, right_batch, flags):
    rows, inner, columns = (d.int(1, 3) for _ in range(3))
    turned = {name: d.flag() for name in flags}
    left, right = (
        [a, b][:: -1 if flag else 1]
        for (a, b), flag in zip([(rows, inner), (inner, columns)], turned.values(), strict=True)
    )
    return d.values(left_batch + left, tame=True), d.values(right_batch + right, tame=True), turned


@case("MatMul")
def mat_mul(d):
    a, b, flags = factors(d, [], [], ["transpose_a", "transpose_b"])
    return {"a": a, "b": b, **flags}


@case("BatchMatMul BatchMatMulV2")
def batch_mat_mul(d):
    batch = d.shape()[:2]
    x, y, flags = factors(d, batch, batch if d.flag() else d.part_of(batch), ["adj_x", "adj_y"])
    return {"x": x, "y": y, **flags}
