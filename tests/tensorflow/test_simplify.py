"""simplify on random graphs that are full of what its passes look for: the outputs must stay the same.

GRAFT_MODELS sets how many graphs, and SEED which.
"""

import functools
import os
import random

import numpy as np
import pytest
import tensorflow as tf
from support import building, compute, v1

MODELS = range(int(os.environ.get("GRAFT_MODELS", "40")))
SIDE = 4
raw = tf.raw_ops


class Network:
    """Its layers all keep the shape [batch, SIDE, SIDE, SIDE], so that a wrong axis shows as a wrong value."""

    def __init__(self, rng, flag):
        self.rng, self.flag = rng, flag

    def numbers(self, *shape, low=-1.0):
        return np.float32([self.rng.uniform(low, 1) for _ in range(int(np.prod(shape)))]).reshape(shape)

    def amount(self):
        shape = self.rng.choice([(), (1,), (SIDE,), (SIDE,), (SIDE, 1), (1, 1, 1, SIDE), (SIDE, 1, 1), (SIDE, SIDE)])
        value = self.rng.choice([self.numbers(*shape, low=0.3)] * 4 + [np.zeros(shape), np.ones(shape)])
        constant = tf.constant(value, tf.float32)
        return self.rng.choice(
            [lambda: constant, lambda: tf.identity(constant), lambda: tf.sqrt(constant * constant)]
        )()

    def product(self, x, _):
        kernel, matrix = self.numbers(3, 3, SIDE, SIDE) / 3, self.numbers(SIDE, SIDE)
        padding = [[0, 0], [1, 1], [1, 1], [0, 0]]
        return self.rng.choice(
            [
                lambda: tf.nn.conv2d(x, kernel, 1, "SAME"),
                lambda: tf.nn.conv2d(tf.pad(x, padding), kernel, 1, "VALID"),
                lambda: tf.nn.depthwise_conv2d(x[..., :2], self.numbers(3, 3, 2, 2), [1, 1, 1, 1], "SAME"),
                lambda: tf.nn.conv2d_transpose(x, kernel, tf.shape(x), 1),
                lambda: tf.nn.atrous_conv2d(x, kernel, 2, "SAME"),
                lambda: tf.matmul(x, matrix, transpose_b=self.rng.random() < 0.5),
                lambda: tf.matmul(matrix, x, transpose_a=self.rng.random() < 0.5),
                lambda: tf.einsum(self.rng.choice(["abcd,de->abce", "abcd,ed->abec", "...d,de->...e"]), x, matrix),
                lambda: tf.reshape(tf.reshape(x, [-1, SIDE]) @ matrix, tf.shape(x)),
            ]
        )()

    def affine(self, x, _):
        kind = self.rng.choice([tf.add, tf.add, tf.subtract, tf.multiply, tf.multiply, tf.divide, tf.nn.bias_add])
        if kind is tf.nn.bias_add:
            return kind(x, self.numbers(SIDE), self.rng.choice(["NHWC", "NCHW"]))
        if kind is tf.divide:
            return x / self.numbers(*self.rng.choice([(), (SIDE,)]), low=0.5)
        return kind(*self.rng.sample([x, self.amount()], 2))

    def norm(self, x, _):
        scale, offset, mean = (self.numbers(SIDE) for _ in range(3))
        variance = tf.constant(self.numbers(SIDE, low=0.5))
        if self.rng.random() < 0.5:
            return tf.nn.batch_normalization(x, mean, variance, offset, scale, 1e-3)
        order = self.rng.choice(["NHWC", "NHWC", "NCHW"])
        return v1.nn.fused_batch_norm(x, scale, offset, mean, variance, data_format=order, is_training=False)[0]

    def activation(self, x, _):
        return self.rng.choice(
            [tf.nn.relu, tf.nn.relu6, tf.negative, tf.negative, tf.tanh, tf.identity, tf.stop_gradient]
        )(x)

    def layout(self, x, _):
        axis = self.rng.randint(1, 3)
        return self.rng.choice(
            [
                lambda: tf.transpose(x, [0, *self.rng.sample([1, 2, 3], 3)]),
                lambda: tf.reshape(tf.reshape(x, [tf.shape(x)[0], -1]), [-1, SIDE, SIDE, SIDE]),
                lambda: tf.squeeze(tf.expand_dims(x, axis), [axis]),
                lambda: tf.concat(tf.split(x, 2, axis)[:: self.rng.choice([1, -1])], axis),
                lambda: tf.stack(tf.unstack(x, SIDE, axis), self.rng.randint(1, 3)),
                lambda: tf.cast(tf.cast(x, tf.float64), tf.float32),
                lambda: x[:, :, :: self.rng.choice([1, -1])],
                lambda: x / tf.cast(tf.shape(x)[self.rng.randint(0, 3)], tf.float32),
            ]
        )()

    def join(self, x, other):
        kind = self.rng.choice(
            [tf.add, tf.subtract, tf.maximum, lambda a, b: tf.add_n([a, b]), lambda a, b: a * tf.tanh(b)]
        )
        with tf.control_dependencies([other] if self.rng.random() < 0.3 else []):
            return kind(x, other)

    def flow(self, x, other):
        decided = self.rng.choice([self.flag, tf.constant(2) > self.rng.randint(0, 3)])
        first, second = (functools.partial(self.block, other=other, seed=self.rng.random()) for _ in range(2))
        return self.rng.choice(
            [
                lambda: tf.cond(decided, lambda: first(x), lambda: second(x)),
                lambda: tf.where(decided, first(x), other),
                lambda: tf.while_loop(
                    lambda n, _: n < 2, lambda n, v: (n + 1, tf.ensure_shape(first(v), x.shape)), (0, x)
                )[1],
                lambda: tf.function(lambda a, b: Network(random.Random(1), decided).affine(a, b) + b, autograph=False)(
                    x, other
                ),
            ]
        )()

    def block(self, x, other, seed):
        """The same layers each time that it is traced."""
        inner = Network(random.Random(seed), self.flag)
        for _ in range(3):
            x = inner.layer(x, other, with_flow=False)
        return x

    def layer(self, x, other, with_flow=True):
        kinds = [self.product, self.product, self.affine, self.affine, self.affine, self.norm, self.activation]
        y = self.rng.choice([*kinds, self.layout, self.join, self.flow if with_flow else self.activation])(x, other)
        y.set_shape([None, SIDE, SIDE, SIDE])
        return y


