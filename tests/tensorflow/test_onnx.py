"""ONNX files, against TensorFlow's numbers in ONNX Runtime, and against ONNX's checker.

ROUNDS sets how many random Keras models are converted, and SEED which.
"""

import collections
import json
import os
import random
import re
import sys
from pathlib import Path

import keras
import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
from keras import layers
from onnx_cases import CASES, X, numbers
from support import building, compute, v1

onnxruntime.set_default_logger_severity(4)
MANUAL = Path(__file__).resolve().parents[2] / "docs/onnx.md"
# These only hold a graph together, or pass their input on.
PLUMBING = """Placeholder Const Identity IdentityN StopGradient PreventGradient Snapshot EnsureShape CheckNumerics Print
PlaceholderWithDefault DeepCopy PartitionedCall StatefulPartitionedCall RandomUniform RandomStandardNormal"""
# Each has the lowering of a type that a case has.
TWINS = """BiasAddV1 FusedBatchNorm FusedBatchNormV2 BatchMatMul BatchMatMulV3 HashTable LookupTableFind MatrixSetDiag
MatrixSetDiagV2 NonMaxSuppressionV2 If While Case ParallelConcat"""


def run(path, feeds):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return session.run(None, {end.name: feeds for end in session.get_inputs()})


def types_in(path):
    return collections.Counter(node.op_type for node in onnx.load(path).graph.node)


def assert_close(got, want):
    assert (got.shape, got.dtype) == (want.shape, want.dtype)
    np.testing.assert_allclose(got, want, 0, 2e-5 * abs(want[np.isfinite(want)]).max(initial=0) + 1e-7)


def graph_of(name, shape, is_behind_pool):
    """Behind a pool, the input is held with its channels first."""
    with building(switches=not name.startswith("functional")) as graph:
        x = v1.placeholder(tf.float32, shape, "x")
        results = tf.nest.flatten(CASES[name](tf.nn.max_pool(x, [2, 1], 1, "SAME") if is_behind_pool else x))
        for index, result in enumerate(results):
            tf.identity(tf.cast(result, tf.float32), f"y{index}")
        v1.tables_initializer()
    return graph.as_graph_def(), [f"y{index}" for index in range(len(results))]


@pytest.mark.parametrize("is_open", [False, True], ids=["fixed", "open-behind-a-pool"])
@pytest.mark.parametrize("name", CASES)
def test_a_lowering_gives_what_tensorflow_gives(graft, name, is_open):
    graph, outputs = graph_of(name, [None, None, None, 4] if is_open else X.shape, is_open)
    out = graft.folder / "out.onnx"
    graft("edit", graft.store(graph), "-o", out, "-e", "set-outputs " + " ".join(outputs))
    with v1.Session(graph=tf.Graph()) as session:
        tf.import_graph_def(graph, name="")
        session.run("init_all_tables")
        wanted = session.run([f"{output}:0" for output in outputs], {"x:0": X})
    for index, (got, want) in enumerate(zip(run(out, X), wanted, strict=True)):
        print("output", index)
        assert_close(got, np.asarray(want))


SUMS = {
    "buckets": (lambda x: tf.raw_ops.Bucketize(input=x, boundaries=[0.5]), [None, 3]),
    "no-buckets": (lambda x: tf.raw_ops.Bucketize(input=x, boundaries=[]), [None, 3]),
    "bits": (lambda x: tf.bitwise.bitwise_xor(tf.cast(x, tf.int32), 5), [None, 3]),
    "bits-of-unknown-rank": (lambda x: tf.bitwise.bitwise_xor(tf.cast(x, tf.int32), 5), None),
    "computed-axis": (lambda x: tf.reduce_sum(x, tf.shape(x)[0] * 0 - 1), [None, 3]),
}


@pytest.mark.parametrize("name", SUMS)
def test_a_sum_over_no_elements_has_tensorflows_shape(graft, name):
    compute_from, shape = SUMS[name]
    with building() as graph:
        tf.identity(compute_from(v1.placeholder(tf.float32, shape, "x")), "y")
    out = graft.folder / "out.onnx"
    graft("convert", graft.store(graph.as_graph_def()), "-o", out)
    for x in np.zeros((0, 3), "float32"), np.ones((2, 3), "float32"):
        with v1.Session(graph=graph) as session:
            assert_close(run(out, x)[0], session.run("y:0", {"x:0": x}))


