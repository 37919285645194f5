"""Frozen models compute what they did, from checkpoints that TensorFlow wrote."""

import numpy as np
import pytest
import tensorflow as tf
from models import assert_close, export, numbers, op_types, served
from support import building, compute, v1

X = numbers(2, 3)


def shared_function(model, x):
    scale = tf.function(lambda handle, v: v * tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32))
    return scale(model.w.handle, x) + scale(model.b.handle, x)


def nested_control_flow(model, x):
    def turn(i, v):
        branches = [lambda: v * model.w, lambda: v + model.b, lambda: -v]
        return i + 1, tf.cond(v[0, 0] < 9, lambda: tf.switch_case(i, branches), lambda: v - model.w)

    return tf.while_loop(lambda i, v: i < tf.size(model.b), turn, [0, x])[1]


BODIES = {
    "shared function": shared_function,
    "nested control flow": nested_control_flow,
    "gathers": lambda m, x: x + m.w.sparse_read([[1], [0]], name="rows")[:, 0] + m.w.gather_nd([[0, 2]]),
    "batched gather": lambda m, x: x + tf.gather(m.w, [[2, 0, 1], [1, 1, 0]], batch_dims=1),
    "shape": lambda m, x: x * tf.cast(tf.raw_ops.VariableShape(input=m.w.handle)[1], tf.float32),
}


@pytest.mark.parametrize("body", BODIES)
def test_resource_variables(graft, tmp_path, body):
    given = export(tmp_path / "given", BODIES[body], X, w=numbers(2, 3) + 1, b=numbers(3))
    graft("edit", given, "-o", tmp_path / "out", "-e", "freeze")
    assert not [name for name in op_types(tmp_path / "out") if "Var" in name or "Resource" in name]
    assert_close(served(tmp_path / "out", x=X), served(given, x=X))


def frozen_by(graft, prefix, *outputs):
    step = "freeze " + " ".join(f"--to {output}" for output in outputs)
    graft("edit", f"{prefix}.meta", "-o", f"{prefix}.pb", "-e", step)
    return v1.GraphDef.FromString(prefix.with_suffix(".pb").read_bytes())


def test_every_dtype_in_a_sharded_checkpoint(graft, tmp_path):
    kinds = ["float16", "float64", "int8", "uint8", "int32", "int64", "bool", "complex64"]
    values = {kind: (np.arange(6).reshape(2, 3) * 3).astype(kind) for kind in kinds}
    values |= {"text": np.array([[b"", b"\xff\0"], [b"long" * 50, b"z"]], object), "none": np.zeros([0, 2], "float32")}
    with building(), v1.Session(config=v1.ConfigProto(device_count={"CPU": 2})) as session:
        for index, (name, value) in enumerate(values.items()):
            with tf.device(f"/cpu:{index % 2}"):
                v1.Variable(value, name=name, use_resource=False)
        session.run(v1.global_variables_initializer())
        v1.train.Saver(sharded=True).save(session, str(tmp_path / "m"))
    assert (tmp_path / "m.data-00001-of-00002").exists()
    constants = {node.name: node.attr["value"].tensor for node in frozen_by(graft, tmp_path / "m", *values).node}
    for name, value in values.items():
        assert_close(tf.make_ndarray(constants[name]), value)


@pytest.mark.parametrize(("saved", "loaded"), [([3, 1], [3, 1]), ([1, 4], [1, 1]), ([1, 1], [2, 1]), ([3, 1], [1, 2])])
def test_a_variable_partitioned_otherwise_than_in_the_checkpoint(graft, tmp_path, saved, loaded):
    value = numbers(200, 9)

    def declare(parts):
        partitioner = (lambda shape, dtype: parts) if parts != [1, 1] else None
        return v1.get_variable("w", initializer=tf.constant(value), partitioner=partitioner)

    with building(), v1.Session() as session:
        declare(saved)
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(tmp_path / "m"), write_meta_graph=False)
    with building():
        tf.identity(declare(loaded), name="y")
        v1.train.Saver().export_meta_graph(str(tmp_path / "m.meta"))
    assert_close(compute(frozen_by(graft, tmp_path / "m", "y"), "y:0", {}), value)


@pytest.mark.parametrize("resource", [False, True])
def test_variables_in_switches_and_loops(graft, tmp_path, resource):
    with building(), v1.Session() as session:
        x, w = v1.placeholder(tf.float32, [2, 3], "x"), v1.Variable(X + 1, use_resource=resource)

        def turn(i, v):
            known = tf.cond(i > 0, lambda: tf.cast(v1.is_variable_initialized(w), tf.float32), lambda: 5.0)
            return i + 1, tf.cond(i < 1, lambda: v * w, lambda: v + tf.gather(w, 1)) + known

        y = tf.identity(tf.while_loop(lambda i, v: i < 3, turn, [0, x])[1], name="y")
        session.run(w.initializer)
        expected = session.run(y, {x: X})
        v1.train.Saver().save(session, str(tmp_path / "m"))
    assert_close(compute(frozen_by(graft, tmp_path / "m", "y"), "y:0", {"x:0": X}), expected)


def test_a_write_inside_a_function_is_refused(graft, tmp_path):
    given = export(tmp_path / "given", lambda m, x: m.w.assign_add(x), X, w=X)
    done = graft("edit", given, "-o", tmp_path / "out.pb", "-e", "freeze", check=False)
    assert done.returncode == 1 and "which writes to w" in done.stderr


def test_too_large_a_result_is_refused_before_any_value_is_read(graft, tmp_path):
    with building(), v1.Session() as session:
        w = v1.Variable(tf.zeros([1 << 22]), name="w")
        session.run(w.initializer)
        v1.train.Saver().save(session, str(tmp_path / "m"))
        aliases = [tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=w.shape, shared_name="w") for _ in range(130)]
        tf.add_n([tf.raw_ops.ReadVariableOp(resource=alias, dtype=tf.float32) for alias in aliases], name="y")
        v1.train.Saver().export_meta_graph(str(tmp_path / "m.meta"))
    (tmp_path / "m.data-00000-of-00001").unlink()
    done = graft("edit", tmp_path / "m.meta", "-o", tmp_path / "out.pb", "-e", "freeze --to y", check=False)
    assert done.returncode == 1 and "at most 2 GiB" in done.stderr
