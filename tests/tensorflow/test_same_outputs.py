"""What promises the same outputs keeps them: on extreme values, with TensorFlow's optimisers on, and over calls."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from models import export, meta_graph
from support import building, compute, v1

RESOURCES = Path(__file__).parents[2] / "resources"
SIZES = [0, 1e-30, 1e-8, 1e-4, 0.029, 0.031, 0.5, 0.999, 1, 1.001, 3.25, 8, 20, 89, 9999, 1e9, 1e25, np.inf]
EXTREMES = np.float32([*SIZES, *(-size for size in SIZES[1:]), np.nan])
# A whole activation is judged by the size of its input, and only where that is finite.
ACTIVATIONS = ("erfc-in-gelu", "erfc-in-folded-gelu", "softplus", "selu", "log-softmax")


def graph_of(build, shape=(None,)):
    with building() as graph:
        tf.identity(build(v1.placeholder(tf.float32, shape, "x")), "y")
    return graph.as_graph_def()


def assert_kept(graft, graph, x, step):
    edited, _ = graft.edit(graph, step)
    np.testing.assert_allclose(*(compute(each, "y:0", {"x:0": x}) for each in (edited, graph)), rtol=1e-5)
    return edited


def rules():
    """Every rule with an expression. An instance is built so that its guard holds."""
    for file in *sorted(RESOURCES.glob("targets/*.rules")), RESOURCES / "patterns/algebra.txt":
        for line in file.read_text().splitlines():
            if " => " in line and "(" in line and not line.startswith("#"):
                name, pattern, expression = re.fullmatch(
                    r"([\w-]+): (.+?)(?: if .+)? => (.+?)(?: ! .+)?", line
                ).groups()
                yield pytest.param(name, pattern, expression, id=name)


def instance_of(pattern, x):
    """Builds the pattern, with the first of its alternatives."""

    def op(name):
        def build(*inputs, **attrs):
            function = getattr(tf.raw_ops, name)
            return function(**dict(zip(inspect.signature(function).parameters, inputs, strict=False)), **attrs)

        return build

    x = tf.cast(x, tf.bool) if "Logical" in pattern else x
    text = re.sub(r"\w+@|\|\w+|, T=float32", "", pattern).replace("constant(_)", "0.70710678")
    text, _, port = text.partition(":")
    names = {"x": x, "_": x, "y": tf.reverse(x, [0]), "low": -1e9, "high": 3.0, "c": 3.25, "k": 1}
    names |= {"w": [[1.0, 2.0], [-3.0, 0.5]], "constant": tf.constant, "true": True, "false": False, "int64": tf.int64}
    made = eval(text, {name: op(name) for name in re.findall(r"[A-Z]\w*", text)} | names)
    return tf.cast(made[int(port or 0)] if isinstance(made, tuple) else made, tf.float32)


@pytest.mark.parametrize(("name", "pattern", "expression"), rules())
def test_every_rule_holds_on_extreme_values(graft, name, pattern, expression):
    graph = graph_of(lambda x: instance_of(pattern, x), [None, 2])
    x = EXTREMES[np.isfinite(EXTREMES)] if name in ACTIVATIONS else EXTREMES
    if name == "half-power":
        x = x[x != -np.inf]  # TensorFlow's own optimiser also makes a Sqrt of it, and so NaN of this.
    # These read an activation's result. Beyond its range, and in the last bit of 1 - x², TensorFlow's own answer
    # depends on the processor.
    reads_activation = name in ("sigmoid-gradient", "tanh-gradient")
    x = np.tanh(x) if reads_activation else x
    x = np.stack([x, np.roll(x, 1)], 1)
    edited, _ = graft.edit(graph, f"rewrite '{pattern}' '{expression}'")
    got, want = (compute(each, "y:0", {"x:0": x}) for each in (edited, graph))
    slack = np.abs(x) * 1e-6 if name in ACTIVATIONS else np.nan_to_num(np.abs(x[::-1])) * 2e-7 * reads_activation
    is_close = np.isclose(got, want, 1e-5, slack + 1e-37, equal_nan=True)
    assert is_close.all(), list(zip(x[~is_close], got[~is_close], want[~is_close], strict=True))


@pytest.mark.parametrize("first", [-1.0, -37.7749, 1e-8])
@pytest.mark.parametrize("scale", [None, 1e3, 1e9])
@pytest.mark.parametrize("last", [0.5, 1e-8])
def test_simplify_rounds_no_constant_away(graft, first, scale, last):
    graph = graph_of(lambda x: (x + first if scale is None else (x + first) * scale) + last)
    assert_kept(graft, graph, np.float32([-first, 0, 1e9]), "simplify")


@pytest.mark.parametrize("step", ["simplify", "bypass --type Identity", "adapt tensorflow-1.14"])
def test_a_loop_runs_with_the_optimisers_on(graft, step):
    def looped(x):
        return -v1.while_loop(lambda i, v: i < 3, lambda i, v: (i + 1, tf.tanh(v + v)), [0, x])[1]

    graph, x = graph_of(looped, [3]), np.float32([0.1, -0.2, 0.3])
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(graft.edit(graph, step)[0], name="")
        got = session.run("y:0", {"x:0": x})
    np.testing.assert_allclose(got, compute(graph, "y:0", {"x:0": x}), rtol=1e-5, strict=True)


DROPOUTS = {
    "floor": lambda x: x / 0.8 * tf.floor(0.8 + tf.random.uniform(tf.shape(x))),
    "cast": lambda x: x * 1.25 * tf.cast(tf.random.uniform(tf.shape(x)) >= 0.2, tf.float32),
    "scaled last": lambda x: x * tf.cast(tf.random.uniform(tf.shape(x)) < 0.8, tf.float32) / 0.8,
    "select": lambda x: tf.nn.dropout(x, 0.2),
}
NEIGHBOURS = {
    "none": lambda x: x,
    "factor": lambda x: x * 5.0,
    "factors": lambda x: x * [1.0, 2.0, 3.0],
    "divisor": lambda x: x / tf.reduce_sum(x),
}


@pytest.mark.parametrize("before", NEIGHBOURS)
@pytest.mark.parametrize("behind", NEIGHBOURS)
@pytest.mark.parametrize("spelling", DROPOUTS)
def test_removing_dropout_leaves_its_neighbours(graft, spelling, before, behind):
    first, last, x = NEIGHBOURS[before], NEIGHBOURS[behind], np.float32([1, 2, 4])
    edited, _ = graft.edit(graph_of(lambda x: last(DROPOUTS[spelling](first(x)))), "rewrite dropout(x) x")
    np.testing.assert_allclose(compute(edited, "y:0", {"x:0": x}), last(first(tf.constant(x))), rtol=1e-6)


def moments(x):
    mean = tf.reduce_mean(x, -1, keepdims=True)
    return mean, tf.reduce_mean(tf.square(x - mean), -1, keepdims=True)


GAMMA, BETA, MEAN, VARIANCE = (np.float32(row) for row in ([1.5, 2, 3], [0.1, 0.2, 0.3], [1, 0, -1], [4, 1, 9]))
FORMS = {
    "gelu": tf.nn.gelu,
    "swish": lambda x: x * tf.sigmoid(x),
    "hard_sigmoid": lambda x: tf.nn.relu6(x + 3) / 6,
    "hard_swish": lambda x: x * tf.nn.relu6(x + 3) / 6,
    "layer_norm": lambda x: tf.nn.batch_normalization(x, *moments(x), BETA, GAMMA, 1e-3),
    "batch_norm": lambda x: tf.nn.batch_normalization(x, MEAN, tf.constant(VARIANCE), BETA, GAMMA, 1e-3),
}


@pytest.mark.parametrize("neighbour", [*NEIGHBOURS, "shift", "itself"])
@pytest.mark.parametrize("form", FORMS)
def test_a_named_form_takes_in_none_of_its_neighbours(graft, form, neighbour):
    around = NEIGHBOURS.get(neighbour) or {"shift": lambda x: x + 0.5, "itself": lambda x: x * x}[neighbour]
    x = np.float32([1, -2, 4])
    edited, _ = graft.edit(graph_of(lambda x: around(FORMS[form](around(x)))), f"rewrite {form}(x) Neg(x)")
    np.testing.assert_allclose(compute(edited, "y:0", {"x:0": x}), around(-around(tf.constant(x))), rtol=1e-6)


def remembering(model, x):
    memory = tf.tanh(model.state + x, name="memory")
    model.state.assign(memory * 2)
    return -memory


@pytest.mark.parametrize("step", ["extract", "simplify"])
def test_a_part_of_a_stateful_model_remembers(graft, step):
    x = np.float32([0.1, 0.2])
    source = export(graft.folder / "in", remembering, x, state=np.zeros(2, "float32"))
    graft("edit", source, "-o", graft.folder / "out", "-e", f"{step} --to memory")
    whole, part = (tf.saved_model.load(str(folder)) for folder in (source, graft.folder / "out"))
    for _ in range(3):
        got, want = (each.signatures["serving_default"](x=tf.constant(x))["y"] for each in (part, whole))
        np.testing.assert_allclose(got, -want, rtol=1e-6)
    refused = graft("edit", source, "-o", graft.folder / "frozen.pb", "-e", "freeze --to memory", check=False)
    assert refused.returncode == 1 and "writes to" in refused.stderr


def test_a_bypassed_block_takes_its_writes_along(graft):
    def counting(model, x):
        with tf.name_scope("noise"):
            model.calls.assign_add(1.0)
            x = x + model.calls
        return -x

    source = export(graft.folder / "in", counting, np.float32([1]), calls=np.zeros((), "float32"))
    graft("edit", source, "-o", graft.folder / "frozen.pb", "-e", "bypass --block noise/", "-e", "freeze")
    assert "Assign" not in (graft.folder / "frozen.pb").read_bytes().decode("latin-1")


def test_simplify_keeps_the_gradients_of_a_model_with_variables(graft):
    x = tf.constant([3.0])
    source = export(graft.folder / "in", lambda m, x: x * m.w + tf.stop_gradient(x * x), x.numpy(), w=np.float32([2]))
    graft("edit", source, "-o", graft.folder / "out", "-e", "simplify")
    loaded = tf.saved_model.load(str(graft.folder / "out"))
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = loaded.signatures["serving_default"](x=x)["y"]
    assert tape.gradient(y, x).numpy() == [2]


def test_simplify_leaves_no_unread_input_in_a_signature(graft):
    source = export(graft.folder / "in", lambda _, x: tf.exp(tf.tanh(x, name="inner")), np.float32([1]))
    graft("edit", source, "-o", graft.folder / "out", "-e", "cut inner --name fed", "-e", "simplify")
    assert list(meta_graph(graft.folder / "out").signature_def["serving_default"].inputs) == ["fed"]


@pytest.mark.parametrize(
    "build",
    [
        lambda x: tf.reshape(tf.reshape(tf.transpose(x, [1, 0, 2]), [3, 2]) * 2, [3, 1, 2]),
        lambda x: tf.reshape(tf.nn.softmax(tf.reshape(x, [6])), [1, 6]),
        lambda x: tf.reshape(tf.cumsum(tf.reshape(x, [3, 2])), [1, 6]),
        lambda x: x - tf.reduce_mean(tf.reshape(x, [3, 2]), 0),
    ],
)
def test_set_batch_refuses_to_mix_examples(graft, build):
    given = graft.store(graph_of(build, [1, 3, 2]))
    assert "mixed" in graft("edit", given, "-o", graft.folder / "out.pb", "-e", "set-batch 2", check=False).stderr


def test_an_extracted_part_without_a_checkpoint_can_be_initialised(graft):
    with building():
        weight = v1.get_variable("w", initializer=[2.0])
        tf.negative(tf.multiply(v1.placeholder(tf.float32, [1], "x"), weight, "y"))
        v1.train.Saver().export_meta_graph(str(graft.folder / "in.meta"))
    graft("edit", graft.folder / "in.meta", "-o", graft.folder / "out.meta", "-e", "extract --to y")
    with building(), v1.Session() as session:
        v1.train.import_meta_graph(str(graft.folder / "out.meta"))
        session.run(v1.global_variables_initializer())
        assert session.run("y:0", {"x:0": [3]}) == [6]
