"""Random ops for the differential test of shape inference. A case builds a few ops from what it draws."""

import numpy as np
import tensorflow as tf
from support import v1

raw = tf.raw_ops
CASES = []


def case(build):
    CASES.append(build)
    return build


class Draw:
    """Seeded choices. Each Placeholder hides some of its true shape, and `feeds` holds a value for it."""

    def __init__(self, random, feeds):
        self.random, self.feeds = random, feeds
        self.int, self.choice = random.randint, random.choice

    def flag(self):
        return self.random.random() < 0.5

    def dims(self, least=0, most=4):
        return [self.int(1, 5) for _ in range(self.int(least, most))]

    def axis(self, dims):
        return self.int(-len(dims), len(dims) - 1)

    def tensor(self, dims, dtype=tf.float32):
        hiding = self.choice([0, 0, 0.3, 0.5])
        declared = [None if self.random.random() < hiding else d for d in dims]
        x = v1.placeholder(dtype, None if self.random.random() < 0.05 else declared)
        self.feeds[x] = np.zeros(dims, dtype.as_numpy_dtype)
        return x

    def number(self, value):
        """Mostly a constant, and sometimes a value that is known only when it is fed."""
        if self.random.random() < 0.85:
            return tf.constant(value, tf.int32)
        x = v1.placeholder(tf.int32, np.shape(value))
        self.feeds[x] = value
        return x

    def vector(self, values):
        """A constant, or packed from numbers."""
        return tf.stack([self.number(v) for v in values]) if values and self.flag() else self.number(values)

    def broadcastable(self, dims):
        return [1 if self.random.random() < 0.3 else d for d in dims[self.int(0, len(dims)) :]]


@case
def broadcasting(d):
    dims = d.dims()
    a, b = d.tensor(d.broadcastable(dims)), d.tensor(d.broadcastable(dims))
    d.choice([raw.AddV2, raw.Mul, raw.Less, raw.SquaredDifference, raw.Equal])(x=a, y=b)
    raw.SelectV2(condition=d.tensor(d.broadcastable(dims), tf.bool), t=a, e=b)
    raw.Select(condition=d.tensor(d.choice([dims, dims[:1], []]), tf.bool), x=d.tensor(dims), y=d.tensor(dims))
    raw.BroadcastGradientArgs(s0=raw.Shape(input=a), s1=raw.Shape(input=b))
    raw.BroadcastTo(input=a, shape=d.vector(dims))
    raw.AddN(inputs=[d.tensor(dims), d.tensor(dims)])
    raw.Bitcast(input=a, type=d.choice([tf.int32, tf.uint8]))


@case
def windows(d):
    size, stride, padding = [d.int(1, 3), d.int(1, 3)], d.int(1, 3), d.choice(["SAME", "VALID"])
    channels, strides = d.int(1, 3), [1, stride, stride, 1]
    x, kernel = d.tensor([d.int(1, 2), d.int(6, 12), d.int(6, 12), channels]), d.tensor([*size, channels, d.int(1, 3)])
    pads = [[0, 0], [d.int(0, 2), 1], [0, d.int(0, 2)], [0, 0]]
    results = [
        tf.nn.conv2d(x, kernel, strides, d.choice([padding, pads])),
        raw.DepthwiseConv2dNative(input=x, filter=kernel, strides=strides, padding=padding),
        d.choice([tf.nn.max_pool2d, tf.nn.avg_pool2d])(x, size, strides, padding),
    ]
    tf.gradients(results, [x, kernel])
    raw.Conv2D(input=x, filter=kernel, strides=[1] * 4, padding=padding, dilations=[1, 2, d.int(1, 2), 1])
    raw.MaxPoolV2(input=x, ksize=d.number([1, *size, 1]), strides=strides, padding=padding)
    tf.image.extract_patches(x, [1, *size, 1], strides, [1, 1, 2, 1], padding)
    raw.Dilation2D(input=x, filter=d.tensor([*size, channels]), strides=strides, rates=[1, 2, 1, 1], padding=padding)
    margins = d.number([[0, 0], [1, 2], [0, 1], [0, 0]])
    fused = {"input": x, "paddings": margins, "filter": kernel, "mode": "REFLECT", "strides": strides}
    raw.FusedPadConv2D(**fused, padding=padding)
    raw.FusedResizeAndPadConv2D(**fused, size=d.vector([d.int(4, 9), 5]), padding=padding)
    volume = d.tensor([1, d.int(3, 6), d.int(3, 6), 4, channels])
    raw.Conv3D(input=volume, filter=d.tensor([*size, 2, channels, 2]), strides=[*strides, 1], padding=padding)
    raw.MaxPool3D(input=volume, ksize=[1, *size, 2, 1], strides=[*strides, 1], padding=padding)


