"""Graphs of one op each, from the input `x` to the output `y`, for finding out what a consumer runs."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf
from tensorflow.python.framework import op_def_registry

v1 = tf.compat.v1
PICTURE = np.random.default_rng(0).uniform(0.1, 0.9, (1, 4, 4, 4)).astype("float32")
KERNEL = np.random.default_rng(1).uniform(-1, 1, (3, 3, 4, 4)).astype("float32")
VECTOR = np.array([0.5, 1, 1.5, 2], "float32")
WINDOW = {"strides": [1, 1, 1, 1], "padding": "SAME"}
WINDOW_3D = {"strides": [1, 1, 1, 1, 1], "padding": "SAME"}
NO_CROPS = [[0, 0], [0, 0]]

Inputs = Callable[[Any], list[Any]]


def matrix(x: Any) -> Any:
    return tf.reduce_mean(x, [1, 2])


def integers(x: Any) -> Any:
    return tf.cast(x * 4, tf.int32)


def sizes(x: Any) -> Any:
    return tf.reshape(integers(x), [-1])[:2] + 1


def boxes(x: Any) -> list[Any]:
    return [tf.reshape(x, [16, 4]), tf.reshape(x, [64])[:16], 3, 0.5]


# Tried in turn on any op that has no recipe of its own.
USUAL: list[Inputs] = [
    lambda x: [x],
    lambda x: [x, tf.nn.sigmoid(x)],
    lambda x: [x, [1, 2]],
    lambda x: [x, 1],
    lambda x: [x + 1],
    lambda x: [x > 0.5],
    lambda x: [x > 0.5, x < 0.7],
    lambda x: [x > 0.5, [1]],
    lambda x: [integers(x), integers(x) + 1],
    lambda x: [x, [[0, 0], [1, 1], [1, 1], [0, 0]]],
    lambda x: [x > 0.5, x, -x],
    lambda x: [x, 0.2, 0.7],
    lambda x: [[x, tf.nn.sigmoid(x)]],
    lambda x: [tf.reshape(x, [64])],
    lambda x: [tf.signal.rfft2d(x)],
]
# The inputs, and the attrs, of the types that are named.
RECIPES: list[tuple[str, Inputs, dict[str, Any]]] = [
    ("Conv2D DepthwiseConv2dNative", lambda x: [x, KERNEL], WINDOW),
    ("Conv2DBackpropInput", lambda x: [[1, 4, 4, 4], KERNEL, x], WINDOW),
    ("Conv3D", lambda x: [x[None], KERNEL[None]], WINDOW_3D),
    ("Conv3DBackpropInputV2", lambda x: [[1, 1, 4, 4, 4], KERNEL[None], x[None]], WINDOW_3D),
    ("MaxPool AvgPool", lambda x: [x], WINDOW | {"ksize": [1, 2, 2, 1]}),
    ("MaxPool3D AvgPool3D", lambda x: [x[None]], WINDOW_3D | {"ksize": [1, 1, 2, 2, 1]}),
    ("BiasAdd", lambda x: [x, VECTOR], {}),
    ("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", lambda x: [x, *[VECTOR] * 4], {"is_training": False}),
    ("Softmax LogSoftmax", lambda x: [matrix(x)], {}),
    ("MatMul", lambda x: [matrix(x), KERNEL[0, 0]], {}),
    ("Einsum", lambda x: [[x, KERNEL[0, 0]]], {"equation": "abcd,de->abce"}),
    ("Reshape", lambda x: [x, [1, 64]], {}),
    ("Squeeze", lambda x: [tf.reduce_mean(x, [1, 2], keepdims=True)], {"axis": [1, 2]}),
    ("ExpandDims", lambda x: [tf.expand_dims(matrix(x), 1), 1], {}),
    ("Transpose", lambda x: [tf.transpose(x, [0, 3, 1, 2]), [0, 2, 3, 1]], {}),
    ("ConcatV2", lambda x: [[x, tf.nn.sigmoid(x)], 3], {}),
    ("Concat", lambda x: [3, [x, tf.nn.sigmoid(x)]], {}),
    ("Split", lambda x: [3, x], {"num_split": 2}),
    ("SplitV", lambda x: [x, [1, 3], 3], {"num_split": 2}),
    ("Unpack", lambda x: [x], {"num": 4, "axis": 3}),
    ("Slice", lambda x: [x, [0, 1, 1, 0], [1, 2, 2, 4]], {}),
    ("StridedSlice", lambda x: [x, [0, 1, 1, 0], [1, 3, 3, 4], [1, 1, 1, 1]], {}),
    ("Tile", lambda x: [x, [1, 2, 1, 1]], {}),
    ("BroadcastTo", lambda x: [x, [2, 4, 4, 4]], {}),
    ("PadV2", lambda x: [x, [[0, 0], [1, 1], [1, 1], [0, 0]], 0.5], {}),
    ("MirrorPad", lambda x: [x, [[0, 0], [1, 1], [1, 1], [0, 0]]], {"mode": "REFLECT"}),
    ("ResizeBilinear ResizeNearestNeighbor ResizeBicubic ResizeArea", lambda x: [x, [8, 8]], {}),
    ("SpaceToDepth DepthToSpace", lambda x: [x], {"block_size": 2}),
    ("SpaceToBatchND", lambda x: [x, [2, 2], NO_CROPS], {}),
    ("BatchToSpaceND", lambda x: [tf.reshape(x, [4, 2, 2, 4]), [2, 2], NO_CROPS], {}),
    ("GatherV2", lambda x: [x, [1, 0], 3], {}),
    ("Gather", lambda x: [x, [0, 0]], {}),
    ("GatherNd", lambda x: [x, [[0, 1]]], {}),
    ("ScatterNd", lambda x: [[[1]], x, [2, 4, 4, 4]], {}),
    ("TensorScatterUpdate TensorScatterAdd", lambda x: [x, [[0]], -x], {}),
    ("SparseToDense", lambda x: [[[1]], [4], tf.reshape(x, [64])[:1], 0.0], {}),
    ("OneHot", lambda x: [integers(x), 4, 1.0, 0.0], {}),
    ("Fill", lambda x: [sizes(x), 0.5], {}),
    ("Range", lambda x: [0, sizes(x)[0], 1], {}),
    ("BroadcastArgs", lambda x: [sizes(x), [1]], {}),
    ("Cast", lambda x: [x], {"DstT": tf.int32}),
    ("ReverseSequence", lambda x: [x, [2]], {"seq_dim": 1}),
    ("SegmentSum", lambda x: [x, [0]], {}),
    ("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", lambda x: [x, [0], 2], {}),
    ("MatrixBandPart", lambda x: [x, 1, 0], {}),
    ("MatrixDiagV2 MatrixDiagV3", lambda x: [x, 0, -1, -1, 0.0], {}),
    ("MatrixSetDiagV2 MatrixSetDiagV3", lambda x: [x, x[..., 0], 0], {}),
    ("NonMaxSuppressionV2", boxes, {}),
    ("NonMaxSuppressionV3", lambda x: [*boxes(x), 0.1], {}),
    ("NonMaxSuppressionV4", lambda x: [*boxes(x), 0.1], {"pad_to_max_output_size": True}),
    ("NonMaxSuppressionV5", lambda x: [*boxes(x), 0.1, 0.0], {"pad_to_max_output_size": True}),
    ("CropAndResize", lambda x: [x, [[0.0, 0.0, 1.0, 1.0]], [0], [2, 2]], {}),
    ("RFFT", lambda x: [x, [4]], {}),
    ("RFFT2D", lambda x: [x, [4, 4]], {}),
    ("Bucketize", lambda x: [x], {"boundaries": [0.5]}),
    ("EnsureShape", lambda x: [x], {"shape": PICTURE.shape}),
    ("CheckNumerics", lambda x: [x], {"message": "probe"}),
    ("FakeQuantWithMinMaxVarsPerChannel", lambda x: [x, -VECTOR, VECTOR], {}),
    ("FakeQuantWithMinMaxVars QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", lambda x: [x, -1.0, 1.0], {}),
]


@dataclass
class Probe:
    op_type: str
    graph: bytes
    expected: npt.NDArray[Any]


def try_probe(op_type: str, inputs: Inputs, attrs: dict[str, Any]) -> Probe | None:
    """None if TensorFlow does not run the op on those inputs."""
    function = getattr(tf.raw_ops, op_type)
    names = list(inspect.signature(function).parameters)[: len(op_def_registry.get(op_type).input_arg)]
    with v1.Graph().as_default() as graph:
        # OpenCV learns from a pool or a convolution that the channels come last.
        given = inputs(tf.nn.max_pool(v1.placeholder(tf.float32, PICTURE.shape, name="x"), 1, 1, "VALID"))
        try:
            result = function(**dict(zip(names, given, strict=True)), **attrs)
            first, *others = tf.nest.flatten(result)
            # Of an op with several results, OpenCV would give the last.
            first = tf.tanh(first) if others and first.dtype.is_floating else first
            y = tf.identity(tf.math.real(first) if first.dtype.is_complex else first, name="y")
            with v1.Session() as session:
                expected = np.asarray(session.run(y, {"x:0": PICTURE}))
        except (TypeError, ValueError, AttributeError, NotImplementedError, tf.errors.OpError):
            return None
    usable = expected.dtype.kind in "fiub" and np.isfinite(expected).all()
    return Probe(op_type, graph.as_graph_def().SerializeToString(), expected) if usable else None


def probed_types() -> list[str]:
    """Those that have a recipe, and the stateless ones of up to three inputs."""

    def is_plain(definition: Any) -> bool:
        is_current = definition and not definition.HasField("deprecation")
        return bool(is_current and not definition.is_stateful and 1 <= len(definition.input_arg) <= 3)

    special = {name for names, _, _ in RECIPES for name in names.split()}
    internal = ("Grad", "Dataset", "TPU", "Debug", "Collective", "Encode", "Summary", "Exit", "NextIteration", "Merge")
    plain = {name for name in vars(tf.raw_ops) if is_plain(op_def_registry.get(name))}
    return sorted(special | {name for name in plain if not any(word in name for word in internal)})


def probe_of(op_type: str) -> Probe | None:
    """None if TensorFlow runs the op on none of the usual inputs."""
    for names, inputs, attrs in RECIPES:
        if op_type in names.split():
            return try_probe(op_type, inputs, attrs)
    return next((found for inputs in USUAL if (found := try_probe(op_type, inputs, {}))), None)
