"""Shape inference against TensorFlow's own, and against the shapes that tensors have when they are computed."""

import json
import os
import random

import numpy as np
import pytest
import tensorflow as tf
from shape_cases import CASES, Draw, control_flow
from support import building, session_config, v1

SEED = os.environ.get("SEED", "0")
ROUNDS = int(os.environ.get("ROUNDS", "20"))
VARIANTS = [*((build, False) for build in CASES), (control_flow, True)]
NAMES = [build.__name__ + "_with_switches" * switches for build, switches in VARIANTS]


def drawn(build, switches, label):
    """A graph of the case's ops without any recorded shapes, and its feeds by name."""
    feeds = {}
    with building(switches) as graph:
        for number in range(ROUNDS):
            build(Draw(random.Random(f"{SEED}/{build.__name__}/{label}/{number}"), feeds))
    graph_def = graph.as_graph_def()
    for node in [*graph_def.node, *(n for f in graph_def.library.function for n in f.node_def)]:
        node.attr.pop("_output_shapes", None)
    return graph_def, {tensor.name: value for tensor, value in feeds.items()}


def imported(graph_def):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def, name="")
    return graph


def is_fetchable(tensor):
    """Not inside a loop or a branch, and not a handle."""
    parts = tensor.op.name.split("/")
    is_inside = any(part.startswith(("while", "cond")) for part in parts[:-1])
    is_result = tensor.op.type in ("Exit", "Merge") and (tensor.op.type == "Exit" or parts[0].startswith("cond"))
    is_reserve = tensor.op.type.startswith("FusedBatchNorm") and tensor.value_index > 2
    return (is_result or not is_inside) and not is_reserve and tensor.dtype not in (tf.resource, tf.variant)


@pytest.mark.parametrize("build, switches", VARIANTS, ids=NAMES)
def test_shapes_agree(graft, build, switches):
    graph_def, feeds = drawn(build, switches, "sound")
    file = graft.store(graph_def)
    found = {
        name: tf.TensorShape(tensor["shape"] and [None if d < 0 else d for d in tensor["shape"]])
        for name, tensor in json.loads(graft("tensors", file, "--json").stdout).items()
    }
    graph = imported(graph_def)
    tensors = [tensor for op in graph.get_operations() for tensor in op.outputs]
    total, missed = 0, []
    for tensor in tensors:
        shape = found[tensor.name]
        assert shape.is_compatible_with(tensor.shape), f"{tensor} is not {shape}"
        axes = [axis for axis in range(tensor.shape.rank or 0) if tensor.shape[axis] is not None]
        total += len(axes)
        missed += [f"{tensor.name} is {tensor.shape}, not just {shape}" for axis in axes if shape[axis] is None]
    assert len(missed) <= 0.03 * total, "\n".join(missed[:10])

    with v1.Session(graph=graph, config=session_config()) as session:
        computed = session.run({tensor.name: tensor for tensor in tensors if is_fetchable(tensor)}, feeds)
    for name, value in computed.items():
        assert found[name].is_compatible_with(np.shape(value)), f"{name} is {np.shape(value)}, not {found[name]}"
    assert "shape" not in graft("check", file).stdout


@pytest.mark.parametrize("build", CASES, ids=lambda build: build.__name__)
def test_an_error_is_what_tensorflow_refuses(graft, build):
    """Gives some Placeholders wrong shapes. Each op that Graft then blames must fail to import."""
    graph_def, _ = drawn(build, False, "broken")
    choose = random.Random(f"{SEED}/{build.__name__}")
    for node in graph_def.node:
        if node.op == "Placeholder" and choose.random() < 0.25:
            dims = node.attr["shape"].shape.dim
            if dims and choose.random() < 0.7:
                choose.choice(dims).size = choose.randint(1, 7)
            else:
                node.attr["shape"].shape.CopyFrom(tf.TensorShape([2] * choose.randint(0, 5)).as_proto())
    problems = json.loads(graft("check", graft.store(graph_def), "--json", check=False).stdout)["problems"]
    for problem in problems:
        if problem["severity"] == "error":
            with pytest.raises(ValueError):
                imported(v1.graph_util.extract_sub_graph(graph_def, [problem["op"]]))
                pytest.fail(f"TensorFlow accepts this: {problem['message']}")