@pytest.mark.parametrize("op", [tf.shape, tf.rank, tf.ones_like, tf.reduce_sum], ids=lambda op: op.__name__)
def test_an_input_of_unknown_rank_is_not_taken_for_a_scalar(graft, op):
    with building() as graph:
        tf.identity(op(v1.placeholder(tf.float32, None, "x")), "y")
    out = graft.folder / "out.onnx"
    graft("convert", graft.store(graph.as_graph_def()), "-o", out)
    for x in X, X[0, 0], np.asarray(X[0, 0, 0, 0]):
        with v1.Session(graph=graph) as session:
            assert_close(run(out, x)[0], np.asarray(session.run("y:0", {"x:0": x})))


@pytest.mark.parametrize("axis", [0, 1, -1, -2])
def test_an_input_of_unknown_rank_has_the_axis_that_is_searched(graft, axis):
    with building() as graph:
        tf.argmax(v1.placeholder(tf.float32, None, "x"), axis, name="y")
    out = graft.folder / "out.onnx"
    graft("convert", graft.store(graph.as_graph_def()), "-o", out)
    x = X[0, 0] if axis in (1, -2) else X[0, 0, 0]
    assert_close(run(out, x)[0], np.asarray(x.argmax(axis)))


@pytest.mark.parametrize("padding", ["SAME", "VALID", [[0, 0], [2, 1], [0, 2], [0, 0]]], ids=str)
@pytest.mark.parametrize("stride", [1, 2, 3, 4])
def test_a_transposed_convolution_takes_an_open_picture_to_a_fixed_size(graft, stride, padding):
    large, kernel = numbers(2, 12, 13, 2), numbers(3, 2, 2, 4)
    with building() as graph:
        small = tf.nn.conv2d(large, kernel, stride, padding)
        tf.nn.conv2d_transpose(
            v1.placeholder(tf.float32, [None] * 4, "x"), kernel, large.shape, stride, padding, name="y"
        )
    with v1.Session(graph=graph) as session:
        x = session.run(small)
        want = session.run("y:0", {"x:0": x})
    out = graft.folder / "out.onnx"
    graft("convert", graft.store(graph.as_graph_def()), "-o", out, "--to", "y")
    assert_close(run(out, x)[0], want)


def test_every_type_in_the_manual_has_a_case():
    seen = set((PLUMBING + " " + TWINS).split())
    for name in CASES:
        graph = graph_of(name, [None, None, None, 4], False)[0]
        seen |= {node.op for node in graph.node} | {node.op for f in graph.library.function for node in f.node_def}
    assert set(re.findall(r"\w+", MANUAL.read_text().split("-->")[1])) - seen == set()


def random_layer(draw, rank):
    size, window = draw.randint(1, 5), {"strides": draw.randint(1, 2), "padding": draw.choice(["same", "valid"])}
    activation = draw.choice([None, "relu", "gelu", "hard_swish", "swish", "softmax", "tanh", "hard_sigmoid", "elu"])
    recurrent = {"return_sequences": draw.random() < 0.8, "go_backwards": draw.random() < 0.3}
    options = [
        lambda: layers.Dense(size, activation),
        # Behind a Resizing layer, Keras would export a trainable one in training mode.
        lambda: layers.BatchNormalization(trainable=False),
        lambda: layers.LayerNormalization(center=draw.random() < 0.7, scale=draw.random() < 0.7, epsilon=0.1),
    ]
    if rank > 2:
        convolving = {"kernel_size": draw.randint(1, 3), "activation": activation}

        def kind(name):
            return getattr(layers, name.format(f"{rank - 2}D"))

        options += [
            lambda: kind("Conv{}")(size, **convolving, **window),
            lambda: kind("Conv{}")(size, **convolving, dilation_rate=2, padding="same"),
            lambda: kind("Conv{}Transpose")(size, **convolving, **window),
            lambda: kind(draw.choice(["MaxPooling{}", "AveragePooling{}"]))(draw.randint(2, 3), **window),
            lambda: kind(draw.choice(["GlobalAveragePooling{}", "GlobalMaxPooling{}"]))(keepdims=draw.random() < 0.5),
            lambda: kind("ZeroPadding{}")(1),
            lambda: kind("UpSampling{}")(2),
            lambda: layers.Permute([*draw.sample(range(1, rank - 1), rank - 2), rank - 1]),
        ]
    if rank == 3:
        options += [
            lambda: layers.LSTM(size, **recurrent),
            lambda: layers.GRU(size, reset_after=draw.random() < 0.7, **recurrent),
            lambda: layers.SimpleRNN(size, **recurrent),
            lambda: layers.Bidirectional(
                draw.choice([layers.LSTM, layers.GRU])(size, return_sequences=draw.random() < 0.5)
            ),
            lambda: lambda x: layers.MultiHeadAttention(2, size)(x, x, use_causal_mask=draw.random() < 0.5),
        ]
    if rank == 4:
        options += [
            lambda: layers.DepthwiseConv2D(depth_multiplier=draw.randint(1, 2), **convolving, **window),
            lambda: layers.Resizing(7, 9, draw.choice(["bilinear", "nearest"])),
        ]
    return draw.choice(options)()


