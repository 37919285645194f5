"""Small random faults in one op: in its attrs, in the shapes of its inputs, and in its constant operands."""

import numpy as np
import tensorflow as tf
from bare_ops import definition_of, v1

INDEX_DTYPES = (tf.int32, tf.int64)


def nearby(rng, number):
    return rng.choice([number - 1, number + 1, -number, 2 * number, 0, 1, -1, -2, rng.randint(-6, 9)])


def changed_list(rng, items, change, fresh):
    items, at, kind = list(items), rng.randrange(len(items) or 1), rng.random()
    if kind < 0.6 and items:
        items[at] = change(items[at])
    elif kind < 0.75 and items:
        del items[at]
    elif kind < 0.9:
        items.insert(at, fresh())
    else:
        items = [fresh() for _ in range(rng.randint(0, 5))]
    return items


def changed_dims(rng, dims):
    def size(_=None):
        return rng.choice([None, 0, *[1, 2, 3, 4] * 3, 5, 6, 8])

    if dims is None:
        return [size() for _ in range(rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 4, 4, 5]))]
    return None if rng.random() < 0.05 else changed_list(rng, dims, size, size)


def changed_shape(rng, proto):
    shape = tf.TensorShape(proto)
    return tf.TensorShape(changed_dims(rng, None if shape.rank is None else shape.as_list())).as_proto()


def changed_value(rng, value):
    if value.size and rng.random() < 0.6:
        value, at = value.copy(), rng.randrange(value.size)
        value.flat[at] = nearby(rng, int(value.flat[at]))
        return value
    dims = [1 if size is None else size for size in changed_dims(rng, value.shape) or []]
    return np.resize(value if value.size else np.ones(1, value.dtype), dims)


def mutate_attr(rng, node):
    """Whether it found an attr. It leaves alone those that set how many tensors there are, and most dtypes."""
    definition = definition_of(node.op)
    counts = {argument.number_attr for argument in [*definition.input_arg, *definition.output_arg]}
    kinds = ("int", "bool", "string", "shape", "list(int)", "list(shape)")
    attrs = [
        attr
        for attr in definition.attr
        if attr.type in kinds and attr.name not in counts and (attr.type != "string" or attr.allowed_values.list.s)
    ]
    if node.op in ("TensorListGetItem", "TensorListGather", "TensorListStack", "TensorListPopBack"):
        node.attr["element_dtype"].type = rng.choice([tf.float32, tf.int32]).as_datatype_enum
    if node.op == "Einsum":
        letters = changed_list(rng, node.attr["equation"].s, lambda _: rng.choice(b"abcd"), lambda: rng.choice(b"ab,."))
        node.attr["equation"].s = bytes(letters)
    elif attrs:
        attr = rng.choice(attrs)
        if attr.name not in node.attr:
            node.attr[attr.name].CopyFrom(attr.default_value)
        mutate_attr_value(rng, attr, node.attr[attr.name])
    return node.op == "Einsum" or bool(attrs)


def mutate_attr_value(rng, attr, value):
    match attr.type:
        case "int":
            value.i = nearby(rng, value.i)
        case "bool":
            value.b = not value.b
        case "string":
            value.s = rng.choice(attr.allowed_values.list.s)
        case "shape":
            value.shape.CopyFrom(changed_shape(rng, value.shape))
        case "list(int)":
            value.list.i[:] = changed_list(rng, value.list.i, lambda n: nearby(rng, n), lambda: rng.randint(0, 3))
        case "list(shape)":
            shapes = changed_list(rng, value.list.shape, lambda s: changed_shape(rng, s), tf.TensorShape([2]).as_proto)
            value.CopyFrom(v1.AttrValue(list={"shape": shapes}))


def mutate_source(rng, node):
    """A Const, a Placeholder or a variable. A Placeholder of integers may become a Const."""
    dtype = tf.as_dtype(node.attr["dtype"].type)
    if node.op == "Placeholder" and dtype in INDEX_DTYPES and rng.random() < 0.6:
        shape = tf.TensorShape(node.attr.pop("shape").shape)
        dims = [size or 1 for size in shape] if shape else rng.choice([[], [], [1], [2], [2], [3], [4], [2, 2]])
        numbers = [rng.choice([-2, -1, 0, 1, 1, 2, 2, 3, 4]) for _ in range(int(np.prod(dims)))]
        node.op = "Const"
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(np.reshape(numbers, dims), dtype))
    elif node.op == "VarHandleOp" and rng.random() < 0.3:
        node.attr["dtype"].type = tf.float64.as_datatype_enum
    elif node.op != "Const":
        node.attr["shape"].shape.CopyFrom(changed_shape(rng, node.attr["shape"].shape))
    elif dtype in (*INDEX_DTYPES, tf.float32):
        value = changed_value(rng, tf.make_ndarray(node.attr["value"].tensor))
        node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(value, dtype))


def is_source(node):
    return node.op in ("Const", "Placeholder", "VariableV2", "VarHandleOp")


def mutant(rng, nodes):
    """A copy of the nodes with a few changes. The last is the op to test: most changes hit it or its own inputs."""
    graph_def = v1.GraphDef(node=nodes, versions={"producer": v1.GRAPH_DEF_VERSION})
    op = graph_def.node[-1]
    sources = [node for node in graph_def.node if is_source(node)]
    own = [node for node in sources if node.name in op.input]
    knows_nothing = all("shape" in node.attr and node.attr["shape"].shape.unknown_rank for node in sources)
    for _ in range(rng.randint(1, 4) if knows_nothing else rng.choice([1, 1, 1, 2])):
        kind = rng.random()
        if kind < 0.3 and mutate_attr(rng, op):
            continue
        if sources:
            mutate_source(rng, rng.choice(own if own and kind < 0.8 else sources))
    return graph_def
