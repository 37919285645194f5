"""Builds SavedModels and serves them through both of TensorFlow's Python loaders."""

import numpy as np
import tensorflow as tf
from support import session_config, v1
from tensorflow.python.saved_model.loader_impl import parse_saved_model


def numbers(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape).astype("float32")


def export(folder, compute, example, **members):
    """A TensorFlow 2 model whose signature is y = compute(model, x). An array among the members becomes a variable."""
    model = tf.Module()
    for name, member in members.items():
        setattr(model, name, tf.Variable(member, name=name) if isinstance(member, np.ndarray) else member)
    spec = tf.TensorSpec(example.shape, tf.as_dtype(example.dtype), "x")
    model.serve = tf.function(lambda x: {"y": compute(model, x)}, input_signature=[spec], autograph=False)
    tf.saved_model.save(model, str(folder), model.serve)
    return folder


def meta_graph(folder):
    return parse_saved_model(str(folder)).meta_graphs[0]


def op_types(folder):
    graph = meta_graph(folder).graph_def
    return {node.op for nodes in (graph.node, *(f.node_def for f in graph.library.function)) for node in nodes}


def served(folder, **feeds):
    """Output y of the serving signature, on which the session loader and tf.saved_model.load must agree."""
    with v1.Session(graph=tf.Graph(), config=session_config()) as session:
        signature = v1.saved_model.load(session, ["serve"], str(folder)).signature_def["serving_default"]
        result = session.run(signature.outputs["y"].name, {signature.inputs[k].name: v for k, v in feeds.items()})
    loaded = tf.saved_model.load(str(folder))
    assert_close(loaded.signatures["serving_default"](**{k: tf.constant(v) for k, v in feeds.items()})["y"], result)
    return result


def assert_close(found, expected):
    found, expected = np.asarray(found), np.asarray(expected)
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-6, strict=True)
    else:
        np.testing.assert_array_equal(found, expected, strict=True)
