"""Functions of a picture of four channels that between them use every op that Graft lowers to ONNX."""

import numpy as np
import tensorflow as tf
from support import v1

raw = tf.raw_ops


def numbers(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype("float32")


X = numbers(2, 6, 8, 4)


def ints(x):
    return tf.cast(x * 9, tf.int32)


def odd(x):
    return ints(x[..., ::-1]) * 2 + 1


def each(names, *inputs, **attrs):
    def call(name):
        function = getattr(raw, name)
        return function(**dict(zip(function.__wrapped__.__code__.co_varnames, inputs, strict=False)), **attrs)

    return [call(name) for name in names.split()]


def boxes(x):
    corners = tf.reshape(x, [-1, 4])[:40]
    return corners, corners[:, 0] + corners[:, 3], 30, 0.1


def looping(x):
    def step(count, value):
        with tf.control_dependencies([raw.Assert(condition=count < 99, data=[count + 1])]):
            value = value * tf.constant(0.5)
        return count + 1, tf.cond(
            tf.reduce_sum(value) > 0, lambda: value - 1, lambda: tf.nn.avg_pool(value, 2, 1, "SAME") + x
        )

    return tf.while_loop(lambda count, _: count < tf.shape(x)[1], step, [0, x])[1]


def arrays(x):
    rows = tf.TensorArray(tf.float32, tf.shape(x)[1], clear_after_read=False).unstack(x[0])
    grown = tf.TensorArray(tf.float32, 0, dynamic_size=True, clear_after_read=False).write(0, x[0]).write(1, -x[1])
    return tf.map_fn(tf.cumsum, x), rows.read(2), rows.gather([3, 1]), rows.size(), grown.concat()


def lists(x):
    pushed = raw.EmptyTensorList(element_shape=-1, max_num_elements=-1, element_dtype=tf.float32)
    pushed = raw.TensorListPushBack(input_handle=pushed, tensor=x)
    rows = tf.TensorArray(tf.float32, tf.shape(x)[1]).unstack(x[0])
    return tf.map_fn(tf.cumsum, x), rows.gather([3, 1]), rows.concat(), raw.TensorListLength(input_handle=pushed)


def table(x):
    filler = tf.lookup.KeyValueTensorInitializer(np.int64([1, -3, 5]), [0.5, 2.0, -7.0])
    return tf.lookup.StaticHashTable(filler, 9.0).lookup(tf.cast(ints(x), tf.int64))


def windows(x):
    kernel = numbers(3, 2, 4, 2)
    return [
        tf.nn.conv2d(tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]]), kernel, [2, 1], "VALID") + [1, 2],
        tf.nn.conv2d(x, kernel[:, :, :2], 2, "SAME"),
        tf.nn.atrous_conv2d(x, kernel, 2, "SAME"),
        tf.nn.depthwise_conv2d(x, kernel, [1, 2, 2, 1], "SAME"),
        tf.nn.conv1d(x[0], kernel[0], 1, "SAME", dilations=3),
        tf.nn.conv3d(x[None], kernel[None], [1] * 5, "SAME"),
        tf.nn.conv2d_transpose(x, numbers(3, 3, 2, 4), tf.shape(x) * [1, 2, 2, 0] + [0, 0, 0, 2], 2),
        tf.nn.conv3d_transpose(x[None], numbers(1, 2, 2, 4, 4), tf.shape(x[None]), 1)
        if x.shape.is_fully_defined()
        else tf.nn.conv3d_transpose(tf.reshape(x, [1, *X.shape]), numbers(1, 2, 2, 4, 4), [1, *X.shape], 1),
        tf.nn.avg_pool(x, 3, 2, "SAME"),
        tf.nn.max_pool(x, [2, 3], 1, "VALID"),
        tf.nn.avg_pool3d(x[None], 2, 1, "SAME"),
        tf.nn.max_pool3d(x[None], 2, 2, "SAME"),
        tf.nn.max_pool_with_argmax(x + numbers(*X.shape) / 99, 2, 2, "VALID", include_batch_in_index=True),
    ]


