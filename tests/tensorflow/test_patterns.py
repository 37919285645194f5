"""Rewriting keeps what a graph computes wherever the expression equals the pattern, and changes it as it says."""

import json
import os
import random

import keras
import numpy as np
import pytest
import tensorflow as tf
from support import building, compute, v1
from test_simplify import SIDE, Network

EQUALS = [
    ("Mul(a, b)", "Neg(Mul(b, Neg(a)))"),
    ("Add|AddV2(a, b)", "Sub(Add(t@Mul(a, 0.5), t), Mul(b, -1))"),
    ("Relu(x)", "Maximum(x, 0)"),
    ("Relu6(x)", "Minimum(Relu(x), 6)"),
    ("Neg(x)", "Sub(ZerosLike(x), x)"),
    ("Sub(a, constant(b))", "Add(a, Neg(b))"),
    ("Identity(x)", "x"),
]


@pytest.mark.parametrize("number", range(int(os.environ.get("GRAFT_MODELS", "12"))))
def test_equal_expressions_leave_the_outputs_of_a_random_graph(graft, number):
    rng = random.Random(f"{os.environ.get('SEED', '0')}/{number}")
    with building(switches=number % 2 == 0) as graph:
        network = Network(rng, v1.placeholder(tf.bool, [], "flag"))
        tensors = [v1.placeholder(tf.float32, [None, SIDE, SIDE, SIDE], "x")]
        for _ in range(30):
            tensors.append((network.layer if rng.random() < 0.8 else network.flow)(tensors[-1], rng.choice(tensors)))
            tensors[-1].set_shape(tensors[0].shape)
        tf.negative(tensors[-1], name="y")
    before, out = graph.as_graph_def(add_shapes=number % 3 == 0), graft.folder / "out.pb"
    typed = [(pattern[:-1] + ", T=float32)", expression) for pattern, expression in rng.sample(EQUALS, len(EQUALS))]
    steps = [f"--step=rewrite '{pattern}' '{expression}' --if-found" for pattern, expression in typed]
    graft("edit", graft.store(before), "-o", out, *steps)
    after = v1.GraphDef.FromString(out.read_bytes())
    assert after != before
    for flag in (True, False):
        feeds = {"x:0": network.numbers(2, SIDE, SIDE, SIDE), "flag:0": flag}
        want = compute(before, "y:0", feeds)
        np.testing.assert_allclose(compute(after, "y:0", feeds), want, atol=1e-4 * max(1, abs(want).max()))


def exported(path, activation, with_block=True):
    def dense(name, **options):
        return keras.layers.Dense(4, kernel_initializer=keras.initializers.HeNormal(len(name)), name=name, **options)

    x = keras.Input([4], name="x")
    hidden = keras.layers.LayerNormalization()(dense("first", activation=activation)(x))
    hidden = dense("block", activation="tanh")(hidden) if with_block else hidden
    model = keras.Model(x, dense("head")(keras.layers.BatchNormalization()(hidden)), name="net")
    model.export(path, verbose=False)
    return model


@pytest.mark.parametrize("form", ["gelu", "swish", "hard_swish", "hard_sigmoid"])
def test_a_keras_export_is_rewritten_prepared_and_shortened(graft, tmp_path, form):
    exported(tmp_path / "in", form)
    wanted = exported(tmp_path / "wanted", "relu", with_block=False)
    for pattern in (form, "layer_norm", "batch_norm"):
        assert len(json.loads(graft("find", tmp_path / "in", f"{pattern}(x)", "--json").stdout)["matches"]) == 1
    scope = graft("select", tmp_path / "in", "block.*Tanh$", "--all-functions").stdout.split()[-1].removesuffix("Tanh")
    steps = [
        f"rewrite {form}(x) Relu(x)",
        f"bypass --block {scope}",
        "insert x Mul(Cast(x,DstT=float32),0.5) --dtype int32",
    ]
    graft("edit", tmp_path / "in", "-o", tmp_path / "out", *(f"--step={step}" for step in steps))
    x = np.int32([[1, -2, 3, 0], [4, 4, -1, 2]])
    loaded = tf.saved_model.load(str(tmp_path / "out"))
    np.testing.assert_allclose(loaded.serve(x), wanted(x / 2), atol=1e-5)
