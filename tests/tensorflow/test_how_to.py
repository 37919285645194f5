"""Runs the commands of docs/how-to.md as they are written, and checks what each job promises."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format
from support import PROGRAM, building, compute, v1

PAGE = (Path(__file__).parents[2] / "docs" / "how-to.md").read_text()
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
IMAGE = np.float32([[[1, 2], [3, 4]]])
WEIGHTS = np.float32([[1, 0], [0, 1], [-1, 1], [0.5, 0]])
HIDDEN = IMAGE.reshape(1, 4) / 4
LOGITS = HIDDEN @ WEIGHTS
PROBABILITIES = np.exp(LOGITS) / np.exp(LOGITS).sum()
JOBS = {}


def job(title):
    return lambda check: JOBS.setdefault(title, check)


def model():
    images = v1.placeholder(tf.float32, IMAGE.shape, "images")
    with tf.control_dependencies([tf.raw_ops.Assert(condition=tf.reduce_all(images > 0), data=["dark"], name="check")]):
        scaled = tf.multiply(tf.identity(images), 0.25, "preprocess/output")
    hidden = tf.nn.relu(tf.reshape(scaled, [1, 4], "flatten"), "hidden")
    kept = tf.identity(tf.nn.dropout(hidden, v1.placeholder_with_default(0.0, [], "rate")), "dropout/output")
    with tf.device("/device:CPU:0"):
        logits = tf.matmul(kept, WEIGHTS, name="logits")
    tf.identity(tf.nn.softmax(logits), "probabilities")


def pipeline():
    data = tf.data.Dataset.from_tensors((np.float32([1, 2]), np.int64(0))).batch(8)
    features, labels = v1.data.make_initializable_iterator(data).get_next()
    tf.reduce_sum(tf.gather(features, labels, batch_dims=1), name="loss")


def training():
    x, is_training = v1.placeholder(tf.float32, [None, 4], "x"), v1.placeholder(tf.bool, [], "is_training")
    tf.matmul(tf.cond(is_training, lambda: tf.nn.dropout(x, 0.5), lambda: x), WEIGHTS, name="logits")


def ranking():
    tf.argmax(v1.placeholder(tf.float32, [None, 2], "scores"), 1, name="best")


def read(path):
    return v1.GraphDef.FromString(path.read_bytes())


def types_in(path):
    return [node.op for node in read(path).node]


def assert_computes(path, fetch, feeds, wanted):
    np.testing.assert_allclose(compute(read(path), fetch, feeds), wanted, rtol=1e-5)


@pytest.fixture(scope="module", name="folder")
def folder_with_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("how-to")
    for build in (pipeline, training, ranking, model):
        with building() as graph:
            build()
            meta = v1.train.export_meta_graph()
        (folder / f"{build.__name__}.pb").write_bytes(graph.as_graph_def(add_shapes=True).SerializeToString())
    older = meta.meta_info_def.stripped_op_list
    matmul = next(op for op in older.op if op.name == "MatMul")
    for attr in [attr for attr in matmul.attr if attr.name.startswith("grad_")]:
        matmul.attr.remove(attr)
    (folder / "old-ops.pbtxt").write_text(text_format.MessageToString(older))
    return folder


@job("Feed a model that reads from an input pipeline")
def fed(folder):
    assert "IteratorGetNext" not in types_in(folder / "fed.pb")
    assert_computes(folder / "fed.pb", "loss:0", {"features:0": [[1, 2], [3, 4]], "labels:0": [1, 0]}, 5)


@job("Pin `is_training`")
def pinned(folder):
    assert sorted(types_in(folder / "inference.pb")) == ["Const", "Identity", "MatMul", "Placeholder"]
    assert_computes(folder / "inference.pb", "logits:0", {"x:0": HIDDEN}, LOGITS)


@job("Cut off pre- or post-processing")
def core(folder):
    assert not {"Assert", "Softmax"} & set(types_in(folder / "core.pb"))
    assert_computes(folder / "core.pb", "logits:0", {"preprocess/output:0": IMAGE / 4}, LOGITS)


@job("Make a model run elsewhere")
def for_the_web(folder):
    subprocess.run([PROGRAM, "edit", "web.json", "-o", "web.pb"], cwd=folder, check=True)
    assert "Assert" not in types_in(folder / "web.pb")
    assert_computes(folder / "web.pb", "probabilities:0", {"images:0": IMAGE}, PROBABILITIES)


@job("Make a model smaller")
def small(folder):
    assert len(types_in(folder / "small.pb")) < len(types_in(folder / "model.pb"))
    assert_computes(folder / "small.pb", "probabilities:0", {"images:0": IMAGE}, PROBABILITIES)


@job("Replace an activation, or remove dropout")
def lean(folder):
    assert not {"Assert", "RandomUniform", "Relu"} & set(types_in(folder / "lean.pb"))
    assert_computes(folder / "lean.pb", "probabilities:0", {"images:0": IMAGE}, PROBABILITIES)


@job("Change the batch size or an input's shape")
def batched(folder):
    assert_computes(folder / "batched.pb", "hidden:0", {"images:0": IMAGE.repeat(3, 0)}, HIDDEN.repeat(3, 0))


@job("Rename ops, and name an output")
def named(folder):
    assert_computes(folder / "named.pb", "embedding:0", {"input:0": IMAGE}, HIDDEN)
    assert_computes(folder / "named.pb", "scaling/output:0", {"input:0": IMAGE}, IMAGE / 4)


@job("Join two graphs")
def joined(folder):
    assert_computes(folder / "joined.pb", "ranking/best:0", {"images:0": IMAGE}, LOGITS.argmax(1))


@job("Make a model load in a runtime that is no target")
def portable(folder):
    stripped, explicit = (
        next(node for node in read(folder / name).node if node.name == "logits")
        for name in ("portable.pb", "explicit.pb")
    )
    assert not stripped.device and "grad_a" not in stripped.attr and "transpose_a" in stripped.attr
    assert "grad_a" in explicit.attr
    assert_computes(folder / "portable.pb", "logits:0", {"images:0": IMAGE}, LOGITS)
    assert 'name: "Softmax"' in (folder / "needed-ops.pbtxt").read_text()
    assert "logits = MatMul" in (folder / "summary.txt").read_text()


@pytest.mark.parametrize("title", SECTIONS)
def test_job(folder, title):
    commands = "".join(re.findall(r"```sh\n(.*?)```", SECTIONS[title], re.DOTALL))
    script = f'set -e\ngraft() {{ {shlex.quote(str(PROGRAM))} "$@"; }}\n{commands}'
    done = subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    JOBS[title](folder)
