"""How to call each type of op, at any dtype and rank.

A recipe gives the op's inputs in order, and the attrs that it needs. A type may have several, and a form counts only if
all of them come out right. The first is the plainest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

SIZES = (2, 4, 6, 4, 2, 1)
WORDS = np.array([b"a b", b"Cat sat", b"x", b"dog"], object)


@dataclass
class Data:
    """An input that the model computes. Any other is a constant."""

    value: npt.NDArray[Any]


class Either(tuple[Any, ...]):
    """The values that an attr takes in turn."""


class Draw:
    """Makes inputs. Floats hold zeros, ties and halves, and small integers come near their limits."""

    def __init__(self, dtype: str, rank: int, signed: bool) -> None:
        self.dtype, self.rank, self.signed = dtype, rank, signed
        self.shape, self.last = SIZES[:rank], rank - 1
        self.random = np.random.default_rng(rank)

    def values(self, shape: Sequence[int], dtype: str | None = None) -> npt.NDArray[Any]:
        kind = np.dtype(object if (dtype or self.dtype) == "string" else dtype or self.dtype)
        steps = np.asarray(self.random.integers(-12 if self.signed else 1, 13, shape))
        if kind.kind == "O":
            return np.asarray(WORDS[steps % len(WORDS)], object)
        if kind.kind == "b":
            return np.asarray(steps % 3 > 0)
        if kind.kind in "iu":
            scale = np.iinfo(kind).max // 13 if kind.itemsize < 4 else 1
            return np.asarray(np.where(steps == 0, 1, abs(steps) if kind.kind == "u" else steps) * scale, kind)
        return np.asarray(steps / (4 if self.signed else 13) + (0.5j if kind.kind == "c" else 0), kind)

    def __call__(self, *shape: int, dtype: str | None = None) -> Data:
        return Data(self.values(shape or self.shape, dtype))

    def weights(self, *shape: int) -> npt.NDArray[Any]:
        return self.values(shape)

    def given(self, value: Any, dtype: str | None = None) -> Data:
        return Data(np.asarray(value, dtype or self.dtype))

    def each(self, *row: Any) -> list[Any]:
        """One for each axis: the first value for the batch and the channels of a picture, else the last."""
        return [row[0] if self.rank == 4 and axis in (0, 3) else row[-1] for axis in range(self.rank)]


@dataclass
class Recipe:
    types: str
    inputs: Callable[[Draw], list[Any]]
    attrs: dict[str, Any] = field(default_factory=dict)


def boxes(d: Draw) -> list[Any]:
    corners = [[0, 0, 1, 1], [0, 0.1, 1, 1.1], [0, 2, 1, 3], [1, 3.1, 0, 2.1], [5, 5, 6, 6]]
    return [d.given(corners), d.given([0.9, 0.75, 0.6, 0.95, 0.05]), 4, 0.5]


def picture(d: Draw) -> Data:
    return d(2, 7, 6, 4)


def volume(d: Draw) -> Data:
    return d(1, 4, 5, 6, 2)


def spread(d: Draw, dtype: str | None = None) -> Data:
    """Is broadcast against the usual shape."""
    return Data(d.values([size if axis % 2 else 1 for axis, size in enumerate(d.shape)], dtype))


def to_cast(d: Draw) -> Data:
    """A float is cast well only where it fits. An integer wraps around."""
    values = d.values(d.shape)
    return d.given(
        abs(values) if values.dtype.kind == "f" else values * 30 if d.dtype in ("int32", "int64") else values
    )


def sparse(d: Draw) -> list[Any]:
    return [Data(np.array([[0, 1], [2, 0]], "int64")), d(2), Data(np.array([4, 2], "int64"))]


UNARY = """Abs Acos Acosh Angle Asin Asinh Atan Atanh Ceil ComplexAbs Conj Cos Cosh Digamma Elu Erf Erfc Exp Expm1 FFT
Floor IFFT Imag Inv Invert IsFinite IsInf IsNan L2Loss LeakyRelu Lgamma Log Log1p LogSoftmax LogicalNot MatrixDiag
MatrixDiagPart Neg OnesLike PreventGradient Rank Real Reciprocal Relu Relu6 Rint Round Rsqrt Selu Shape Sigmoid Sign Sin
Sinh Size Snapshot Softmax Softplus Softsign Sqrt Square StopGradient Tan Tanh ToBool Where ZerosLike"""
BINARY = """Add AddV2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater
GreaterEqual Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan NotEqual Pow RealDiv RightShift
SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlog1py Xlogy"""
REDUCTIONS = "All Any EuclideanNorm Max Mean Min Prod Sum"
BATCH_NORMS = "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3"
SEGMENTS = "UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd"
ONES, TWOS = [1, 1, 1, 1], [1, 2, 2, 1]
PADS = [0, 0, 1, 2, 2, 1, 0, 0]
PLAIN = {"strides": ONES, "dilations": Either([ONES, TWOS]), "explicit_paddings": Either([[], PADS])}
PADDED = {"pad_to_max_output_size": Either([True, False])}
OPEN_ENDS = {"begin_mask": Either([0, 9]), "end_mask": Either([0, 9])}
SLICE_MASKS = OPEN_ENDS | {f"{name}_mask": Either([0, 2]) for name in ("ellipsis", "new_axis", "shrink_axis")}

RECIPES = [
    Recipe(UNARY, lambda d: [d()]),
    Recipe(BINARY + " Atan2 SigmoidGrad TanhGrad ReluGrad Relu6Grad", lambda d: [d(), d()]),
    Recipe(BINARY, lambda d: [d(), spread(d)]),
    Recipe(REDUCTIONS, lambda d: [d(), [1, 2] if d.rank == 4 else [d.last][: d.rank]]),
    Recipe(REDUCTIONS, lambda d: [d(), list(range(d.rank))]),
    Recipe(REDUCTIONS + " ArgMax ArgMin", lambda d: [d(), -1]),
    Recipe("Cumsum Cumprod", lambda d: [d(), d.last]),
    Recipe(REDUCTIONS + " ArgMax ArgMin Cumsum Cumprod", lambda d: [d(), 0]),
    Recipe("AddN ShapeN", lambda d: [[d(), d(), d()]]),
    Recipe("Cast Bitcast", lambda d: [to_cast(d)]),
    Recipe("ClipByValue", lambda d: [d(), 1, 2]),
    Recipe("Select SelectV2", lambda d: [d(dtype="bool"), d(), d()]),
    Recipe("SelectV2", lambda d: [spread(d, "bool"), d(), spread(d)]),
    Recipe("Bucketize", lambda d: [d()], {"boundaries": [0.5, 2.0]}),
    Recipe("EnsureShape", lambda d: [d()], {"shape": None}),
    Recipe("CheckNumerics", lambda d: [d()], {"message": "probe"}),
    Recipe("FakeQuantWithMinMaxArgs", lambda d: [d()], {"num_bits": Either([8, 4])}),
    Recipe("FakeQuantWithMinMaxVars", lambda d: [d(), -1.1, 2.3], {"num_bits": Either([8, 4])}),
    # Layers
    Recipe("Conv2D DepthwiseConv2dNative", lambda d: [picture(d), d.weights(3, 2, 4, 2)], PLAIN),
    Recipe("Conv2D DepthwiseConv2dNative", lambda d: [picture(d), d.weights(3, 3, 4, 1)], {"strides": TWOS}),
    Recipe("Conv2DBackpropInput", lambda d: [[2, 14, 12, 3], d.weights(2, 2, 3, 4), picture(d)], {"strides": TWOS}),
    Recipe("Conv2DBackpropInput", lambda d: [[2, 7, 6, 3], d.weights(3, 3, 3, 4), picture(d)], PLAIN),
    Recipe(
        "Conv3D",
        lambda d: [volume(d), d.weights(2, 3, 2, 2, 3)],
        {"strides": [1] * 5, "dilations": Either([[1] * 5, [1, 2, 2, 2, 1]])},
    ),
    Recipe("Conv3D", lambda d: [volume(d), d.weights(2, 3, 2, 2, 3)], {"strides": [1, 2, 2, 2, 1]}),
    Recipe(
        "Conv3DBackpropInputV2",
        lambda d: [[1, 8, 10, 12, 3], d.weights(2, 2, 2, 3, 2), volume(d)],
        {"strides": [1, 2, 2, 2, 1]},
    ),
    Recipe("Dilation2D", lambda d: [picture(d), d.weights(2, 3, 4)], {"strides": TWOS, "rates": ONES}),
    Recipe("MaxPool AvgPool MaxPoolWithArgmax", lambda d: [picture(d)], {"ksize": [1, 3, 2, 1], "strides": TWOS}),
    Recipe("MaxPool3D AvgPool3D", lambda d: [volume(d)], {"ksize": [1, 2, 3, 2, 1], "strides": [1, 2, 2, 2, 1]}),
    Recipe("LRN", lambda d: [d(1, 2, 2, 16)], {"depth_radius": Either([5, 2])}),
    Recipe("BiasAdd", lambda d: [d(1, *[4] * d.last), d.weights(4)]),
    Recipe(BATCH_NORMS, lambda d: [d(*[4] * d.rank), *(abs(d.values([4], "float32")) + 1 for _ in range(4))]),
    Recipe("MatMul", lambda d: [d(4, 4), d.weights(4, 4)]),
    Recipe("BatchMatMul BatchMatMulV2 BatchMatMulV3", lambda d: [d(*d.shape[2:], 3, 3), d(*d.shape[2:], 3, 3)]),
    Recipe("BatchMatMulV2 BatchMatMulV3", lambda d: [d(*d.shape[2:], 3, 3), d(3, 3)]),
    Recipe("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", lambda d: [picture(d), [14, 12]]),
    Recipe("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", lambda d: [picture(d), [5, 11]]),
    Recipe("CropAndResize", lambda d: [picture(d), [[0.1, 0.0, 0.8, 1.2]], [1], [3, 4]]),
    Recipe("NonMaxSuppressionV2", boxes),
    Recipe("NonMaxSuppressionV3", lambda d: [*boxes(d), 0.1]),
    Recipe("NonMaxSuppressionV4", lambda d: [*boxes(d), 0.1], PADDED),
    Recipe("NonMaxSuppressionV5", lambda d: [*boxes(d), 0.1, 0.0], PADDED),
    Recipe("RFFT", lambda d: [d(*d.shape[1:], 8), [8]]),
    Recipe("IRFFT", lambda d: [Data(np.fft.rfft(d.values([*d.shape[1:], 8], "float32"))), [8]]),
    Recipe("RFFT2D", lambda d: [d(*d.shape[2:], 4, 8), [4, 8]]),
    # Shapes
    Recipe("Reshape", lambda d: [d(), [d.shape[0], -1] if d.rank > 1 else [-1][: d.rank]]),
    Recipe("Squeeze", lambda d: [d(2, 1, 1, 4)], {"squeeze_dims": Either([[1, 2], []])}),
    Recipe("Squeeze", lambda d: [d(*d.shape[1:], 1)], {"squeeze_dims": Either([[-1], []])}),
    Recipe("ExpandDims", lambda d: [d(2, 1, 4) if d.rank == 3 else d(), min(d.rank, 1)]),
    Recipe("Transpose", lambda d: [d(), [0, 3, 1, 2] if d.rank == 4 else list(range(d.rank))[::-1]]),
    Recipe("ConcatV2", lambda d: [[d(), d()], d.last]),
    Recipe("ConcatV2", lambda d: [[d(), d(), d()], -d.rank]),
    Recipe("Concat", lambda d: [d.last, [d(), d()]]),
    Recipe("Pack", lambda d: [[d(), d()]], {"axis": Either([0, -1])}),
    Recipe("Unpack", lambda d: [d(*[2] * d.rank)], {"num": 2, "axis": Either([0, -1])}),
    Recipe("Split", lambda d: [d.last, d(*d.shape[:-1], 4)], {"num_split": 2}),
    Recipe("SplitV", lambda d: [d(*d.shape[:-1], 4), [1, -1], -1], {"num_split": 2}),
    Recipe("Slice", lambda d: [d(*[3] * d.rank), d.each(0, 1), d.each(3, 2)]),
    Recipe("Slice", lambda d: [d(*[3] * d.rank), d.each(1), d.each(-1)]),
    Recipe("StridedSlice", lambda d: [d(*[3] * d.rank), d.each(0, 1), d.each(3, 2), d.each(1)], SLICE_MASKS),
    Recipe("StridedSlice", lambda d: [d(*[3] * d.rank), [-1], [0], [-1]]),
    Recipe("Tile", lambda d: [d(*[2] * d.rank), d.each(1, 2)]),
    Recipe("BroadcastTo", lambda d: [spread(d), list(d.shape)]),
    Recipe("BroadcastArgs", lambda d: [d.given([2, 1]), d.given([3])]),
    Recipe("Pad", lambda d: [d(*[2] * d.rank), d.each([0, 0], [1, 2])]),
    Recipe("PadV2", lambda d: [d(*[2] * d.rank), d.each([0, 0], [1, 2]), d.values([])]),
    Recipe("MirrorPad", lambda d: [d(*[3] * d.rank), d.each([0, 0], [1, 2])]),
    Recipe("ReverseV2", lambda d: [d(*d.shape[:-1], 3), [-1]]),
    Recipe("ReverseV2", lambda d: [d(*d.shape[:-1], 3), list(range(max(d.rank, 1)))]),
    Recipe("ReverseSequence", lambda d: [d(), [1, 3]], {"seq_dim": 1}),
    Recipe("Roll", lambda d: [d(), 1, d.last]),
    Recipe("SpaceToDepth DepthToSpace", lambda d: [d(2, 4, 6, 8)], {"block_size": 2}),
    Recipe("SpaceToBatchND", lambda d: [d(*[2] * d.rank), [2] * (d.rank - 2), [[1, 1]] * (d.rank - 2)]),
    Recipe("BatchToSpaceND", lambda d: [d(16, *d.shape[1:]), [2] * (d.rank - 2), [[1, 0]] * (d.rank - 2)]),
    # Indices
    Recipe("Gather", lambda d: [d(), [1, 0, 1]]),
    Recipe("GatherV2", lambda d: [d(), [1, 0, 1], 0]),
    Recipe("GatherV2", lambda d: [d(), 1, -1]),
    Recipe("GatherV2", lambda d: [d(2, 3, *d.shape[2:]), [[2, 0], [1, 1]], 1], {"batch_dims": Either([0, 1])}),
    Recipe("GatherNd", lambda d: [d(), [[1], [0]]]),
    Recipe("GatherNd", lambda d: [d(), [[0] * d.rank]]),
    Recipe("ScatterNd", lambda d: [[[2], [0]], d(), [3, *d.shape[1:]]]),
    Recipe("TensorScatterUpdate TensorScatterAdd", lambda d: [d(), [[1]], d(1, *d.shape[1:])]),
    Recipe("SparseToDense", lambda d: [[[0] * d.rank, [1] * d.rank], [2] * d.rank, d(2), d.values([])]),
    Recipe(
        "OneHot",
        lambda d: [d.random.integers(-1, 4, d.shape).tolist(), 3, Data(d.values([])), np.zeros((), d.dtype)],
        {"axis": Either([-1, 0])},
    ),
    Recipe("Fill", lambda d: [list(d.shape), Data(d.values([]))]),
    Recipe("Range", lambda d: [d.given(1), d.given(8), d.given(2)]),
    Recipe("Range", lambda d: [d.given(5), d.given(0), d.given(-2)]),
    Recipe("LinSpace", lambda d: [d.given(1), d.given(8), 5]),
    Recipe("TopKV2", lambda d: [d(*d.shape[1:], 6), 3]),
    Recipe("Unique", lambda d: [d(24)]),
    Recipe("ListDiff", lambda d: [d(24), d(6)]),
    Recipe("LowerBound UpperBound", lambda d: [Data(np.sort(d.values([2, 9]))), d(2, 4)]),
    Recipe("Bincount", lambda d: [Data(np.array([1, 1, 3], "int32")), 5, d(3)]),
    Recipe("DenseBincount", lambda d: [[[1, 1, 3], [0, 2, 2]], 5, d(0)]),
    Recipe("SegmentSum", lambda d: [d(4, *d.shape[1:]), [0, 0, 1, 3]]),
    Recipe(SEGMENTS, lambda d: [d(4, *d.shape[1:]), [2, 0, 1, 0], 3]),
    Recipe("SparseSegmentSum SparseSegmentMean", lambda d: [d(), [0, 1, 1], [0, 0, 1]]),
    Recipe("SparseFillEmptyRows", lambda d: [*sparse(d), d.values([])]),
    Recipe("SparseReshape", lambda d: [sparse(d)[0], sparse(d)[2], [-1, 4]]),
    Recipe("MatrixBandPart", lambda d: [d(), 1, 0]),
    Recipe("MatrixBandPart", lambda d: [d(), -1, 0]),
    Recipe("MatrixDiagV2 MatrixDiagV3", lambda d: [d(), 0, -1, -1, 0]),
    Recipe("MatrixSetDiagV2 MatrixSetDiagV3", lambda d: [d(*d.shape[2:], 3, 3), d(*d.shape[2:], 3), 0]),
    # Text
    Recipe("StringToHashBucketFast", lambda d: [d(dtype="string")], {"num_buckets": 1000}),
    Recipe("StaticRegexReplace", lambda d: [d(dtype="string")], {"pattern": "[at]", "rewrite": "-"}),
    Recipe("StringSplit", lambda d: [d(5, dtype="string"), np.array(b" ", object)]),
]
