"""Comparisons that have to fail, samples, `reduce`, and models that Graft runs in each consumer."""

import json
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from keras import layers
from support import PROGRAM
from test_targets import KERNEL, graph_of, numbers

ROOT = Path(__file__).resolve().parents[2]


def installed(consumer):
    return Path(subprocess.check_output([ROOT / "scripts/consumer", consumer], text=True).strip())


@pytest.fixture(autouse=True)
def with_every_consumer(monkeypatch):
    monkeypatch.setenv("GRAFT_PYTHON", os.pathsep.join([sys.executable, str(installed("opencv") / "bin/python")]))
    monkeypatch.setenv("NODE_PATH", str(installed("tfjs") / "node_modules"))


def compared(graft, first, second, *words):
    done = graft("compare", graft.store(first, "a.pb"), graft.store(second, "b.pb"), "--json", *words, check=False)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (tf.nn.relu, tf.identity),
        (tf.nn.relu6, tf.nn.relu),
        (lambda x: x - tf.reduce_mean(x, 1, True), lambda x: x - tf.reduce_mean(x)),
        (lambda x: tf.concat([x, x * 0 - 1e9], 1), lambda x: tf.concat([x * 2, x * 0 - 1e9], 1)),
    ],
    ids=["negative", "large", "batch", "beside-a-mask"],
)
def test_a_difference_that_one_tame_input_hides_is_found(graft, first, second):
    found = compared(graft, graph_of(first, [None, 6]), graph_of(second, [None, 6]))
    assert found["conclusive"] and not found["equal"]


def test_an_output_that_is_always_zero_is_no_evidence(graft):
    graph = graph_of(lambda x: tf.nn.relu(x - 1e5), [1, 6])
    found = compared(graft, graph, graph)
    assert not found["conclusive"] and not found["equal"]


def test_samples_give_the_worst_and_the_agreement_and_one_that_does_not_fit_is_named(graft, tmp_path):
    (samples := tmp_path / "samples").mkdir()
    for name, value in {"fine": [1, 2, 3], "worst": [-9, 2, 1], "long": [1, 2, 3, 4], ".hidden": [0]}.items():
        np.save(samples / f"{name}.npy", np.float32(value))
    paths = graft.store(graph_of(tf.abs, [1, 3]), "a.pb"), graft.store(graph_of(tf.nn.relu, [1, 3]), "b.pb")
    done = graft("compare", *paths, "--samples", samples, "--json", check=False)
    found = json.loads(done.stdout)
    assert (found["samples"], Path(found["worst_sample"]).name) == (2, "worst.npy") and "long.npy" in done.stderr
    assert [output["agreement"] for output in found["outputs"].values()] == [0.5]


@pytest.mark.parametrize(
    ("target", "suffix", "name"),
    [("tflite", ".tflite", "TensorFlow Lite"), ("tfjs", ".json", "TensorFlow.js"), ("opencv", ".pb", "OpenCV")],
)
def test_compressed_weights_stay_small_and_are_verified_in_the_consumer(graft, tmp_path, target, suffix, name):
    keras.utils.set_random_seed(1)
    model = keras.Sequential([keras.Input((6, 6, 16)), layers.Conv2D(64, 3, activation="relu"), layers.Conv2D(32, 3)])
    model.export(str(tmp_path / "model"), verbose=False)
    (out := tmp_path / "out" / f"model{suffix}").parent.mkdir()
    steps = [f"--step={step}" for step in ("set-batch 1", f"adapt {target}", "compress uint8", f"adapt {target}")]
    done = graft("edit", tmp_path / "model", "-o", out, *steps, "--verify", "--tolerance", "0.05")
    said = done.stdout + done.stderr
    assert f"in {name} (" in said or f") in {name}" in said, said
    assert (
        sum(file.stat().st_size for file in out.parent.iterdir() if file.suffix != ".json") < 1.3 * model.count_params()
    )


@pytest.mark.parametrize(
    ("runtime", "wrong"),
    [
        ("opencv", lambda x: tf.subtract(1.0, x, name="wrong")),
        ("tfjs", lambda x: tf.quantization.fake_quant_with_min_max_vars(x, 0.0, 0.1, name="wrong")),
    ],
)
def test_the_first_op_that_a_consumer_gets_wrong_is_named(graft, runtime, wrong):
    def chain(x):
        for index in range(9):
            x = wrong(x) if index == 5 else tf.tanh(tf.nn.conv2d(x, KERNEL, 1, "SAME"))
        return x

    graph = graph_of(chain)
    assert compared(graft, graph, graph, "--in", runtime)["first_difference"]["op"] == "wrong"


def test_reduce_keeps_little_more_than_the_op_that_a_command_fails_for(graft, tmp_path):
    def chain(x):
        for index in range(40):
            x = tf.math.erfc(x) if index == 23 else tf.tanh(x * numbers(4))
        return x

    out = tmp_path / "part.pb"
    graft("reduce", graft.store(graph_of(chain)), "-o", out, "--check", f"'{PROGRAM}' check {{}} --for tfjs")
    assert sorted(node.op for node in tf.compat.v1.GraphDef.FromString(out.read_bytes()).node) == [
        "Erfc",
        "Placeholder",
    ]
