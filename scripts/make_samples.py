"""Writes the start page's sample graphs. Run: scripts/with-tensorflow python scripts/make_samples.py"""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import keras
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


def faulty() -> None:
    """A classifier whose softmax is spelt out naively, so that it overflows for bright pictures."""
    random = np.random.default_rng(0)

    def dense(scope: str, source: tf.Tensor, units: int) -> tf.Tensor:
        with v1.name_scope(scope):
            kernel = tf.constant(random.normal(0, 0.7, [source.shape[-1], units]), tf.float32, name="kernel")
            return tf.nn.bias_add(tf.matmul(source, kernel), tf.constant(np.zeros(units), tf.float32, name="bias"))

    colour = v1.placeholder(tf.float32, [None, 3], name="colour")
    logits = dense("classifier", tf.nn.relu(dense("hidden", colour, 16), name="features"), 4)
    with v1.name_scope("normalise"):
        powers = tf.exp(logits)
        shares = powers / tf.reduce_sum(powers, -1, keepdims=True)
    tf.identity(shares, name="probabilities")


def drawing(label: int, random: np.random.Generator) -> np.ndarray:
    """A light shape on a dark ground, with values from 0 to 1."""
    y, x = (np.mgrid[:32, :32] - random.uniform(12, 20, (2, 1, 1))) / random.uniform(7, 11)
    outlines = [
        np.hypot(x, y) < 1,
        np.maximum(abs(x), abs(y)) < 0.9,
        (abs(x) < (y + 1) / 2) & (y < 1),
        (np.minimum(abs(x), abs(y)) < 0.3) & (np.maximum(abs(x), abs(y)) < 1),
    ]
    pixels: np.ndarray = np.where(outlines[label][..., None], random.uniform(0.6, 1, 3), random.uniform(0, 0.3, 3))
    return pixels


def shapes() -> None:
    """A small Keras classifier, trained here on drawings, with its labels and a picture of each class."""
    names = ["circle", "square", "triangle", "cross"]
    random = np.random.default_rng(0)
    keras.utils.set_random_seed(0)
    layers = keras.layers
    image = keras.Input((32, 32, 3), name="image")
    stem = layers.Conv2D(8, 3, 2, "same", activation="relu", name="stem")(image)
    body = layers.Conv2D(16, 3, 2, "same", activation="relu", name="down")(stem)
    body = layers.Add(name="skip")([body, layers.Conv2D(16, 3, 1, "same", activation="relu", name="mix")(body)])
    model = keras.Model(image, layers.Dense(4, name="scores")(layers.GlobalMaxPool2D(name="pool")(body)), name="shapes")
    model.compile(keras.optimizers.Adam(0.005), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    labels = random.integers(0, 4, 4000)
    model.fit(np.stack([drawing(label, random) for label in labels]), labels, epochs=8, verbose=0)

    with tempfile.TemporaryDirectory() as folder:
        keras.Model(model.input, model.output, name="shapes").export(f"{folder}/shapes", verbose=False)
        shutil.make_archive(str(SAMPLES / "shapes"), "zip", folder, "shapes")
    (SAMPLES / "labels.txt").write_text("".join(f"{name}\n" for name in names))
    (SAMPLES / "pictures").mkdir(exist_ok=True)
    for label, name in enumerate(names):
        pixels = np.uint8(255 * drawing(label, random)).repeat(2, 0).repeat(2, 1)
        (SAMPLES / "pictures" / f"{name}.png").write_bytes(tf.io.encode_png(pixels).numpy())


def write(build: Callable[[], None]) -> None:
    with tf.Graph().as_default() as graph:
        build()
    (SAMPLES / f"{build.__name__}.pb").write_bytes(graph.as_graph_def().SerializeToString(deterministic=True))


if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    shapes()
    v1.disable_control_flow_v2()
    write(faulty)
    write(convnet)
    write(loop)
