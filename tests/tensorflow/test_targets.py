"""`check --for`, `adapt`, `set-batch` and TensorFlow.js files, against the real consumers."""

import json

import consumers
import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from models import export
from support import building, compute, v1

raw = tf.raw_ops


def numbers(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype("float32")


PICTURE, KERNEL, VECTOR = numbers(1, 6, 6, 4), numbers(3, 3, 4, 4) / 3, numbers(4) + 2


def is_right(got, want):
    return (
        got is not None
        and got.squeeze().shape == want.squeeze().shape
        and np.allclose(got.squeeze(), want.squeeze(), 1e-3, 1e-4)
    )


def passes(graft, path, target):
    return graft("check", path, "--for", target, check=False).returncode == 0


def graph_of(build, shape=PICTURE.shape, switches=True):
    with building(switches) as graph:
        tf.identity(build(v1.placeholder(tf.float32, shape, "x")), "y")
    return graph.as_graph_def()


@pytest.fixture(scope="module", name="exports")
def keras_exports(tmp_path_factory):
    def pictures():
        x = keras.Input((8, 8, 3))
        fine = layers.BatchNormalization()(
            layers.Conv2D(4, 3, padding="same", dilation_rate=2, activation="hard_swish")(x)
        )
        gate = layers.Dense(4, activation="sigmoid")(layers.GlobalAveragePooling2D()(fine))
        coarse = layers.MaxPool2D()(keras.ops.leaky_relu(fine) * layers.Reshape((1, 1, 4))(1 - gate))
        return keras.Model(
            x, layers.Conv2D(3, 1, activation="softmax")(layers.Concatenate()([fine, layers.UpSampling2D()(coarse)]))
        )

    def sequences():
        return keras.Sequential(
            [
                keras.Input((5, 4)),
                layers.Bidirectional(layers.GRU(3, return_sequences=True)),
                layers.SimpleRNN(3, return_sequences=True),
                layers.LSTM(3),
                layers.Dense(2, "gelu"),
            ]
        )

    found = {}
    for build in (pictures, sequences):
        keras.utils.set_random_seed(1)
        model, folder = build(), tmp_path_factory.mktemp(build.__name__) / "model"
        model.export(str(folder), verbose=False)
        x = numbers(1, *model.input_shape[1:])
        found[build.__name__] = folder, x, model(x).numpy()
    return found


def run_in(target, graft, path, x, like):
    if target != "tensorflow-2.8":
        return {"opencv": consumers.in_opencv, "tfjs": consumers.in_tfjs, "tflite": consumers.in_tflite}[target](
            path, x
        )
    info = json.loads(graft("info", path, "--json").stdout)
    return consumers.in_tensorflow_2_8(path, x, like, [info[side][0]["tensor"] for side in ("inputs", "outputs")])


@pytest.mark.parametrize("name", ["pictures", "sequences"])
@pytest.mark.parametrize(
    ("target", "suffix"), [("opencv", ".pb"), ("tfjs", ".json"), ("tflite", ""), ("tensorflow-2.8", "")]
)
def test_an_adapted_export_gives_what_keras_gave(graft, exports, name, target, suffix):
    (source, x, y), out = exports[name], graft.folder / f"adapted{suffix}"
    done = graft("edit", source, "-o", out, "-e", "set-batch 1", "-e", f"adapt {target}", check=False)
    if (name, target) == ("sequences", "opencv"):
        assert done.returncode == 1 and "which OpenCV lacks" in done.stderr and not out.exists()
        return
    assert done.returncode == 0, done.stderr
    assert is_right(run_in(target, graft, out, x, y), y)
    assert passes(graft, out, target)


@pytest.mark.parametrize(
    ("name", "target", "runs"),
    [("pictures", "tflite", True), ("sequences", "tflite", False), ("pictures", "tensorflow-2.8", False)],
)
def test_check_agrees_on_an_export_as_it_stands(graft, exports, name, target, runs):
    source, x, y = exports[name]
    assert is_right(run_in(target, graft, source, x, y), y) == passes(graft, source, target) == runs


def conv(x, padding="SAME", **more):
    return tf.nn.conv2d(x, KERNEL, 1, padding, **more)


def mean(x, axes=(1, 2), keep=False):
    return tf.reduce_mean(x, axes, keep)


def twice(first, second):
    return lambda x: second(first(x))


def upsampled(x, down, across):
    return tf.repeat(tf.repeat(x, down, 1), across, 2)


PAD = [[0, 0], [1, 1], [1, 1], [0, 0]]
# What OpenCV gets right, what `adapt` mends, and what it has to refuse.
OPENCV_FORMS = {
    "runs": {
        "per-channel": lambda x: (conv(x) - VECTOR) * VECTOR.reshape(1, 1, 1, 4) / 2,
        "gate": lambda x: x * tf.sigmoid(conv(mean(x, keep=True))),
        "dense": lambda x: tf.nn.softmax(tf.reshape(conv(x), [1, 144]) @ numbers(144, 3) + numbers(3)),
        "batch-norm": lambda x: twice(
            lambda _: tf.math.rsqrt(tf.constant(VECTOR) + 0.1) * VECTOR,
            lambda i: conv(x) * i + (VECTOR - tf.constant(VECTOR) * i),
        )(x),
        "atrous": lambda x: tf.nn.atrous_conv2d(conv(x), KERNEL, 2, "SAME"),
        "leaky": lambda x: tf.maximum(x, x * 0.2),
        "shared-product": twice(conv, lambda c: c * VECTOR * c),
        "gate-from-vector": lambda x: conv(x * tf.reshape(tf.sigmoid(mean(conv(x)) @ numbers(4, 4)) * 2, [1, 1, 1, 4])),
        "scaled-convolution": lambda x: tf.nn.bias_add(conv(x), VECTOR) * VECTOR + 2,
        "crop": lambda x: conv(x)[:, 1:-1, 2:, :],
    },
    "mended": {
        "from-constant": lambda x: VECTOR - conv(x),
        "over-data": lambda x: 2 / (x + 3),
        "neg-rsqrt-pow": lambda x: -tf.math.rsqrt(x**2 + 1),
        "maximum": lambda x: tf.minimum(tf.maximum(conv(tf.maximum(x, 0.0)), -1e9), 0.5),
        "dilated": lambda x: conv(x, dilations=[1, 2, 3, 1]),
        "zero-bias": lambda x: tf.nn.conv2d(x, tf.constant(0.5, shape=KERNEL.shape), 1, "SAME"),
        "picture-softmax": lambda x: tf.nn.softmax(conv(x)),
        "channel-broadcast": lambda x: conv(x) * mean(conv(x), 3, True),
        "shared-bias": twice(conv, lambda c: tf.nn.bias_add(c, VECTOR) + c),
        "shared-scale": twice(conv, lambda c: c * VECTOR + c),
        "scale-then-number": lambda x: tf.nn.relu(conv(x)) * VECTOR + 2,
        "gate-then-crop": twice(conv, lambda c: (c * tf.reshape(tf.tanh(mean(c)), [1, 1, 1, 4]))[:, 1:, :-1, :]),
        "upsampled-twice": lambda x: upsampled(upsampled(conv(x), 2, 3), 2, 2),
        "upsampled-and-flat": lambda x: tf.reshape(upsampled(conv(x), 3, 2), [1, -1]) @ numbers(864, 2),
        "input-squared": lambda x: x * x,
        "hard-gate": lambda x: conv(x * tf.reshape(tf.nn.relu6(mean(conv(x)) + 3) / 6, [1, 1, 1, 4])),
        "shared-dense": twice(lambda x: mean(conv(x)) @ numbers(4, 4), lambda d: (d + VECTOR) * tf.nn.relu(d)),
        "two-denses": lambda x: mean(conv(x)) @ numbers(4, 4) + mean(x * x) @ numbers(4, 4),
        "pad-then-same": lambda x: conv(tf.pad(x, PAD)),
        "shared-pad": twice(lambda x: tf.pad(x, PAD), lambda p: conv(p) + p),
        "transposed-weights": lambda x: tf.matmul(mean(conv(x)), numbers(3, 4), transpose_b=True),
        "axes-from-the-end": lambda x: mean(conv(x), [-3, -2]),
        "flatten-first": lambda x: tf.reshape(x, [1, 144]) @ numbers(144, 3),
        "crop-first": lambda x: x[:, 1:4, 1:4, :],
        "stopped": lambda x: tf.stop_gradient(conv(x)) * x,
    },
    "refused": {
        "clip by channel": lambda x: tf.maximum(tf.minimum(x, 0.5), VECTOR - 2),
        "maximum of two": lambda x: tf.maximum(x, conv(x)),
        "symmetric": lambda x: tf.pad(conv(x), PAD, "SYMMETRIC"),
        "per-pixel": lambda x: conv(x) * numbers(1, 6, 6, 4),
        "flipped": lambda x: conv(x)[:, :, :, ::-1],
        "swapped": lambda x: tf.transpose(conv(x), [0, 2, 1, 3]),
        "unflatten": lambda x: conv(tf.reshape(mean(conv(x)) @ numbers(4, 36), [1, 3, 3, 4])),
    },
}


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind, forms in OPENCV_FORMS.items() for name in forms])
def test_opencv_form(graft, kind, name):
    graph = graph_of(OPENCV_FORMS[kind][name])
    want, given, out = compute(graph, "y:0", {"x:0": PICTURE}), graft.store(graph), graft.folder / "adapted.pb"
    assert is_right(consumers.in_opencv(given, PICTURE), want) == passes(graft, given, "opencv") == (kind == "runs")
    done = graft("edit", given, "-o", out, "-e", "adapt opencv", check=False)
    assert done.returncode == (kind == "refused"), done.stderr
    assert kind == "refused" or is_right(consumers.in_opencv(out, PICTURE), want)


