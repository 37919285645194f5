"""The bundled samples, and the commands of the tutorials on them, run as they are written."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
from support import PROGRAM, compute, v1

ROOT = Path(__file__).parents[2]


def read(path):
    return v1.GraphDef.FromString(path.read_bytes())


@pytest.fixture(name="samples")
def copy_of_samples(tmp_path):
    return shutil.copytree(ROOT / "resources/samples", tmp_path / "samples")


def follow(tutorial, folder):
    commands = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/tutorial-{tutorial}.md").read_text(), re.DOTALL))
    script = f'set -e\ngraft() {{ {shlex.quote(str(PROGRAM))} "$@"; }}\n{commands}'
    done = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_loop_finds_a_root():
    assert np.isclose(compute(read(ROOT / "resources/samples/loop.pb"), "root:0", {"x:0": 49}), 7)


def test_the_head_of_the_frozen_graph_gives_the_same_probabilities(samples):
    follow("frozen-graph", samples)
    image = np.random.default_rng(0).integers(0, 256, (2, 28, 28, 3), np.uint8)
    feeds = {"image:0": image, "is_training:0": False}
    pooled, expected = compute(read(samples / "convnet.pb"), ["pool:0", "probabilities:0"], feeds)
    head = read(samples / "head.pb")
    assert not {"Switch", "Merge", "Cast"} & {node.op for node in head.node}
    np.testing.assert_allclose(compute(head, "probabilities:0", {"features_in:0": pooled}), expected)


def test_the_shipped_keras_model_knows_each_picture(samples):
    follow("keras", samples)
    assert np.load(samples / "triangle.npz")["probabilities"].argmax() == 2
    session = onnxruntime.InferenceSession(samples / "shapes.onnx")
    lite = tf.lite.Interpreter(str(samples / "shapes.tflite")).get_signature_runner()
    for label, name in enumerate((samples / "labels.txt").read_text().split()):
        image = tf.io.decode_png((samples / f"pictures/{name}.png").read_bytes()).numpy()[None]
        for shares in session.run(["probabilities"], {"image": image})[0], lite(image=image)["probabilities"]:
            assert shares[0, label] > 0.5 and np.isclose(shares.sum(), 1)


def test_the_faulty_model_is_traced_and_mended(samples):
    assert re.search("first.*normalise/Exp", follow("faulty-model", samples), re.IGNORECASE)
    bright = {"colour:0": [[250, 240, 20]]}
    assert np.isnan(compute(read(samples / "faulty.pb"), "probabilities:0", bright)).any()
    assert np.isclose(compute(read(samples / "mended.pb"), "probabilities:0", bright).sum(), 1)