@case
def normalisation(d):
    dims, layout = d.dims(4, 4), d.choice(["NHWC", "NCHW"])
    x, channels = d.tensor(dims), [dims[layout.index("C")]]
    given = [d.tensor(channels) for _ in range(4)]
    y = v1.nn.fused_batch_norm(x, *given, data_format=layout, is_training=d.flag())[0]
    tf.gradients(raw.BiasAdd(value=y, bias=given[0], data_format=layout), [x, given[0]])
    raw.SoftmaxCrossEntropyWithLogits(features=d.tensor(dims[:2]), labels=d.tensor(dims[:2]))
    raw.SparseSoftmaxCrossEntropyWithLogits(features=d.tensor(dims[:2]), labels=d.tensor(dims[:1], tf.int32))


@case
def products(d):
    m, k, n = d.dims(3, 3)
    batch, turn_a, turn_b = d.dims(0, 2), d.flag(), d.flag()
    a, b = [k, m] if turn_a else [m, k], [n, k] if turn_b else [k, n]
    raw.MatMul(a=d.tensor(a), b=d.tensor(b), transpose_a=turn_a, transpose_b=turn_b)
    raw.BatchMatMulV2(x=d.tensor(batch + a), y=d.tensor(d.broadcastable(batch) + b), adj_x=turn_a, adj_y=turn_b)
    raw.Einsum(inputs=[d.tensor([*batch, m, k]), d.tensor([k, n])], equation="...ab,bc->c...a")
    raw.Einsum(inputs=[d.tensor([m, m, k])], equation="aab->ba")
    raw.Qr(input=d.tensor([*batch, m, n]), full_matrices=d.flag())
    raw.Svd(input=d.tensor([*batch, m, n]), full_matrices=d.flag())
    tf.linalg.diag(tf.linalg.diag_part(d.tensor([*batch, m, n])))


@case
def reductions(d):
    dims = d.dims(1)
    x, axes = d.tensor(dims), d.random.sample(range(-len(dims), 0), d.int(0, len(dims)))
    y = d.choice([raw.Sum, raw.Mean, raw.Max, raw.Prod])(input=x, axis=d.number(axes), keep_dims=d.flag())
    tf.gradients(y, x)
    raw.ArgMax(input=x, dimension=d.number(d.axis(dims)))
    raw.TopKV2(input=x, k=d.number(d.int(1, dims[-1])))
    raw.UnsortedSegmentSum(data=x, segment_ids=d.tensor(dims[: d.int(1, 2)], tf.int32), num_segments=d.number(3))


@case
def reshaping(d):
    dims = d.dims(1)
    x, order = d.tensor(dims), d.random.sample(range(len(dims)), len(dims))
    target = [dims[axis] for axis in order]
    if d.flag():
        target[d.axis(dims)] = -1
    raw.Reshape(tensor=x, shape=d.vector(target))
    raw.Reshape(tensor=x, shape=[raw.Shape(input=x)[0], -1])
    raw.Reshape(tensor=x, shape=tf.concat([raw.Shape(input=x)[:-1], [1, dims[-1]]], 0))
    tf.gradients(raw.Transpose(x=x, perm=d.number(order)), x)
    axis = d.int(-len(dims) - 1, len(dims))
    raw.Squeeze(input=raw.ExpandDims(input=x, axis=d.number(axis)), axis=d.choice([[], [axis]]))
    tf.gradients(raw.Tile(input=x, multiples=d.vector([d.int(1, 2) for _ in dims])), x)
    tf.gradients(raw.Pad(input=x, paddings=d.number([[d.int(0, 2), d.int(0, 2)] for _ in dims])), x)


@case
def joining(d):
    dims = d.dims(1)
    axis, lengths = d.axis(dims), d.dims(2, 3)
    parts = [d.tensor([n if at == axis % len(dims) else dim for at, dim in enumerate(dims)]) for n in lengths]
    whole = raw.ConcatV2(values=parts, axis=d.number(axis))
    tf.gradients(whole, parts)
    sizes = [d.choice([lengths[0], -1]), *lengths[1:]]
    raw.SplitV(value=whole, size_splits=d.number(sizes), axis=axis, num_split=len(sizes))
    raw.Split(axis=d.number(axis), value=d.tensor(dims), num_split=d.choice([1, dims[axis]]))
    raw.Unpack(value=raw.Pack(values=[d.tensor(dims), d.tensor(dims)], axis=axis), num=2, axis=axis)
    raw.DynamicPartition(data=d.tensor(dims), partitions=d.tensor(dims[:1], tf.int32), num_partitions=2)
    raw.DynamicStitch(indices=[d.number([0, 2]), d.number(1)], data=[d.tensor([2, *dims]), d.tensor(dims)])


def slice_entry(d, dim):
    if d.random.random() < 0.3:
        return d.number(d.int(-dim, dim - 1))
    begin, end = (d.choice([None, d.number(d.int(-7, 7))]) for _ in range(2))
    return slice(begin, end, d.choice([None, 2, -1, -3]))