@pytest.mark.parametrize("build", [lambda x: tf.nn.leaky_relu(conv(x)), twice(conv, lambda c: c * tf.tanh(c))])
def test_opencv_needs_some_defaults_written_out(graft, build):
    graph, out = graph_of(build), graft.folder / "adapted.pb"
    want, bare = compute(graph, "y:0", {"x:0": PICTURE}), adapted(graft, graph, "strip-defaults")
    assert not is_right(consumers.in_opencv(out, PICTURE), want) and not passes(graft, out, "opencv")
    adapted(graft, bare, "adapt opencv")
    assert is_right(consumers.in_opencv(out, PICTURE), want)


def test_opencv_gets_a_dilated_depthwise_convolution(graft):
    """Only some of TensorFlow's kernels run the attr, so the right result comes from the spelling that all run."""
    attrs = {"filter": KERNEL, "strides": [1] * 4, "padding": "SAME"}
    dilated = graph_of(lambda x: raw.DepthwiseConv2dNative(input=x, dilations=[1, 2, 2, 1], **attrs))
    spread = graph_of(lambda x: tf.nn.depthwise_conv2d(x, dilations=[2, 2], **attrs))
    adapted(graft, dilated, "adapt opencv")
    want = compute(spread, "y:0", {"x:0": PICTURE})
    assert is_right(consumers.in_opencv(graft.folder / "adapted.pb", PICTURE), want)


