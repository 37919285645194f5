"""run, compare, convert and --verify against what TensorFlow computes by itself.

GRAFT_RUNS sets how many random models are run, and SEED which.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from model_parts import save_any
from support import PROGRAM, building, v1

RUNS = range(int(os.environ.get("GRAFT_RUNS", "3")))
X = np.float32([[0.5, -1, 2], [1.5, 0.25, -0.75]])
FEED = f"x={X.tolist()}"


@pytest.fixture(autouse=True)
def with_this_python(monkeypatch):
    monkeypatch.setenv("GRAFT_PYTHON", sys.executable)


def seeded(number):
    return random.Random(f"{os.environ.get('SEED', '1')} {number}")


def report(graft, *words):
    return json.loads(graft(*words, "--json", check=False).stdout)


def test_the_window():
    suite = [PROGRAM.with_name("ui_tests"), "real_tensorflow_test"]
    done = subprocess.run(suite, capture_output=True, text=True, env={**os.environ, "QT_QPA_PLATFORM": "offscreen"})
    assert done.returncode == 0 and "0 skipped" in done.stdout, done.stdout


@pytest.mark.parametrize("number", RUNS)
def test_a_random_saved_model_runs_as_in_python_and_verifies(graft, tmp_path, number):
    model = save_any(seeded(number), tmp_path / "model")
    loaded = tf.saved_model.load(str(model))
    ((key, want),) = loaded.signatures["serving_default"](x=tf.constant(X)).items()
    # One of the parts reads an asset in a loop, where the guard cannot follow the path.
    graft("run", model, "--feed", FEED, "--all", "--trust", "-o", tmp_path / "out.npz")
    np.testing.assert_allclose(np.load(tmp_path / "out.npz")[key], want, rtol=2e-4, atol=2e-5)
    done = graft("edit", model, "-o", tmp_path / "edited", "-e", "inline", "--verify", "--feed", FEED, "--trust")
    assert "Outputs unchanged" in done.stderr


def random_flow(rng, depth, made):
    """A function of a tensor, made of nested conds, cases and loops. It notes each named tensor outside loops."""
    kind = rng.choice(["cond", "cond", "case", "loop", "chain"]) if depth else "leaf"
    if kind == "leaf":
        name, shift = f"leaf{rng.getrandbits(24)}", rng.uniform(-2, 2)

        def leaf(x):
            made[name] = tf.add(x, shift, name=name)
            return made[name]

        return leaf
    parts = [random_flow(rng, depth - 1, {} if kind == "loop" else made) for _ in range(3)]
    limit = rng.uniform(-1, 1)

    def flow(x):
        branches = [lambda part=part: part(x) for part in parts]
        if kind == "cond":
            return tf.cond(x[0, 0] > limit, *branches[:2])
        if kind == "case":
            return tf.switch_case(tf.cast(x[0, 2] * limit * 3, tf.int32), branches)
        if kind == "loop":
            return tf.while_loop(lambda i, v: i < 2, lambda i, v: (i + 1, parts[0](v)), [0, x])[1]
        return parts[1](parts[0](x))

    return flow


@pytest.mark.parametrize("switches", [True, False])
def test_all_gives_exactly_the_tensors_of_the_branches_taken(graft, switches):
    rng, made = seeded(switches), {}
    flows = [random_flow(rng, 3, made) for _ in range(2 * len(RUNS))]
    for flow in flows:
        flow(tf.constant(X))
    want = {name: float(np.mean(value)) for name, value in made.items()}
    with building(switches) as graph:
        x = v1.placeholder(tf.float32, [2, 3], "x")
        tf.add_n([flow(x) for flow in flows], name="y")
    found = report(graft, "run", graft.store(graph.as_graph_def()), "--feed", FEED, "--fetch", "y", "--all")
    # In a function, TensorFlow appends _0 to an op that has the name of a result.
    names = {re.split("[_:]", entry["tensor"].rpartition("/")[2])[0]: entry["mean"] for entry in found["tensors"]}
    assert {name: mean for name, mean in names.items() if name.startswith("leaf")} == pytest.approx(want, abs=1e-5)
    assert len(want) < len(made)


def test_every_dtype_goes_in_and_comes_out(graft, tmp_path):
    dtypes = [tf.half, tf.bfloat16, tf.double, tf.int8, tf.uint64, tf.bool, tf.complex64, tf.string, tf.quint8]
    with building() as graph:
        for dtype in dtypes:
            tf.identity(v1.placeholder(dtype, [None, 40], f"{dtype.name}_in"), name=dtype.name)
    words = ["run", graft.store(graph.as_graph_def()), "-o", tmp_path / "out.npz", "--save-feeds", tmp_path / "in.npz"]
    results = report(graft, *words)["results"]
    given, got = np.load(tmp_path / "in.npz"), np.load(tmp_path / "out.npz")
    for dtype in dtypes:
        assert (results[f"{dtype.name}:0"]["dtype"], results[f"{dtype.name}:0"]["shape"]) == (dtype.name, [1, 40])
        assert np.array_equal(got[f"{dtype.name}:0"], given[f"{dtype.name}_in:0"])
        assert len(np.unique(got[f"{dtype.name}:0"])) > 1
    assert report(graft, "run", words[1], "--feeds", tmp_path / "in.npz", "--seed", 5)["results"] == results


def test_a_difference_that_is_made_good_again_is_not_the_first(graft):
    def model(gain, bias):
        with building() as graph:
            x = v1.placeholder(tf.float32, [2, 3], "x")
            same = tf.divide(tf.multiply(x, gain, name="scaled"), gain, name="same")
            tf.tanh(tf.add(same, tf.constant(bias, name="bias"), name="biased"), name="y")
        return graft.store(graph.as_graph_def(), f"{gain}.pb")

    assert report(graft, "compare", model(2.0, 0.0), model(4.0, 1.0))["first_difference"]["op"] == "bias"


def test_variables_without_a_checkpoint_start_alike_in_both_models(graft, tmp_path):
    with building():
        first = v1.get_variable("first", [3, 3], use_resource=False)
        second = v1.get_variable("second", initializer=first * 2, use_resource=True)
        tf.matmul(v1.placeholder(tf.float32, [2, 3], "x"), second, name="y")
        v1.train.export_meta_graph(str(tmp_path / "model.meta"))
    done = graft("edit", tmp_path / "model.meta", "-o", tmp_path / "out.meta", "-e", "rename y z", "--verify")
    assert "Outputs unchanged (0)" in done.stderr and "initial value" in done.stderr


def test_verify_tries_the_file_and_not_the_model_in_memory(graft, tmp_path):
    module = tf.Module()
    module.w = tf.Variable(X)
    module.serve = tf.function(lambda x: x * module.w, input_signature=[tf.TensorSpec([2, 3])], autograph=False)
    tf.saved_model.save(module, str(tmp_path / "model"), module.serve)
    done = graft("edit", tmp_path / "model", "-o", tmp_path / "out.pb", "--verify", check=False)
    assert done.returncode == 1 and "nothing was saved" in done.stderr and not (tmp_path / "out.pb").exists()


def test_a_module_is_imported_for_its_ops(graft, tmp_path, monkeypatch):
    (tmp_path / "custom_ops.py").write_text(f"open({str(tmp_path / 'imported')!r}, 'w')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    sample = Path(__file__).parents[2] / "resources" / "samples" / "convnet.pb"
    done = graft("run", sample, "--import", "custom_ops", "--load-library", tmp_path / "lost.so", check=False)
    assert (tmp_path / "imported").exists() and done.returncode == 2 and "lost.so" in done.stderr


def test_a_misnamed_keras_file_becomes_tensorflow_lite(graft, tmp_path):
    model = keras.Sequential([keras.Input([3]), keras.layers.Dense(2, "tanh")])
    model.save(tmp_path / "model.keras")
    graft("convert", (tmp_path / "model.keras").rename(tmp_path / "model.zip"), "-o", tmp_path / "out.tflite")
    serve = tf.lite.Interpreter(str(tmp_path / "out.tflite")).get_signature_runner("serving_default")
    (got,) = serve(**dict.fromkeys(serve.get_input_details(), X)).values()
    np.testing.assert_allclose(got, model(X), atol=1e-6)


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_an_endless_run_does_not_outlive_a_killed_graft(graft, tmp_path):
    with building() as graph:
        with tf.control_dependencies([tf.io.write_file(str(tmp_path / "running"), "")]):
            start = tf.identity(1.0)
        tf.negative(tf.while_loop(lambda v: v > 0, lambda v: v + 1, [start]), name="y")
    (tmp_path / "temporary").mkdir()
    words = [PROGRAM, "run", graft.store(graph.as_graph_def()), "--trust"]
    with subprocess.Popen(words, env={**os.environ, "TMPDIR": str(tmp_path / "temporary")}) as process:
        wait_until((tmp_path / "running").exists)
        child = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().strip()
        process.send_signal(signal.SIGKILL)
    wait_until(lambda: not Path(f"/proc/{child}/exe").exists())
    assert not list((tmp_path / "temporary").glob("graft-run-*"))
