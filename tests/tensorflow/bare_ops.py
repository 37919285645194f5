"""One op of any type, made from its definition alone: plain attrs, and inputs of which nothing is known."""

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

v1 = tf.compat.v1
FLOAT, INT32 = tf.float32.as_datatype_enum, tf.int32.as_datatype_enum
definition_of = op_def_registry.get


def public_types():
    """Without those that TensorFlow has withdrawn."""
    definitions = filter(None, map(definition_of, sorted(vars(tf.raw_ops))))
    return [each.name for each in definitions if not each.HasField("deprecation")]


def plain_value(definition, attr):
    value, allowed = v1.AttrValue(), attr.allowed_values.list
    dtype = next(t for t in [FLOAT, INT32, *allowed.type] if t in allowed.type or not allowed.type)
    count = max(attr.minimum, 1)
    match attr.type:
        case "type":
            value.type = dtype
        case "int":
            value.i = count
        case "string":
            value.s = allowed.s[0] if allowed.s else b""
        case "bool":
            value.b = False
        case "float":
            value.f = 1
        case "shape":
            value.shape.unknown_rank = True
        case "tensor":
            value.tensor.CopyFrom(tf.make_tensor_proto(0.0))
        case "func":
            value.func.name = "f"
        case "list(type)":
            value.list.type.extend([dtype] * count)
        case "list(shape)":
            value.list.shape.extend([tf.TensorShape(None).as_proto()] * count)
        case "list(int)":
            is_window = attr.name in ("strides", "ksize")
            value.list.i.extend([1] * max(count, (5 if "3D" in definition.name else 4) * is_window))
        case _:
            value.list.SetInParent()
    return value


def input_dtypes(node, argument):
    if argument.type_list_attr:
        return list(node.attr[argument.type_list_attr].list.type)
    return [argument.type or node.attr[argument.type_attr].type] * (
        node.attr[argument.number_attr].i if argument.number_attr else 1
    )


def bare_op(op_type, attrs=None, inputs=None):
    """A graph whose last node is the op. `attrs` replace the plain ones. `inputs` gives an argument, by its name, a
    shape or the value of an integer Const."""
    definition, graph_def = definition_of(op_type), v1.GraphDef(versions={"producer": v1.GRAPH_DEF_VERSION})
    op = v1.NodeDef(name="op", op=op_type)
    for attr in definition.attr:
        plain = attr.default_value if attr.HasField("default_value") else plain_value(definition, attr)
        op.attr[attr.name].CopyFrom((attrs or {}).get(attr.name, plain))
    for argument in definition.input_arg:
        for dtype in input_dtypes(op, argument):
            node = graph_def.node.add(name=f"in{len(op.input)}", op="VariableV2" if argument.is_ref else "Placeholder")
            node.attr["dtype"].type = dtype
            given = (inputs or {}).get(argument.name)
            if isinstance(given, int) and dtype in (tf.int32, tf.int64) and not argument.is_ref:
                node.op = "Const"
                node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(given, tf.as_dtype(dtype)))
            else:
                node.attr["shape"].shape.CopyFrom(tf.TensorShape([] if isinstance(given, int) else given).as_proto())
            op.input.append(node.name)
    graph_def.node.append(op)
    return graph_def
