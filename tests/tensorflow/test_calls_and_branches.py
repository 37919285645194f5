"""Steps keep true what TensorFlow believes about calls, branches and loops."""

import numpy as np
import pytest
import tensorflow as tf
from models import assert_close, numbers
from support import building, compute, v1
from tensorflow.python.framework.function import Defun

X = numbers(4, 3)
FLOWS = {
    "if": lambda x: tf.cond(x[0, 0] > 5, lambda: x + 1, lambda: -x),
    "case": lambda x: tf.switch_case(tf.cast(x[0, 0] > 5, tf.int32), [lambda: -x, lambda: x + 1]),
    "while": lambda x: tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, -y), [0, x])[1],
}


@pytest.mark.parametrize("step", ["set-shape row [?,3]", "reroute row=rows"])
@pytest.mark.parametrize("in_call", [False, True])
@pytest.mark.parametrize("flow", FLOWS)
def test_the_size_behind_control_flow_is_the_new_one(graft, flow, in_call, step):
    with building(switches=False) as graph:
        row, _ = v1.placeholder(tf.float32, [1, 3], "row"), v1.placeholder(tf.float32, [None, 3], "rows")
        tf.identity((tf.function(FLOWS[flow], autograph=False) if in_call else FLOWS[flow])(row), name="y")
    edited, _ = graft.edit(graph.as_graph_def(add_shapes=True), step)
    with tf.Graph().as_default(), v1.Session() as session:
        (y,) = tf.import_graph_def(edited, name="", return_elements=["y:0"])
        size, value = session.run([tf.shape(y), y], {"row:0": X} if "shape" in step else {"rows:0": X})
    assert list(size) == [4, 3]
    assert_close(value, -X)
    for nodes in (edited.node, *(function.node_def for function in edited.library.function)):
        for node in nodes:
            if "output_shapes" in node.attr:
                assert [1, 3] not in [tf.TensorShape(shape) for shape in node.attr["output_shapes"].list.shape]


@pytest.mark.parametrize("groups", [1, 3])
def test_inline_keeps_a_convolution_compiled_only_if_it_is_grouped(graft, groups):
    image, kernel = numbers(1, 4, 4, 3), numbers(2, 2, 3 // groups, 3)
    with building() as graph:
        convolve = tf.function(lambda x: tf.nn.conv2d(x, kernel, 1, "SAME"), jit_compile=True, autograph=False)
        tf.identity(convolve(v1.placeholder(tf.float32, image.shape, "x")), name="y")
    flat, _ = graft.edit(graph.as_graph_def(), "inline")
    assert any(node.op == "Conv2D" for node in flat.node) == (groups == 1)
    assert_close(compute(flat, "y:0", {"x:0": image}), compute(graph.as_graph_def(), "y:0", {"x:0": image}))


def test_inline_keeps_the_compilers_random_numbers(graft):
    with building() as graph:
        draw = tf.function(lambda seed: tf.random.stateless_uniform([5], seed), autograph=False)
        compiled = tf.function(lambda seed: draw(seed) * 2, jit_compile=True, autograph=False)
        tf.identity(compiled(tf.constant([3, 4])), name="y")
    flat, _ = graft.edit(graph.as_graph_def(), "inline")
    assert_close(compute(flat, "y:0", {}), compute(graph.as_graph_def(), "y:0", {}))


@pytest.mark.parametrize("other", [False, True])
def test_a_resolved_merge_runs_whichever_branch_it_waits_for(graft, other):
    with building() as graph:
        off, on = tf.raw_ops.Switch(data=X, pred=v1.placeholder(tf.bool, [], "choice"))
        sides = [-off, tf.abs(on)]
        awaited = tf.raw_ops.Switch(data=0, pred=v1.placeholder(tf.bool, [], "other")).output_false + 1
        with tf.control_dependencies([awaited]):
            tf.raw_ops.Merge(inputs=sides, name="y")
    pinned, _ = graft.edit(graph.as_graph_def(), "pin choice true")
    assert_close(compute(pinned, "y:0", {"other:0": other}), np.abs(X))


def test_extract_keeps_the_gradient_that_the_library_names(graft):
    with building() as graph:
        clipped = Defun(tf.float32, tf.float32, func_name="Clipped")(lambda x, slope: tf.minimum(slope, 0.25))
        cube = Defun(tf.float32, func_name="Cube", grad_func=clipped)(lambda x: x * x * x)
        x = v1.placeholder(tf.float32, X.shape, "x")
        tf.identity(tf.gradients(cube(x), x)[0], name="y")
    part, _ = graft.edit(graph.as_graph_def(), "extract --to y")
    assert_close(compute(part, "y:0", {"x:0": X}), np.full_like(X, 0.25))
