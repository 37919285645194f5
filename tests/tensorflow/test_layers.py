"""Layers are known in real exports, and the steps on a model's layers compute what the model did."""

import html
import json
import re

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from support import building, compute, v1


def export(graft, model, name="given"):
    if isinstance(model, keras.Model):
        spec = tf.TensorSpec(model.input.shape, model.input.dtype, name="x")
        model.export(str(graft.folder / name), verbose=False, input_signature=[spec])
    else:
        model.save(graft.folder / name)
    return graft.folder / name


def edited(graft, path, *steps):
    graft("edit", path, "-o", graft.folder / "edited", *(f"--step={step}" for step in steps))
    return graft.folder / "edited"


def served(path, x):
    loaded = tf.saved_model.load(path)
    signature = loaded.signatures["serving_default"]
    (key,) = signature.structured_input_signature[1]
    return {name: value.numpy() for name, value in signature(**{key: tf.constant(x)}).items()}


def words_of(graft, path):
    graft("render", path, "-o", graft.folder / "picture.svg")
    return [html.unescape(word) for word in re.findall(r">([^<>]+)</text>", (graft.folder / "picture.svg").read_text())]


@pytest.mark.parametrize("library", [keras, tf_keras])
@pytest.mark.parametrize("stateful", [False, True])
def test_recurrent_layers_are_called_by_their_kind(graft, library, stateful):
    x = library.Input((3, 4), batch_size=1)
    hidden = library.layers.LSTM(6, return_sequences=True, stateful=stateful)(x)
    hidden = library.layers.GRU(5, stateful=stateful, reset_after=stateful)(hidden)
    words = words_of(graft, export(graft, library.Model(x, library.layers.Dense(2)(hidden))))
    prefix = "Stateful " if stateful else ""
    assert {prefix + "LSTM 6", prefix + "GRU 5"} <= set(words)
    assert not any("__inference" in word or "Loop" in word for word in words)


def test_attention_and_a_vectoriser_are_called_that(graft):
    x = keras.Input((), dtype="string")
    hidden = keras.layers.TextVectorization(vocabulary=["a", "b"], output_sequence_length=4)(x)
    hidden = keras.layers.Embedding(4, 8)(hidden)
    hidden = keras.layers.MultiHeadAttention(2, 4)(hidden, hidden)
    assert {"Text vectoriser", "Attention"} <= set(words_of(graft, export(graft, keras.Model(x, hidden))))


@pytest.mark.parametrize("step", ["inline", "freeze", "simplify", "expose-state", "add-output output_0 again"])
def test_the_layers_stay_in_the_picture_after_inlining(graft, step):
    x = keras.Input((3, 4), batch_size=1)
    hidden = keras.layers.LSTM(6, stateful=step == "expose-state")(x)
    path = export(graft, keras.Model(x, keras.layers.Dense(2)(keras.layers.Dense(5)(hidden))))
    words = words_of(graft, edited(graft, path, step))
    assert {"Input", "Output", "LSTM 6"} <= set(words)
    assert not any(word.startswith("StatefulPartitionedCall") or word == "NoOp" for word in words)


def test_a_highway_layer_is_no_gru(graft):
    x = keras.Input((4,))
    gate = keras.layers.Dense(4, activation="sigmoid")(x)
    y = gate * x + (1 - gate) * keras.layers.Dense(4, activation="tanh")(x)
    assert not any("GRU" in word for word in words_of(graft, export(graft, keras.Model(x, y))))


