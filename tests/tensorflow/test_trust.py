"""Each op that takes a path, an address or a program is refused without trust, or known as harmless."""

import re
import zipfile

import numpy as np
import tensorflow as tf
from support import v1
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session as c_api

TELLTALE = re.compile(
    r"file|path|(^|_)dir($|ectory)|logdir|graph|url|uri|address|prefix|_source|module|target_name|token"
)
HARMLESS = {
    # The string names a counter.
    "SetStatsAggregatorDataset",
    "ExperimentalSetStatsAggregatorDataset",
    # It holds StableHLO, which has no op that reaches outside. The functions that it calls are followed.
    "XlaCallModule",
}


def suspects():
    registry = op_def_pb2.OpList.FromString(c_api.TF_GetBuffer(c_api.TF_GetAllOpList()))
    for op in registry.op:
        names = [a.name for a in op.attr if "string" in a.type] + [a.name for a in op.input_arg if a.type == tf.string]
        if any(TELLTALE.search(name) for name in names) and op.name not in HARMLESS:
            yield op


def graph_that_runs(op):
    graph = v1.GraphDef()
    node = graph.node.add(name="suspect", op=op.name)
    for attr in op.attr:
        if attr.type == "string":
            node.attr[attr.name].s = b"file:///nowhere"
        elif attr.type == "list(string)":
            node.attr[attr.name].list.s.append(b"file:///nowhere")
    result = graph.node.add(name="y", op="Const", input=["^suspect"])
    result.attr["dtype"].type = tf.float32.as_datatype_enum
    result.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(1.0))
    return graph


def test_the_registry_has_no_such_op_that_runs_untrusted(graft):
    ops = list(suspects())
    assert {"DatasetFromGraph", "DecodeProtoV2", "WriteFile"} <= {op.name for op in ops}
    # With no Python to start, only the guard can answer.
    words = ["--fetch", "y", "--python", "false"]
    passed = [
        op.name
        for op in ops
        if "--trust" not in graft("run", graft.store(graph_that_runs(op)), *words, check=False).stderr
    ]
    assert not passed


def test_a_file_of_feeds_is_held_to_the_limit_before_it_is_unpacked(graft, tmp_path):
    with tf.Graph().as_default() as graph:
        tf.identity(v1.placeholder(tf.uint8, name="x"), name="y")
    with zipfile.ZipFile(tmp_path / "feeds.npz", "w") as archive, archive.open("x:0.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "|u1", "fortran_order": False, "shape": (1 << 29,)})
    done = graft("run", graft.store(graph.as_graph_def()), "--feeds", tmp_path / "feeds.npz", check=False)
    assert done.returncode == 2 and "268,435,456 elements" in done.stderr