def adapted(graft, graph, *steps):
    graft("edit", graft.store(graph), "-o", graft.folder / "adapted.pb", *(f"--step={step}" for step in steps))
    return v1.GraphDef.FromString((graft.folder / "adapted.pb").read_bytes())


EQUIVALENTS = """Erfc Softsign Softplus Selu LogSoftmax Neg Square Rsqrt Reciprocal Expm1 Log1p
    Sinh Cosh Tan Asinh Atanh Atan Asin Acos Rint"""


@pytest.mark.parametrize("target", ["tflite", "tfjs", "onnx", "opencv"])
def test_other_spellings_compute_the_same(graft, target):
    lacking = {"opencv": {"Erfc", "LogSoftmax", "Log1p", "Asinh", "Atanh"}, "tflite": {"Erfc"}}.get(target, set())
    types = [name for name in EQUIVALENTS.split() if name not in lacking]

    def each_applied(x):
        results = [
            v1.get_default_graph().create_op(name, [x * x + 0.1 if name == "Rsqrt" else x]).outputs[0] for name in types
        ]
        return tf.concat(results, 1)

    graph = graph_of(each_applied)
    result = adapted(graft, graph, f"adapt {target}")
    assert {node.op for node in graph.node} - {node.op for node in result.node}
    assert is_right(*(compute(each, "y:0", {"x:0": PICTURE}) for each in (result, graph)))


@pytest.mark.parametrize(
    "equation", ["abcd,de->abce", "abcd,aecd->acbe", "...d,de->...e", "abcd,de->e", "abcd->db", "abcd,abcd->"]
)
def test_einsum_becomes_a_product(graft, equation):
    def build(x):
        second = numbers(4, 3) if ",de" in equation else tf.tanh(x)
        return raw.Einsum(inputs=[x, second] if "," in equation else [x], equation=equation)

    graph, feeds = graph_of(build, [None, 6, 6, 4]), {"x:0": numbers(2, 6, 6, 4)}
    result = adapted(graft, graph, "adapt tensorflow-1.14")
    assert "Einsum" not in {node.op for node in result.node}
    np.testing.assert_allclose(compute(result, "y:0", feeds), compute(graph, "y:0", feeds), 1e-4, 1e-5)


