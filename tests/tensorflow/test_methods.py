"""After an edit, no method of the loaded object answers with the old numbers in the edit's place."""

import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from models import assert_close, export, served

X = np.float32([-4, 0.5, 9])
EDIT = "rewrite Relu(x) Relu6(x)"


def traced(function):
    return tf.function(function, input_signature=[tf.TensorSpec([3], name="x")], autograph=False)


@pytest.fixture
def source(tmp_path):
    """The signature calls `decode`, and `deep.part.encode`, which saving traces anew. Nothing calls `aside`."""
    root = tf.Module()
    root.deep, root.gain = tf.Module(), tf.Variable(2.0)
    root.deep.part = tf.Module()
    encode = root.deep.part.encode = tf.function(lambda x: tf.nn.relu(x * root.gain, name="act"), autograph=False)
    encode.get_concrete_function(tf.TensorSpec([2]))
    root.decode = traced(lambda x: tf.add(x, 1, name="plus"))
    root.aside = traced(lambda x: tf.nn.relu(x))
    root.serve = traced(lambda x: {"y": root.decode(encode(x))})
    tf.saved_model.save(root, str(tmp_path / "in"), root.serve)
    return tmp_path / "in"


def edit(graft, source, name, *steps):
    out = source.with_name(name)
    return out, graft("edit", source, "-o", out, *(f"--step={step}" for step in steps)).stderr


def test_a_method_that_lacks_the_edit_goes_and_one_that_has_it_stays(graft, source):
    out, warnings = edit(graft, source, "out", EDIT, "set-type plus Sub")
    loaded = tf.saved_model.load(str(out))
    assert_close(loaded.decode(X), X - 1)
    assert_close(loaded.aside(X), np.maximum(X, 0))
    assert not hasattr(loaded.deep.part, "encode")
    assert "loses the method deep.part.encode," in warnings and "aside" in warnings


@pytest.mark.parametrize(
    "saves", [[["inline", EDIT]], [["inline"], [EDIT]], [["simplify"], ["rename-key y z"], ["rename-key z y", EDIT]]]
)
def test_a_method_that_was_inlined_goes_with_the_edit_even_in_a_later_save(graft, source, saves):
    for number, steps in enumerate(saves):
        loaded = tf.saved_model.load(str(source))
        assert_close(loaded.deep.part.encode(X), np.maximum(2 * X, 0))
        source, warnings = edit(graft, source, f"out{number}", *steps)
    loaded = tf.saved_model.load(str(source))
    assert_close(served(source, x=X), np.clip(2 * X, 0, 6) + 1)
    assert_close(loaded.serve(X)["y"], np.clip(2 * X, 0, 6) + 1)
    assert not hasattr(loaded.deep.part, "encode") and "deep.part.encode" in warnings


@pytest.mark.parametrize("step", ["add-output act extra", "set-value Variable 3", "simplify", "rename-key x input"])
def test_a_step_that_leaves_no_method_stale_removes_none(graft, source, step):
    out, warnings = edit(graft, source, "out", step)
    gain = 3 if step.startswith("set-value") else 2
    loaded = tf.saved_model.load(str(out))
    assert_close(loaded.deep.part.encode(X), np.maximum(gain * X, 0))
    assert "method" not in warnings


def test_a_keras_2_model_is_not_rebuilt_from_its_old_description(graft, tmp_path):
    model = tf_keras.Sequential([tf_keras.layers.Dense(3, "relu", input_shape=[3], kernel_initializer="identity")])
    model.compile("adam", "mse")
    model.fit(X[None], X[None], verbose=0)
    model.save(str(source := tmp_path / "in"))
    assert_close(tf_keras.models.load_model(edit(graft, source, "same", "clear-devices")[0])(X[None]), model(X[None]))
    for name, step in {"edited": EDIT, "frozen": "freeze"}.items():
        out, warnings = edit(graft, source, name, step)
        assert not callable(tf.saved_model.load(str(out)))
        assert not (out / "keras_metadata.pb").exists() and "load_model" in warnings


@pytest.mark.parametrize("more", [[], ["inline"], ["append {}"]])
def test_an_appended_model_brings_its_custom_gradient(graft, tmp_path, more):
    @tf.custom_gradient
    def steep(x):
        return x + 0, lambda dy: dy * 3 * x

    path = export(tmp_path / "in", lambda m, x: steep(x), X)
    steps = [f"append {path}", *(step.format(path) for step in more)]
    out, warnings = edit(graft, path, "out", *steps)
    with tf.GradientTape() as tape:
        tape.watch(x := tf.constant(X))
        y = tf.saved_model.load(str(out)).signatures["serving_default"](x=x)["y"]
    assert_close(tape.gradient(y, x), (3 * X) ** (1 + sum(step.startswith("append") for step in steps)))
    assert "gradient" not in warnings