SIGNED = "Abs Asin Acos Atan Asinh Atanh Ceil Floor Round Rint Cos Cosh Sin Sinh Tan Tanh Elu Selu Erf Exp Neg Relu"
REAL = "Add AddV2 Sub Mul RealDiv Maximum Minimum SquaredDifference Atan2"
DIVISIONS = "Div FloorDiv FloorMod Mod TruncateMod"
CASES = {
    "unary": lambda x: each(SIGNED + " Sigmoid Sign Softplus Softsign Square LeakyRelu Reciprocal Inv", x),
    "positive": lambda x: each("Acosh Log Sqrt Rsqrt Relu6", x * 3 + 4.5),
    "zeros-before-max-pool": lambda x: [
        tf.nn.max_pool2d(tf.pad(-abs(x), [[0, 0], [1, 1], [1, 0], [0, 0]]), 2, 2, "VALID"),
        tf.nn.max_pool1d(
            raw.PadV2(input=-abs(x[0]), paddings=[[0, 0], [1, 1], [0, 0]], constant_values=0.0), 2, 2, "VALID"
        ),
    ],
    "not-finite": lambda x: each("IsNan IsInf IsFinite", tf.math.log(tf.round(x))),
    "binary": lambda x: each(f"{REAL} {DIVISIONS}", x, x[:1, :, :1] + 0.01) + each("Pow", abs(x), x[0, 0, 0]),
    "integer": lambda x: each(DIVISIONS + " TruncateDiv BitwiseAnd BitwiseOr BitwiseXor", ints(x), odd(x)),
    "shifts": lambda x: each("LeftShift RightShift", ints(x), abs(odd(x))),
    "comparing": lambda x: each("Equal NotEqual Less LessEqual Greater GreaterEqual", ints(x), odd(x)),
    "logical": lambda x: [each("LogicalAnd LogicalOr", x > 0, x[0] < 0.5), ~(x > 0), each("All Any", x > -0.9, [1, 3])],
    "choosing": lambda x: [
        tf.where(x > 0, x[0], 2.0),
        v1.where(x[:, 0, 0, 0] > x[0, 0, 0, 0], x, -x),
        raw.ClipByValue(t=x, clip_value_min=-0.5, clip_value_max=0.2),
        each("AddN", [x, x * x, -x]),
        raw.AccumulateNV2(inputs=[x, x], shape=None),
        tf.nn.bias_add(x, numbers(4)),
    ],
    "reducing": lambda x: [
        each("Sum Mean Max Min Prod EuclideanNorm", x, [1, 2]),
        each("Sum Mean", ints(x), [0, -1], keep_dims=True),
        each("ArgMax ArgMin", x + numbers(*X.shape), 1),
        each("Softmax LogSoftmax", x),
        tf.cumsum(x, 2, True, True),
        tf.math.top_k(x, 2),
        raw.NthElement(input=x, n=1),
        each("Unique UniqueWithCounts", tf.reshape(ints(x), [-1])),
    ],
    "reshaping": lambda x: [
        tf.reshape(x, [tf.shape(x)[0], -1, 2]),
        tf.squeeze(tf.transpose(x[:, :1], [2, 1, 3, 0]), 1)[..., None],
        each("Shape Size Rank ZerosLike OnesLike", x),
        tf.shape_n([x, x[0]]),
        tf.fill(tf.shape(x)[:2], x[0, 0, 0, 0]),
        tf.broadcast_to(x[0, 0], tf.broadcast_dynamic_shape(tf.shape(x), [1])),
        tf.range(tf.shape(x)[1]),
        raw.LinSpace(start=x[0, 0, 0, 0], stop=2.0, num=5),
        tf.space_to_batch(x, [2, 3], [[1, 1], [0, 1]]),
        tf.batch_to_space(x, [2], [[1, 0]]),
    ],
    "slicing": lambda x: [
        x[1, ..., None, ::-2, 1:3],
        x[:, tf.shape(x)[0] - 3, tf.shape(x)[0] :],
        tf.slice(x, [0, 1, 2, 0], [-1, 2, 3, 4]),
        tf.slice(x, tf.shape(x) // 3, [1, -1, 2, 2]),
        tf.split(x, 2, 3),
        tf.split(x, [1, -1], 1),
        tf.unstack(x, axis=-1),
        tf.stack([x, -x], 2),
        tf.concat([x, x[..., :1]], -1),
        raw.Concat(concat_dim=1, values=[x, x]),
        [tf.pad(x, [[0, 0], [2, 1], [0, 3], [1, 0]], mode, 0.5) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")],
        tf.tile(x, [2, 1, 3, 1]),
        tf.reverse(x, [1, -1]),
        tf.reverse_sequence(x, [3, 5], 2),
    ],
    "indexing": lambda x: [
        tf.gather(x, [3, 0, 3], axis=3),
        raw.Gather(params=x, indices=[[1], [0]]),
        tf.gather(x, [[5, 0], [1, 1]], batch_dims=1),
        tf.gather_nd(x, [[1, 2], [0, 5]]),
        [tf.one_hot(ints(x), 3, axis=axis) for axis in (-1, 1)],
        tf.where(x > 0.9),
        tf.scatter_nd([[2], [2]], x[:, 0, 0], [3, 4]),
        each("TensorScatterUpdate TensorScatterAdd", x, [[1]], x[:1]),
        raw.SparseToDense(sparse_indices=[0, 3], output_shape=[5], sparse_values=x[:, 0, 0, 0], default_value=7.0),
        raw.SparseTensorDenseAdd(a_indices=np.int64([[0, 1]]), a_values=[2.0], a_shape=np.int64([2, 4]), b=x[:, 0, 0]),
        each("SegmentSum SegmentProd SegmentMax SegmentMin SegmentMean", x[0], [0, 0, 1, 3, 3, 3]),
        each(
            "UnsortedSegmentSum UnsortedSegmentProd UnsortedSegmentMax UnsortedSegmentMin", x[0], [1, 0, -1, 1, 2, 2], 3
        ),
        each("Bincount DenseBincount", abs(ints(x[0, 0, 0])), 6, x[0, 0, 1]),
        tf.linalg.set_diag(x[:, :4], x[:, :4, 0]),
        raw.Bucketize(input=x, boundaries=[-0.5, 0.25]),
    ],
    "products": lambda x: [
        tf.reshape(tf.ensure_shape(x, X.shape), [2, -1]) @ numbers(192, 3) + numbers(3),
        tf.matmul(x, x, adjoint_a=True),
        tf.matmul(x[0, 0], x[1, 1], transpose_b=True),
        tf.tensordot(x, numbers(4, 3), 1),
        tf.einsum("aBcd,aecd->Be", x, x),
        tf.linalg.det(x[:, :, :4]),
    ],
    "windows": windows,
    "normalising": lambda x: [
        v1.nn.fused_batch_norm(x, *[abs(x[0, 0, row]) + 1 for row in range(4)], is_training=False)[0],
        tf.nn.lrn(x, 1, 2, 0.5, 0.75),
    ],
    "images": lambda x: [
        [
            each("ResizeBilinear ResizeNearestNeighbor", x, size, align_corners=aligns, half_pixel_centers=halves)
            for size in ([12, 16], [5, 11])
            for aligns, halves in ((False, False), (True, False), (False, True))
        ],
        each("SpaceToDepth DepthToSpace", x, 2),
    ],
    "suppression": lambda x: [
        each("NonMaxSuppressionV3", *boxes(x), 0.0),
        each("NonMaxSuppressionV4", *boxes(x), 0.0, pad_to_max_output_size=True),
        each("NonMaxSuppressionV5", *boxes(x), 0.0, 0.0),
    ],
    "switches": looping,
    "functional-loop": looping,
    "functional-case": lambda x: tf.switch_case(tf.shape(x)[0] - 1, [lambda: x, lambda: -x, lambda: x * x]),
    "arrays": arrays,
    "functional-lists": lists,
    "table": table,
}
