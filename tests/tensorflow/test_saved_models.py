"""Edited SavedModels compute the same in both loaders."""

import numpy as np
import pytest
import tensorflow as tf
from models import assert_close, export, meta_graph, numbers, op_types, served
from support import building, compute, v1

X = numbers(2, 3)
CALLS = {"PartitionedCall", "StatefulPartitionedCall"}


@pytest.fixture
def apply(graft, tmp_path):
    def run(source, *steps):
        graft("edit", source, "-o", tmp_path / "out", *(f"--step={step}" for step in steps))
        assert graft("check", tmp_path / "out").returncode == 0
        return tmp_path / "out"

    return run


@pytest.fixture
def dense(tmp_path):
    def layer(model, x):
        return tf.nn.relu(x @ model.w, name="active") * model.scale + tf.cast(tf.raw_ops.Shape(input=x)[0], tf.float32)

    return export(tmp_path / "dense", layer, X, w=numbers(3, 3), scale=tf.constant(np.full([2, 3], 2, "float32"))[0])


def test_an_edit_in_a_function_keeps_the_objects_methods(dense, apply):
    library = meta_graph(dense).graph_def.library.function
    (body,) = [f.signature.name for f in library if any(node.name == "active" for node in f.node_def)]
    out = apply(dense, f"bypass active --function {body}")
    assert_close(served(out, x=X), X @ numbers(3, 3) * 2 + 2)
    loaded = tf.saved_model.load(str(out))
    assert_close(loaded.serve(X)["y"], served(out, x=X))


def test_a_captured_constant_can_be_renamed_and_changed(dense, apply):
    (name,) = [o.constant.operation for o in meta_graph(dense).object_graph_def.nodes if o.HasField("constant")]
    out = apply(dense, f"rename {name} scale", "set-value scale [0.0,0.0,0.0]")
    assert meta_graph(out).HasField("object_graph_def")
    assert_close(served(out, x=X), np.full([2, 3], 2, "float32"))


def test_another_batch_size_reaches_the_functions(dense, apply):
    out = apply(dense, "set-shape serving_default_x [?,3]")
    assert_close(served(out, x=X[:1]), served(dense, x=X)[:1] - 1)


def test_extract_keeps_variables_and_tables_loadable(tmp_path, apply):
    (tmp_path / "words.txt").write_text("zero\none\ntwo\n")
    lines = tf.lookup.TextFileInitializer(str(tmp_path / "words.txt"), tf.string, -2, tf.int64, -1)
    words = np.array([b"two", b"one"], object)
    members = {"table": tf.lookup.StaticHashTable(lines, 0), "w": numbers(3)}
    given = export(tmp_path / "given", lambda m, x: tf.gather(m.w, m.table.lookup(x)), words, **members)
    output = meta_graph(given).signature_def["serving_default"].outputs["y"].name
    assert_close(served(apply(given, f"extract --to {output}"), x=words), numbers(3)[[2, 1]])
    for steps in (["freeze"], ["inline", "freeze"]):
        assert_close(served(apply(given, *steps), x=words), numbers(3)[[2, 1]])
        assert "VarHandleOp" not in op_types(tmp_path / "out")


@pytest.mark.parametrize("resource", [False, True])
def test_a_cut_gives_the_signature_an_input(tmp_path, apply, resource):
    with building(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32, [2, 3], "x"), v1.get_variable("w", [3], use_resource=resource)
        y = tf.add(tf.tanh(x, name="inner") * w, x, name="y")
        session.run(w.assign(numbers(3)))
        v1.saved_model.simple_save(session, str(tmp_path / "given"), {"x": x}, {"y": y})
    out = apply(tmp_path / "given", "cut inner --name fed", "rename w weight", "extract --to y")
    assert_close(served(out, x=X, fed=X + 1), (X + 1) * numbers(3) + X)


def test_a_frozen_graph_becomes_servable(graft, apply):
    with building() as graph:
        tf.negative(v1.placeholder(tf.float32, [None, 3], "in"), name="out")
    out = apply(graft.store(graph.as_graph_def()), "set-signature serving_default --input x=in --output y=out")
    assert_close(served(out, x=X), -X)


def test_inlined_calls_keep_the_order_of_their_effects(tmp_path, apply):
    def count(model, x):
        add = tf.function(lambda step: model.total.assign_add(step, read_value=False) and None, autograph=False)
        read = tf.function(lambda: model.total + 0, autograph=False)
        model.total.assign(x)
        before = read()
        add(x)
        return tf.stack([before, read()])

    out = apply(export(tmp_path / "given", count, X, total=X * 0), "inline")
    assert not {node.op for node in meta_graph(out).graph_def.node} & CALLS
    assert_close(served(out, x=X), np.stack([X, 2 * X]))


@pytest.mark.parametrize("taken", [True, False])
def test_inline_within_switches_and_loops(graft, taken):
    with building(switches=True) as graph:
        step = tf.function(lambda v: v * 2 + 1, autograph=False)
        seven = tf.function(lambda: tf.fill([2, 3], 7.0), autograph=False)
        x, choice = v1.placeholder(tf.float32, [2, 3], "x"), v1.placeholder(tf.bool, [], "choice")
        looped = tf.while_loop(lambda i, v: i < 3, lambda i, v: (i + 1, step(v) + step(x) + seven()), [0, x])[1]
        tf.identity(tf.cond(choice, lambda: seven(), lambda: step(looped)), name="y")
    flat, _ = graft.edit(graph.as_graph_def(), "inline")
    assert not {node.op for node in flat.node} & CALLS
    feeds = {"x:0": X, "choice:0": taken}
    assert_close(compute(flat, "y:0", feeds), compute(graph.as_graph_def(), "y:0", feeds))