def test_the_branches_of_a_cond_are_no_chain(graft):
    with building() as graph:
        x, flag = v1.placeholder(tf.float32, [1, 4, 4, 2], "x"), v1.placeholder(tf.bool, [], "flag")
        ones = np.ones(2, np.float32)
        for name in ("one", "two", "three"):
            with tf.name_scope(name):
                x = tf.nn.conv2d(x, np.ones((1, 1, 2, 2), np.float32), 1, "SAME")
                x = tf.cond(
                    flag,
                    lambda x=x: v1.nn.fused_batch_norm(x, ones, ones)[0],
                    lambda x=x: v1.nn.fused_batch_norm(x, ones, ones, ones, ones, is_training=False)[0],
                )
                x = tf.cond(flag, lambda x=x: tf.nn.relu(x), lambda x=x: tf.tanh(x))
    text = " ".join(words_of(graft, graft.store(graph.as_graph_def())))
    assert "BatchNorm" in text
    assert "BatchNorm → BatchNorm" not in text
    assert re.search("ReLU or Tanh|Tanh or ReLU", text)


def classifier(library, head):
    layers = library.layers
    ends = {
        "dense": [layers.Flatten(), layers.Dense(5, bias_initializer="random_normal")],
        "convolution": [layers.Conv2D(5, 3, bias_initializer="random_normal"), layers.Flatten()],
        "pooled": [layers.Conv2D(5, 1, use_bias=False), layers.GlobalAveragePooling2D()],
    }
    x = library.Input((3, 3, 5))
    return library.Model(x, library.Sequential([layers.Conv2D(5, 1), *ends[head]])(x))


@pytest.mark.parametrize("library", [keras, tf_keras])
@pytest.mark.parametrize("head", ["dense", "convolution", "pooled"])
@pytest.mark.parametrize("first", [[], ["freeze"]])
def test_kept_classes_have_their_old_scores(graft, library, head, first):
    model = classifier(library, head)
    x = np.random.default_rng(0).normal(0, 100, (2, 3, 3, 5)).astype(np.float32)
    (scores,) = served(edited(graft, export(graft, model), *first, "set-classes --keep 4,0-1"), x).values()
    np.testing.assert_allclose(scores, model(x).numpy()[:, [4, 0, 1]], rtol=1e-4, atol=1e-4)


def test_new_weights_give_new_classes(graft):
    x = keras.Input((3,))
    kernel, bias = np.arange(21, dtype=np.float32).reshape(3, 7) / 9, np.arange(7, dtype=np.float32)
    np.save(graft.folder / "kernel.npy", kernel)
    np.save(graft.folder / "bias.npy", bias)
    path = export(graft, keras.Model(x, keras.layers.Dense(2, activation="softmax")(x)))
    step = f"set-classes --kernel @{graft.folder}/kernel.npy --bias @{graft.folder}/bias.npy"
    given = np.float32([[1, -2, 3]])
    (scores,) = served(edited(graft, path, step), given).values()
    np.testing.assert_allclose(scores, tf.nn.softmax(given @ kernel + bias), rtol=1e-5)


@pytest.mark.parametrize(
    ("behind", "cause"),
    [
        (lambda scores, kernel: tf.gather(["a", "b", "c"], tf.argmax(scores, 1)), "relies on which classes"),
        (lambda scores, kernel: scores[:, 2], "relies on which classes"),
        (lambda scores, kernel: tf.gather(kernel, v1.placeholder(tf.int32, [])), "shares"),
        (lambda scores, kernel: tf.reshape(scores, tf.abs([1, -3])), "does not follow the number"),
    ],
)
def test_classes_stay_where_something_else_relies_on_them(graft, behind, cause):
    with building() as graph:
        kernel = tf.constant(np.ones((2, 3), np.float32))
        scores = tf.matmul(v1.placeholder(tf.float32, [None, 2]), kernel, name="scores")
        tf.identity(behind(scores, kernel), "other")
    steps = ["-e", "set-outputs scores other", "-e", "set-classes scores --keep 0,1"]
    done = graft("edit", graft.store(graph.as_graph_def()), "-o", graft.folder / "out.pb", *steps, check=False)
    assert done.returncode == 1
    assert cause in done.stderr


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_a_batch_of_files_is_decoded_and_resized(graft, dtype):
    x = keras.Input((4, 6, 3), dtype=dtype)
    path = edited(graft, export(graft, keras.Model(x, keras.layers.Rescaling(2.0)(x))), "decode-images x")
    random = np.random.default_rng(0)
    pictures = [random.integers(0, 256, shape, np.uint8) for shape in [(4, 6, 3), (9, 1, 3), (31, 40, 1)]]
    files = [tf.io.encode_png(picture).numpy() for picture in pictures]
    wanted = np.stack([tf.image.resize(np.broadcast_to(each, (*each.shape[:2], 3)), (4, 6)) for each in pictures])
    (found,) = served(path, files).values()
    np.testing.assert_allclose(found, 2 * (np.round(wanted) if dtype == "uint8" else wanted), rtol=1e-6)