@pytest.mark.parametrize("number", MODELS)
def test_a_random_graph_keeps_its_outputs_and_a_second_run_changes_nothing(graft, number):
    rng = random.Random(f"{os.environ.get('SEED', '0')}/{number}")
    with building(switches=number % 2 == 0) as graph:
        network = Network(rng, v1.placeholder_with_default(True, [], "flag"))
        tensors = [v1.placeholder(tf.float32, [None, SIDE, SIDE, SIDE], "x")]
        for _ in range(30):
            tensors.append(
                network.layer(tensors[-1] if rng.random() < 0.9 else rng.choice(tensors), rng.choice(tensors))
            )
        outputs = [tf.identity(tensor, name="y").name for tensor in [tensors[-1], *rng.sample(tensors, 2)]]
    before = graph.as_graph_def(add_shapes=number % 3 == 0)
    out, again = graft.folder / "out.pb", graft.folder / "again.pb"
    step = "simplify" + "".join(f" --to {name}" for name in outputs)
    graft("edit", graft.store(before), "-o", out, "-e", step)
    graft("edit", out, "-o", again, "-e", step)
    after = v1.GraphDef.FromString(out.read_bytes())
    assert len(after.node) < len(before.node)
    assert v1.GraphDef.FromString(again.read_bytes()) == after
    for batch, flag in [(1, True), (3, False)]:
        feeds = {"x:0": network.numbers(batch, SIDE, SIDE, SIDE)}
        feeds |= {"flag:0": flag} if any(node.name == "flag" for node in after.node) else {}
        wanted = compute(before, outputs, feeds | {"flag:0": flag})
        for got, want in zip(compute(after, outputs, feeds), wanted, strict=True):
            np.testing.assert_allclose(got, want, atol=1e-4 * max(1, abs(want).max()))
