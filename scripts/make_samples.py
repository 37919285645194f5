"""Writes the start page's sample graphs. Run: scripts/with-tensorflow python scripts/make_samples.py"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
SAMPLES = Path(__file__).resolve().parents[1] / "resources" / "samples"


def convnet() -> None:
    """An untrained image classifier with a residual block, and dropout behind a training switch."""
    random = np.random.default_rng(0)

    def weights(name: str, *shape: int) -> tf.Tensor:
        return tf.constant(random.normal(0, 0.1, shape), tf.float32, name=name)

    def convolve(scope: str, source: tf.Tensor, channels: int) -> tf.Tensor:
        with v1.name_scope(scope):
            filtered = v1.nn.conv2d(source, weights("kernel", 3, 3, source.shape[-1], channels), padding="SAME")
            return tf.nn.relu(tf.nn.bias_add(filtered, weights("bias", channels)))

    image = v1.placeholder(tf.uint8, [None, 28, 28, 3], name="image")
    is_training = v1.placeholder(tf.bool, [], name="is_training")
    with v1.name_scope("preprocess"):
        scaled = tf.subtract(tf.divide(tf.cast(image, tf.float32), 255.0, name="scale"), 0.5, name="centre")
    stem = v1.nn.max_pool(convolve("stem", scaled, 8), 2, 2, "VALID", name="pool")
    with v1.name_scope("block"):
        summed = tf.add(stem, convolve("conv2", convolve("conv1", stem, 8), 8), name="skip")
    features = tf.reduce_mean(summed, [1, 2], name="features")
    kept = v1.cond(is_training, lambda: v1.nn.dropout(features, rate=0.25, seed=1), lambda: features, name="dropout")
    with v1.name_scope("classifier"):
        logits = tf.nn.bias_add(tf.matmul(kept, weights("kernel", 8, 10)), weights("bias", 10), name="logits")
    tf.nn.softmax(logits, name="probabilities")


def loop() -> None:
    """Newton's method for a square root."""
    x = v1.placeholder(tf.float32, [], name="x")

    def is_rough(guess: tf.Tensor) -> tf.Tensor:
        return tf.abs(guess * guess - x) > 1e-5 * x

    def improve(guess: tf.Tensor) -> tf.Tensor:
        return (guess + x / guess) / 2

    tf.identity(v1.while_loop(is_rough, improve, [tf.maximum(x, 1.0, name="guess")], name="newton"), name="root")


def write(build: Callable[[], None]) -> None:
    with tf.Graph().as_default() as graph:
        build()
    (SAMPLES / f"{build.__name__}.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))


if __name__ == "__main__":
    v1.disable_control_flow_v2()
    SAMPLES.mkdir(exist_ok=True)
    write(convnet)
    write(loop)