@pytest.mark.parametrize("number", range(int(os.environ.get("ROUNDS", "12"))))
def test_a_random_keras_model(graft, number):
    draw = random.Random(f"{os.environ.get('SEED', '1')} {number}")
    keras.backend.clear_session()
    keras.utils.set_random_seed(number)
    sizes = [
        draw.randint(28, 31) if rank < 2 else 28 for rank in [draw.choice([0, 0, 1, 1, 1])] for _ in range(rank + 1)
    ]
    x = hidden = keras.Input([*(size if draw.random() < 0.5 else None for size in sizes), 3])
    for _ in range(3):
        try:
            result = random_layer(draw, len(hidden.shape))(hidden)
        except ValueError:
            pytest.skip("a window is larger than its picture")
        keeps_sizes = result.shape == hidden.shape and None not in result.shape[1:]
        hidden = draw.choice([layers.Add, layers.Concatenate])()([hidden, result]) if keeps_sizes else result
    model, numbers = keras.Model(x, hidden), np.random.default_rng(number)
    for weight in model.weights:
        weight.assign(weight + numbers.normal(0, 0.2, weight.shape))
    value, folder = numbers.normal(0, 1, [2, *sizes, 3]).astype("float32"), graft.folder / "model"
    try:
        want = model(value).numpy()
    except (ValueError, tf.errors.InvalidArgumentError):
        pytest.skip("a window is larger than its picture")
    model.export(str(folder), verbose=False)
    graft("convert", folder, "-o", graft.folder / "out.onnx", "--opset", draw.choice([13, 15, 17, 17]))
    (got,) = run(graft.folder / "out.onnx", value)
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want, 0, 2e-4 * abs(want).max(initial=0) + 1e-6)


def test_layers_are_one_node_each_and_channels_stay_first(graft):
    x = keras.Input((8, 8, 3))
    hidden = layers.UpSampling2D()(layers.Conv2D(4, 3, activation="hard_swish")(x))
    hidden = layers.LayerNormalization()(layers.Reshape((-1, 4))(layers.Conv2D(4, 3)(hidden)))
    model = keras.Model(x, layers.LSTM(3)(layers.Bidirectional(layers.GRU(2, return_sequences=True))(hidden)))
    model.export(str(graft.folder / "model"), verbose=False)
    graft("convert", graft.folder / "model", "-o", out := graft.folder / "out.onnx")
    wanted = {"Conv": 2, "HardSwish": 1, "Resize": 1, "LayerNormalization": 1, "GRU": 1, "LSTM": 1, "Loop": 0, "Add": 0}
    assert {name: types_in(out)[name] for name in wanted} == wanted


def test_what_cannot_be_written_is_named_and_no_file_is_left(graft):
    with building() as graph:
        tf.linalg.inv(v1.placeholder(tf.float32, [3, 3], "x"), name="culprit")
    source, out = graft.store(graph.as_graph_def()), graft.folder / "out.onnx"
    done = graft("convert", source, "-o", out, check=False)
    assert done.returncode == 1 and "culprit is a MatrixInverse" in done.stderr and not out.exists()
    (problem,) = json.loads(graft("check", source, "--for", "onnx", "--json", check=False).stdout)["problems"]
    assert problem["op"] == "culprit"


def test_the_file_is_quantised_verified_and_compared_in_onnx_runtime(graft, monkeypatch):
    monkeypatch.setenv("GRAFT_PYTHON", sys.executable)
    with building() as graph:
        hidden = tf.nn.conv2d(v1.placeholder(tf.float32, X.shape, "x"), np.tile(X[0, :3, :3, :, None], 32), 1, "SAME")
        tf.nn.max_pool(tf.tanh(tf.nn.relu(hidden, "bend") / 9), 2, 2, "SAME", name="y")
    source, out, samples = graft.store(graph.as_graph_def()), graft.folder / "out.onnx", graft.folder / "samples"
    samples.mkdir()
    np.save(samples / "x.npy", X)
    flags = "--int8", "--samples", samples, "--verify", "--tolerance", 0.05
    assert "in ONNX Runtime" in graft("convert", source, "-o", out, *flags).stdout and types_in(out)["QuantizeLinear"]
    graft("edit", source, "-o", out, "-e", "set-type bend Elu")
    assert json.loads(graft("compare", source, out, "--json", check=False).stdout)["first_difference"]["op"] == "bend"
    assert run(out, X)[0].shape == compute(graph.as_graph_def(), "y:0", {"x:0": X}).shape
