"""Steps that change what a model takes and gives compute what NumPy and the original model do."""

import json

import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from support import building, compute, v1

X = np.float32([[1, 2, 3], [-4, 5e4, 1e-6]])


def edited_model(graft, module, *steps, signature=None):
    tf.saved_model.save(module, graft.folder / "given", signatures=signature)
    graft("edit", graft.folder / "given", "-o", graft.folder / "edited", *(f"--step={step}" for step in steps))
    return tf.saved_model.load(graft.folder / "edited")


@pytest.mark.parametrize(
    "formula",
    ["x - 1 - 2", "x / 2 / 4", "1 + x * 2", "(1 + x) * 2", "-x ** 2", "2 ** -1.0 * x", "x - -1e-3", "x*1e+2-3"],
)
def test_a_formula_means_what_it_does_in_python(graft, formula):
    with building() as graph:
        tf.identity(v1.placeholder(tf.float32, [2, 3], "x"), "y")
    edited, _ = graft.edit(graph.as_graph_def(), f"insert x '{formula}'")
    np.testing.assert_allclose(compute(edited, "y:0", {"x:0": X}), eval(formula, {"x": X}), rtol=1e-6)


@pytest.mark.parametrize("formula", ["x / 255", "x - 128", "(x - 128) * 2", "x * x", "-x"])
def test_arithmetic_on_bytes_does_not_wrap(graft, formula):
    with building() as graph:
        tf.identity(v1.placeholder(tf.float32, [3], "x"), "y")
    edited, _ = graft.edit(graph.as_graph_def(), f"insert x '{formula}' --dtype uint8")
    given = np.uint8([0, 127, 255])
    np.testing.assert_allclose(compute(edited, "y:0", {"x:0": given}), eval(formula, {"x": np.float32(given)}))


def test_labels_come_from_a_file_as_windows_saves_it(graft):
    with building() as graph:
        tf.identity(v1.placeholder(tf.float32, [2, 3], "x"), "y")
    labels = graft.folder / "labels.txt"
    labels.write_bytes("\ufeffcat\r\ndog\r\nhéron\r\n".encode())
    step = f"add-output y label --as 'GatherV2(load(\"{labels}\"), ArgMax(-x, 1), 0)'"
    edited, _ = graft.edit(graph.as_graph_def(), step)
    found = compute(edited, "label:0", {"x:0": np.float32([[1, 2, 3], [3, 2, 1]])})
    assert [label.decode() for label in found] == ["cat", "héron"]


class Dense(tf.Module):
    def __init__(self):
        self.kernel = tf.Variable(np.float32([[1, 2], [3, 4], [5, 6]]), name="kernel")
        self.bias = tf.Variable(np.float32([1, -1]), name="bias")

    @tf.function(input_signature=[tf.TensorSpec([None, 3], name="x")])
    def scores(self, x):
        return {"y": x @ self.kernel + self.bias}


def test_a_method_becomes_a_signature(graft):
    module = Dense()
    loaded = edited_model(graft, module, "serve-method scores", signature={})
    np.testing.assert_array_equal(loaded.signatures["serving_default"](x=X)["y"], module.scores(X)["y"])
    methods = json.loads(graft("info", graft.folder / "given", "--json").stdout)["methods"]
    assert [(method["name"], method["inputs"][0]["shape"]) for method in methods] == [("scores", [-1, 3])]


def test_a_classifier_gets_another_number_of_classes(graft):
    module = Dense()
    kernel, bias = np.arange(12, dtype=np.float32).reshape(3, 4), np.float32([1, 2, 3, 4])
    steps = [f"set-value {name} '{value.tolist()}' --resize" for name, value in [("kernel", kernel), ("bias", bias)]]
    loaded = edited_model(graft, module, *steps, signature=module.scores)
    np.testing.assert_allclose(loaded.signatures["serving_default"](x=X)["y"], X @ kernel + bias, rtol=1e-6)
    assert loaded.signatures["serving_default"].structured_outputs["y"].shape.as_list() == [None, 4]

    half = graft("edit", graft.folder / "given", "-o", graft.folder / "half", f"--step={steps[0]}", check=False)
    assert half.returncode == 1
    assert not (graft.folder / "half").exists()


class Accumulator(tf.Module):
    def __init__(self):
        self.total = tf.Variable(tf.zeros([3]))

    @tf.function(input_signature=[tf.TensorSpec([3], name="x")])
    def step(self, x):
        before = self.total * 1
        self.total.assign(self.total * 0.5)
        self.total.assign_add(x)
        return {"y": self.total - 3 * before}


def test_exposed_state_is_what_the_model_remembered(graft):
    module = Accumulator()
    loaded = edited_model(graft, module, "expose-state", signature=module.step)
    state = tf.zeros([3])
    for x in [*X, *X]:
        given = loaded.signatures["serving_default"](x=x, state_0=state)
        state = given["next_state_0"]
        np.testing.assert_allclose(given["y"], module.step(x)["y"], rtol=1e-6)
        np.testing.assert_allclose(state, module.total, rtol=1e-6)


def test_channels_come_first_at_both_ends(graft):
    with building() as graph:
        tf.cumsum(v1.placeholder(tf.float32, [None, 2, 4, 3], "x"), axis=3, name="y")
    edited, _ = graft.edit(graph.as_graph_def(), "channels-first")
    x = np.arange(24, dtype=np.float32).reshape(1, 3, 2, 4)
    np.testing.assert_array_equal(compute(edited, "y:0", {"x:0": x}), x.cumsum(axis=1))


@pytest.mark.parametrize("trains_when", [True, False])
@pytest.mark.parametrize("switches", [True, False])
def test_a_training_flag_is_known_by_what_it_does(graft, trains_when, switches):
    with building(switches) as graph:
        x, mode = v1.placeholder(tf.float32, [2, 3], "x"), v1.placeholder(tf.bool, [], "mode")
        branches = [lambda: x + tf.random.normal([2, 3]), lambda: x * 2]
        chosen = tf.cond(mode, *branches[:: 1 if trains_when else -1])
        tf.identity(v1.nn.dropout(chosen, rate=v1.placeholder(tf.float32, [], "rate")), "y")
    edited, _ = graft.edit(graph.as_graph_def(), "for-inference")
    np.testing.assert_array_equal(compute(edited, "y:0", {"x:0": X}), X * 2)


def test_keras_2_reads_its_own_files(graft):
    model = tf_keras.Sequential([tf_keras.layers.LSTM(2, input_shape=(2, 3), name="memory")])
    model.save(graft.folder / "old.h5")
    graft("convert", graft.folder / "old.h5", "-o", graft.folder / "converted")
    loaded = tf.saved_model.load(graft.folder / "converted")
    [given] = loaded.signatures["serving_default"](tf.constant(X[None])).values()
    np.testing.assert_allclose(given, model(X[None]), atol=1e-6)