def looped(x):
    rows = tf.TensorArray(tf.float32, 6).unstack(tf.transpose(x, [1, 0, 2, 3]))
    start = tf.zeros([x.shape[0], 6, 4])
    return tf.while_loop(
        lambda i, _: i < 6, lambda i, h: (i + 1, tf.tanh(tf.concat([h, rows.read(i)], 2) @ numbers(8, 4))), (0, start)
    )[1]


BATCHED = {
    "merged": lambda x: tf.reshape(tf.reshape(x, [x.shape[0] * 36, 4]) @ numbers(4, 2), [x.shape[0], 2, 36]),
    "rest-open": lambda x: tf.reshape(x, [x.shape[0], -1]) @ numbers(144, 2),
    "time-major": lambda x: tf.transpose(tf.reshape(tf.transpose(x, [1, 0, 2, 3]), [6, x.shape[0], 24]), [1, 0, 2]),
    "token": lambda x: tf.concat([np.tile(numbers(1, 1, 6, 4), [x.shape[0], 1, 1, 1]), x], 1),
    "filled": lambda x: x + tf.fill(x.shape, 0.5),
    "sliced": lambda x: tf.ensure_shape(tf.slice(x, [0, 1, 0, 0], [x.shape[0], 2, 6, 4]), [x.shape[0], 2, 6, 4]),
    "upsampled": lambda x: tf.nn.conv2d_transpose(x, numbers(2, 2, 3, 4), [x.shape[0], 12, 12, 3], 2),
    "switch-loop": looped,
    "while": looped,
}


@pytest.mark.parametrize("name", BATCHED)
@pytest.mark.parametrize(("old", "new"), [(1, "3"), (2, "3"), (2, "?")])
def test_set_batch_gives_what_a_graph_of_that_size_gives(graft, name, old, new):
    before, wanted = (graph_of(BATCHED[name], [size, 6, 6, 4], name != "while") for size in (old, 3))
    feeds = {"x:0": numbers(3, 6, 6, 4)}
    got = compute(adapted(graft, before, f"set-batch {new}"), "y:0", feeds)
    np.testing.assert_allclose(got, compute(wanted, "y:0", feeds), 1e-5, 1e-6)


def test_a_table_reaches_tfjs_and_comes_back(graft):
    with building() as graph:
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [3.0, 4.0]), -1.0)
        tf.identity(table.lookup(v1.placeholder(tf.string, [None], "x")), "y")
    web, saved = graft.folder / "model.json", graft.folder / "saved"
    graft(
        "edit",
        graft.store(graph.as_graph_def()),
        "-o",
        web,
        "-e",
        "set-signature serving_default --input x=x --output y=y",
    )
    assert consumers.in_tfjs(web, np.array(["b", "c"]), "y").tolist() == [4, -1]
    graft("edit", web, "-o", saved)
    loaded = tf.saved_model.load(str(saved))
    assert loaded.signatures["serving_default"](x=tf.constant(["a"]))["y"].numpy().tolist() == [3]


def test_a_table_that_a_call_fills_reaches_tfjs_filled(graft, tmp_path):
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["tea", "jam"], [7, 8]), -1)
    words = np.array(["jam", "tea", "eel"])
    source = export(tmp_path / "in", lambda m, x: m.table.lookup(x), tf.constant(words), table=table)
    assert (
        graft("edit", source, "-o", tmp_path / "m.json", "-e", "inline StatefulPartitionedCall", check=False).returncode
        == 1
    )
    graft("edit", source, "-o", tmp_path / "m.json", "-e", "adapt tfjs")
    graft("edit", tmp_path / "m.json", "-o", tmp_path / "again.json", "-e", "rename-key x words")
    for name in "m.json", "again.json":
        assert consumers.in_tfjs(tmp_path / name, words).tolist() == [8, 7, -1]


def test_outputs_of_one_op_are_each_their_own_in_tfjs(graft, tmp_path):
    with tf.Graph().as_default() as graph:
        tf.split(tf.compat.v1.placeholder(tf.float32, [2], "x"), 2, name="halves")
    signature = "set-signature serving_default --input x=x --output a=halves:0 --output b=halves:1 --output c=x"
    graft("edit", graft.store(graph.as_graph_def()), "-o", tmp_path / "m.json", "-e", signature)
    found = [consumers.in_tfjs(tmp_path / "m.json", np.float32([3, 4]), key).tolist() for key in "abc"]
    assert found == [[3], [4], [3, 4]]
