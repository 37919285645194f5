"""Every kernel, in every dtype, on random arguments: what Graft folds is what TensorFlow computes.

GRAFT_CASES sets how many cases of each op type and dtype, and SEED which.
"""

import os
import zlib

import numpy as np
import pytest
import tensorflow as tf
from bare_ops import definition_of
from kernel_cases import CASES, Draw
from support import v1

COUNT = int(os.environ.get("GRAFT_CASES", "6"))
NUMBERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex64 complex128"
DTYPES = [tf.as_dtype(name) for name in f"bool string {NUMBERS}".split()]
QUANTISED = [tf.qint8, tf.quint8, tf.qint16, tf.quint16, tf.qint32]
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 1e-5, "complex64": 1e-5}


def dtypes_of(op_type, attr):
    declared = [each for each in definition_of(op_type).attr if each.name == attr]
    if op_type == "Dequantize" or not declared:
        return QUANTISED if declared else [tf.bool]
    allowed = declared[0].allowed_values.list.type
    return [dtype for dtype in DTYPES if not allowed or dtype.as_datatype_enum in allowed]


def answer_of(op_type, arguments):
    """None if TensorFlow fails."""
    try:
        return [np.asarray(value.numpy(), value.dtype.as_numpy_dtype) for value in outputs_of(op_type, arguments)]
    except (tf.errors.OpError, ValueError, TypeError):
        return None


def outputs_of(op_type, arguments):
    return tf.nest.flatten(getattr(tf.raw_ops, op_type)(**arguments))


def is_same(got, want):
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return False
    if not want.dtype.name.startswith(("float", "bfloat", "complex")):
        return np.array_equal(got, want)
    tolerance = TOLERANCES.get(want.dtype.name, 1e-12)
    wide = np.complex128 if want.dtype.kind == "c" else np.float64
    return np.allclose(got.astype(wide), want.astype(wide), tolerance, tolerance, equal_nan=True)


@pytest.mark.parametrize("op_type", CASES)
def test_a_folded_op_gives_what_tensorflow_does(graft, op_type):
    make, attr = CASES[op_type]
    rng = np.random.default_rng([int(os.environ.get("SEED", "0")), zlib.crc32(op_type.encode())])
    graph, cases = tf.Graph(), []
    for dtype in dtypes_of(op_type, attr) * COUNT:
        arguments = make(Draw(rng, dtype))
        want = answer_of(op_type, arguments)
        with graph.as_default():
            constants = tf.nest.map_structure(
                lambda a: tf.constant(a.numpy(), a.dtype) if tf.is_tensor(a) else a, arguments
            )
            try:
                names = [tf.identity(output).op.name for output in outputs_of(op_type, constants)]
            except (ValueError, TypeError):
                continue
        cases.append((dtype, arguments, want, names))
    out = graft.folder / "out.pb"
    graft(
        "edit", graft.store(graph.as_graph_def()), "-o", out, "--force", "-e", "simplify --skip algebra --skip shapes"
    )
    nodes = {node.name: node for node in v1.GraphDef.FromString(out.read_bytes()).node}

    def value_of(name):
        node = nodes[name]
        if node.op == "Identity":
            return value_of(node.input[0].partition(":")[0])
        return tf.make_ndarray(node.attr["value"].tensor) if node.op == "Const" else None

    runnable, folded = 0, 0
    for _, arguments, want, names in cases:
        got = [value_of(name) for name in names]
        is_folded = all(value is not None for value in got)
        runnable, folded = runnable + (want is not None), folded + is_folded
        # The identities pass needs no kernel.
        if is_folded and (want is not None or op_type not in ("Snapshot", "PreventGradient")):
            assert want is not None, f"TensorFlow fails on {arguments}"
            assert all(map(is_same, got, want)), f"{arguments} gave {got} instead of {want}"
    # A kernel declines where TensorFlow's answer depends on the processor, as with NaN in ArgMax.
    assert folded >= 0.5 * runnable > 0