def test_discarded_layers_leave_a_graph_that_restores_and_runs(graft):
    with building() as graph:
        hidden = [v1.placeholder(tf.float32, [1, 2], "x")]
        for name in ("kept", "gone"):
            with v1.variable_scope(name):
                hidden.append(tf.tanh(hidden[-1] @ v1.get_variable("w", [2, 2], use_resource=name == "kept")))
                v1.summary.histogram("values", hidden[-1])
        tf.identity(hidden[-1], "y")
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            wanted = session.run(hidden[1], {"x:0": [[1, -2]]})
            v1.train.Saver().save(session, str(graft.folder / "given"))
    steps = ["-e", "reroute gone/Tanh=kept/Tanh", "-e", "discard gone/"]
    graft("edit", graft.folder / "given.meta", "-o", graft.folder / "cut.meta", *steps)
    with tf.Graph().as_default() as graph, v1.Session() as session:
        v1.train.import_meta_graph(str(graft.folder / "cut.meta")).restore(session, str(graft.folder / "cut"))
        np.testing.assert_array_equal(session.run("y:0", {"x:0": [[1, -2]]}), wanted)
        assert [op.name for op in graph.get_operations() if op.name.startswith("gone/")] == []


def test_discard_leaves_what_training_needs(graft):
    with building() as graph:
        x = v1.placeholder(tf.float32, [1, 2], "x")
        y = tf.identity(x @ v1.get_variable("w", [2, 1]), "y")
        v1.train.GradientDescentOptimizer(0.1).minimize(tf.reduce_sum(y))
    given = graph.as_graph_def()
    result, _ = graft.edit(given, "discard x w")
    assert len(result.node) == len(given.node)


def test_an_output_is_moved_or_removed_in_both_twins(graft):
    x = keras.Input((3,))
    model = keras.Model(x, keras.layers.ReLU(name="last")(keras.layers.Rescaling(2.0, name="first")(x)), name="net")
    path = export(graft, model)
    (scaled,) = re.findall(r"\S*first\S*/add", graft("select", path, "/add$", "--all-functions").stdout)
    result = edited(graft, path, "add-output output_0 other", "remove-output output_0", f"move-output other {scaled}")
    for signature in (loaded := tf.saved_model.load(result)).signatures.values():
        assert {key: value.numpy().tolist() for key, value in signature(x=tf.constant([[1.0, -2, 0]])).items()} == {
            "other": [[2, -4, 0]]
        }
    assert len(loaded.signatures) == 2


def test_a_moved_output_of_a_graph_def_is_the_one_that_is_kept(graft):
    with building() as graph:
        tf.nn.relu(tf.negative(v1.placeholder(tf.float32, [], "x"), "a"), "b")
    result, _ = graft.edit(graph.as_graph_def(), "move-output b a", "simplify")
    assert [node.name for node in result.node] == ["x", "a"]
    assert compute(result, "a:0", {"x:0": 2}) == -2


def test_two_changed_weights_are_two_differences(graft):
    x = keras.Input((3,))
    model = keras.Model(x, keras.layers.Dense(2, name="last")(keras.layers.Dense(2, name="first")(x)))
    path = export(graft, model)
    result = edited(graft, path, "set-value first/bias [1,2]", "set-value last/bias [3,4]")
    assert len(json.loads(graft("diff", path, result, "--json", check=False).stdout)["changed"]) == 2