@case
def slicing(d):
    dims = d.dims(1)
    x = d.tensor(dims)
    entries = [slice_entry(d, dim) for dim in dims]
    start = d.int(0, len(dims))
    entries[start : d.int(start, len(dims))] = [...]
    entries.insert(d.int(0, len(entries)), None)
    tf.gradients(x[tuple(entries)], x)
    raw.Fill(dims=tf.reshape(raw.Shape(input=x)[slice_entry(d, len(dims))], [-1]), value=0)
    begin = [d.int(0, dim) for dim in dims]
    sizes = [d.int(-1, dim - at) for dim, at in zip(dims, begin, strict=True)]
    raw.Slice(input=x, begin=d.vector(begin), size=d.vector(sizes))


@case
def gathering(d):
    dims = d.dims(1)
    x, batch = d.tensor(dims), d.int(0, len(dims) - 1)
    indices = d.tensor(dims[:batch] + d.dims(0, 2), tf.int32)
    raw.GatherV2(params=x, indices=indices, axis=d.number(d.int(batch, len(dims) - 1)), batch_dims=batch)
    raw.GatherNd(params=x, indices=d.tensor([*d.dims(0, 2), d.int(1, len(dims))], tf.int32))
    tf.one_hot(d.tensor(dims, tf.int32), d.number(3), axis=d.int(-1, len(dims)))
    raw.Where(condition=d.tensor(dims, tf.bool))


@case
def images(d):
    block = d.int(2, 3)
    x = d.tensor([d.int(1, 2), block * d.int(1, 3), block * d.int(1, 3), d.int(1, 3)])
    raw.DepthToSpace(input=raw.SpaceToDepth(input=x, block_size=block), block_size=block)
    margins = [[1, block - 1], [0, 0]]
    y = raw.SpaceToBatchND(input=x, block_shape=[block, block], paddings=d.number(margins))
    raw.BatchToSpaceND(input=y, block_shape=[block, block], crops=d.number(margins))
    d.choice([raw.ResizeBilinear, raw.ResizeNearestNeighbor])(images=x, size=d.vector(d.dims(2, 2)))
    raw.ResizeBilinear(images=x, size=tf.cast(tf.cast(raw.Shape(input=x)[1:3], tf.float32) * 1.3, tf.int32))
    tf.image.crop_and_resize(x, d.tensor([2, 4]), d.tensor([2], tf.int32), d.vector(d.dims(2, 2)))
    sound = d.tensor([d.int(20, 60), d.int(1, 2)])
    raw.AudioSpectrogram(input=sound, window_size=d.int(4, 20), stride=d.int(1, 9))
    raw.IRFFT(
        input=raw.RFFT(input=d.tensor([2, 8]), fft_length=d.number([2 * block])), fft_length=d.number([2 * block])
    )


@case
def arithmetic_on_sizes(d):
    x = d.tensor(d.dims(1))
    shape = raw.Shape(input=x)
    combine = d.choice([tf.add, tf.subtract, tf.multiply, tf.math.floordiv, tf.math.floormod, tf.maximum, tf.minimum])
    raw.RandomUniform(shape=tf.abs(combine(shape, d.choice([-3, -2, 2, 3]))), dtype=tf.float32)
    raw.Fill(dims=[tf.reduce_prod(shape), raw.Size(input=x), raw.Rank(input=x), tf.gather(shape, 0)], value=False)
    compare = d.choice([tf.less, tf.less_equal, tf.greater, tf.greater_equal, tf.equal, tf.not_equal])
    raw.Fill(dims=tf.where(compare(shape, 3), shape, 2), value=0)
    raw.Fill(dims=[d.choice([tf.reduce_sum, tf.reduce_max, tf.reduce_min])(shape)], value=0)
    raw.Range(start=d.number(d.int(-3, 0)), limit=shape[-1], delta=d.int(1, 3))
    raw.Range(start=0.0, limit=d.int(1, 30) / 10, delta=d.choice([0.1, 0.3, 0.7]))


@case
def control_flow(d):
    dims = d.dims(1, 3)
    x, other, chosen = d.tensor(dims), d.tensor(d.choice([dims, d.dims()])), d.tensor([], tf.bool)
    tf.cond(chosen, lambda: x + 1, lambda: -other)
    tf.function(lambda a: tf.stack([a, a]), autograph=False)(x)
    scalar, anything = tf.TensorShape([]), tf.TensorShape(None)
    step = d.choice([tf.negative, lambda a: tf.concat([a, a], -1), lambda a: a[None]])
    tf.while_loop(lambda i, *_: i < 2, lambda i, a, b: (i + 1, step(a), a), (0, x, x), (scalar, anything, anything))
    tf.map_fn(tf.square, x)
