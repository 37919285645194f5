"""A graph of one op, with its form and what TensorFlow makes of it.

A form says a word for each attr that chooses a behaviour, and for `rank`, `ports` and `computed`.
model/targets/seen_forms.cpp finds the same words for an op of a model.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework import op_def_library, op_def_registry

from probes.recipes import Data, Draw, Either, Recipe

DTYPES = ["float32", "int32", "bool", "complex64", "string", "int64", "float16", "float64", "uint8", "int8", "int16"]
# What a cast may give besides.
RARE_DTYPES = ["uint16", "uint32", "uint64"]
HINTS = {"use_cudnn_on_gpu", "grad_a", "grad_b", "grad_x", "grad_y", "validate_indices", "incompatible_shape_error"}
HINTS |= {"message", "bad_indices_policy", "exponential_avg_factor", "Truncate"}
Arrays = dict[str, npt.NDArray[Any]]
Form = dict[str, str]
NUMBERS = itertools.count()


@dataclass
class Probe:
    form: Form
    computed: frozenset[str]
    graph: bytes
    feeds: Arrays
    constants: Arrays
    expected: Arrays


def dtype_name(dtype: Any) -> str:
    return str(tf.as_dtype(dtype).name)


def is_data(given: Any) -> bool:
    return isinstance(given, Data) or isinstance(given, list) and bool(given) and isinstance(given[0], Data)


def default_of(attr: Any) -> Any:
    value = attr.default_value
    if attr.type == "list(int)":
        return list(value.list.i)
    found = getattr(value, value.WhichOneof("value"))
    return found.decode() if attr.type == "string" else dtype_name(found) if attr.type == "type" else found


def word_for(attr: Any, value: Any) -> str | None:
    """None for a size or a text, which may be anything."""
    if attr.name in HINTS:
        return None
    if attr.type in ("type", "bool") or attr.allowed_values.list.s:
        return str(value).lower() if attr.type == "bool" else str(value)
    if attr.type in ("int", "float", "list(int)") and attr.HasField("default_value"):
        return "default" if value == default_of(attr) else "other"
    return None


class Call:
    """One recipe for one type, at one dtype and rank."""

    def __init__(self, op_type: str, recipe: Recipe, draw: Draw) -> None:
        self.definition, self.recipe = op_def_registry.get(op_type), recipe
        self.given = dict(zip((arg.name for arg in self.definition.input_arg), recipe.inputs(draw), strict=True))
        self.fixed: dict[str, Any] = {}
        for arg in self.definition.input_arg:
            parts = self.given[arg.name] if arg.number_attr else [self.given[arg.name]]
            if arg.number_attr:
                self.fixed[arg.number_attr] = len(parts)
            if arg.type_attr and isinstance(parts[0], Data | np.ndarray):
                self.fixed.setdefault(arg.type_attr, dtype_name(np.asarray(getattr(parts[0], "value", parts[0])).dtype))

    def values_of(self, attr: Any) -> list[Any]:
        """The plainest first."""
        if attr.name in self.fixed:
            return [self.fixed[attr.name]]
        if attr.name in self.recipe.attrs:
            given = self.recipe.attrs[attr.name]
            return list(given) if isinstance(given, Either) else [given]
        default = [default_of(attr)] if attr.HasField("default_value") else []
        others: list[Any] = [text.decode() for text in attr.allowed_values.list.s]
        if attr.name in HINTS:
            return default
        if attr.type == "type":
            allowed = [dtype_name(dtype) for dtype in attr.allowed_values.list.type] or DTYPES + RARE_DTYPES
            is_index = "int32" in allowed and len(allowed) < 9 and "float32" not in allowed
            tried = DTYPES + RARE_DTYPES if self.definition.name in ("Cast", "Bitcast") else DTYPES
            others = [name for name in (["int32", "int64"] if is_index else tried) if name in allowed]
            default = [] if is_index else default
        elif attr.type == "bool":
            others = [False, True]
        elif attr.type == "float" and default:
            others = [default[0] * 1.5 or 0.25]
        first = [False] if attr.name == "is_training" else default
        return first + [value for value in others if value not in first]

    def settings(self) -> Iterator[dict[str, Any]]:
        attrs = self.definition.attr
        for values in itertools.product(*map(self.values_of, attrs)):
            yield {attr.name: value for attr, value in zip(attrs, values, strict=True)}

    def probe(self, attrs: dict[str, Any], all_ports: bool, also_computed: str | None, layout: bool) -> Probe:
        """Raises what TensorFlow raises. With `layout`, a layer tells OpenCV what each input is."""
        prefix, graph = f"p{next(NUMBERS)}", tf.compat.v1.GraphDef()
        probe = Probe({}, frozenset(), b"", {}, {}, {})

        def add(name: str, op_type: str, inputs: list[str], values: dict[str, Any]) -> str:
            node = graph.node.add(name=f"{prefix}/{name}", op=op_type, input=inputs)
            for attr in op_def_registry.get(op_type).attr:
                if attr.name in values:
                    value = op_def_library.value_to_attr_value(values[attr.name], attr.type, attr.name)
                    node.attr[attr.name].CopyFrom(value)
            return str(node.name)

        names, arrays = [], []
        for arg in self.definition.input_arg:
            given, dtype = self.given[arg.name], tf.as_dtype(attrs[arg.type_attr] if arg.type_attr else arg.type)
            for index, part in enumerate(given if arg.number_attr else [given]):
                value = np.asarray(getattr(part, "value", part), dtype.as_numpy_dtype)
                if is_data(given) or arg.name == also_computed:
                    name = add(f"{arg.name}{index}", "Placeholder", [], {"dtype": dtype, "shape": value.shape})
                    probe.feeds[name] = value
                    probe.computed |= {arg.name}
                    if layout and value.ndim == 4:
                        window = {"ksize": [1] * 4, "strides": [1] * 4, "padding": "VALID", "data_format": "NHWC"}
                        name = add(f"{arg.name}{index}/pool", "MaxPool", [name], {"T": dtype, **window})
                    elif layout:
                        name = add(f"{arg.name}{index}/same", "LeakyRelu", [name], {"T": dtype, "alpha": 1.0})
                else:
                    name = add(
                        f"{arg.name}{index}", "Const", [], {"dtype": dtype, "value": tf.make_tensor_proto(value)}
                    )
                    probe.constants[name] = value
                names.append(name)
                arrays.append(value)
        results = self.run(attrs, arrays)
        op, outputs = add("op", self.definition.name, names, attrs), self.definition.output_arg
        # The ports of a batch norm after the third hold scratch space.
        fetched = (
            results
            if len(outputs) == 1
            else results[: (3 if "Norm" in self.definition.name else 9) if all_ports else 1]
        )
        for port, result in enumerate(fetched):
            probe.expected[add(f"result{port}", "Identity", [f"{op}:{port}"], {"T": tf.as_dtype(result.dtype)})] = (
                result
            )
        words = {attr.name: word_for(attr, attrs[attr.name]) for attr in self.definition.attr}
        probe.form = {key: word for key, word in words.items() if word}
        if len(outputs) > 1:
            probe.form["ports"] = "all" if all_ports else "first"
        probe.form["rank"] = str(max(array.ndim for array in [*arrays, results[0]]))
        graph.versions.producer = tf.version.GRAPH_DEF_VERSION
        probe.graph = graph.SerializeToString()
        return probe

    def run(self, attrs: dict[str, Any], arrays: list[npt.NDArray[Any]]) -> list[npt.NDArray[Any]]:
        flat: list[Any] = []
        for attr in self.definition.attr:
            value = attrs[attr.name]
            flat += [attr.name, tf.as_dtype(value).as_datatype_enum if attr.type == "type" else value]
            allowed = attr.allowed_values.list.type
            if allowed and flat[-1] not in allowed:
                raise TypeError(f"{attr.name} may not be {value}")
        count = sum(attrs[arg.number_attr] if arg.number_attr else 1 for arg in self.definition.output_arg)
        inputs = [tf.constant(array) for array in arrays]
        results = execute.quick_execute(self.definition.name, count, inputs, tuple(flat), context.context())
        return [np.asarray(result.numpy(), result.dtype.as_numpy_dtype) for result in results]


def is_right(got: npt.NDArray[Any], want: npt.NDArray[Any]) -> bool:
    kinds = {array.dtype.kind.replace("u", "i").replace("S", "O") for array in (got, want)}
    if got.shape != want.shape or len(kinds) > 1:
        return False
    if want.dtype.kind not in "fc":
        return bool(np.array_equal(got, want))
    finite = np.isfinite(want)
    bound = (1e-2 if want.dtype == "float16" else 1e-4) * abs(want[finite]).max(initial=0) + 1e-6
    return bool(np.allclose(got[finite], want[finite], 0, bound))
