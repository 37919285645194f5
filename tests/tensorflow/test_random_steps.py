"""Random steps on random graphs with conds and loops, judged by TensorFlow. GRAFT_SEEDS sets how many graphs."""

import itertools
import os
import random

import numpy as np
import pytest
import tensorflow as tf
from models import export
from support import building, session_config, v1

SEEDS = range(int(os.environ.get("GRAFT_SEEDS", "10")))
VECTORS = {"x:0": np.float32([0.5, -1, 2]), "z:0": np.float32([3, 0.25, -2])}
FEEDS = [VECTORS | {"p:0": p, "q:0": q} for p, q in itertools.product([False, True], repeat=2)]


def expression(rng, values, flags, depth):
    """A float32[3] tensor made from the values, with conds and loops nested up to the depth."""

    def part(more=()):
        return expression(rng, [*values, *more], flags, depth - 1)

    def predicate():
        flag = rng.choice(flags)
        return rng.choice(
            [lambda: flag, lambda: flag, lambda: ~flag, lambda: flag | rng.choice(flags), lambda: part()[0] > 0]
        )()

    def ordered():
        with tf.control_dependencies([part().op]):
            return tf.identity(part())

    def loop():
        return tf.while_loop(lambda i, _: i < 2, lambda i, value: (i + 1, part([value] * 3)), [0, part()])[1]

    def cond():
        return tf.cond(predicate(), part, part)

    if depth <= 0:
        return rng.choice(values) if rng.random() < 0.8 else tf.constant([rng.random() for _ in range(3)])
    return rng.choice([lambda: tf.tanh(part()), lambda: part() - part(), ordered, loop, cond, cond])()


def random_graph(rng, switches):
    with building(switches) as graph:
        values = [v1.placeholder(tf.float32, [3], name) for name in "xz"]
        flags = [v1.placeholder(tf.bool, [], name) for name in "pq"]
        tf.add(expression(rng, values, flags, 3), expression(rng, values, flags, 2), "y")
    graph_def = graph.as_graph_def(add_shapes=rng.random() < 0.5)
    nodes = rng.sample(list(graph_def.node), len(graph_def.node))
    return v1.GraphDef(node=nodes, library=graph_def.library, versions=graph_def.versions)


def results(graph_def, fetch, feeds, optimises=False):
    config = v1.ConfigProto(operation_timeout_in_ms=20_000) if optimises else session_config()
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(graph_def, name="")
        present = {f"{node.name}:0" for node in graph_def.node if node.op == "Placeholder"}
        return [session.run(fetch, {name: feed[name] for name in present & set(feed)}) for feed in feeds]


def is_optimised_right(graph_def, feeds, wanted):
    try:
        np.testing.assert_allclose(results(graph_def, "y:0", feeds, optimises=True), wanted, rtol=1e-5, atol=1e-6)
    except (AssertionError, ValueError, tf.errors.OpError):
        return False
    return True


def attempt(graft, graph_def, step):
    """The edited graph, or None if the step was refused."""
    out = graft.folder / "edited.pb"
    done = graft("edit", graft.store(graph_def), "-o", out, "-e", step, check=False)
    return None if done.returncode else v1.GraphDef.FromString(out.read_bytes())


def inner_names(graph_def, *types):
    names = [node.name for node in graph_def.node if not types or node.op in types]
    return [name for name in names if name not in ("x", "z", "p", "q", "y")] or ["nothing"]


@pytest.mark.parametrize("seed", SEEDS)
def test_steps_that_should_keep_values_do(graft, seed):
    rng = random.Random(seed)
    graph_def = given = random_graph(rng, switches=seed % 4 != 3)
    pinned, accepted = {}, 0
    for number in range(8):
        flag, value, name = rng.choice("pq"), rng.random() < 0.5, rng.choice(inner_names(graph_def))
        value = pinned.get(f"{flag}:0", value)
        step = rng.choice(
            [
                f"pin {flag} {value}",
                f"pin {flag} {value}",
                f"bypass {rng.choice(inner_names(graph_def, 'Identity'))}",
                "bypass --type Identity",
                f"rename {name} renamed{number}",
                f"rename {name.split('/')[0]}/ scope{number}/",
                f"duplicate {name.split('/')[0]}/",
                "extract --to y --to x --to z",
                "simplify --to y --to x --to z",
                "rewrite Sub(a,b) Add(a,Mul(b,-1))",
                "rewrite Tanh(a) Neg(Tanh(Neg(a)))",
                "strip-defaults",
                "add-defaults",
            ]
        )
        edited = attempt(graft, graph_def, step)
        if edited is not None:
            graph_def, accepted = edited, accepted + 1
            pinned |= {f"{flag}:0": value} if step.startswith("pin") else {}
    assert accepted
    feeds = [feed | pinned for feed in FEEDS]
    wanted = results(given, "y:0", feeds)
    np.testing.assert_allclose(results(graph_def, "y:0", feeds), wanted, rtol=1e-6, atol=1e-6)
    # The optimisers get some graphs wrong as they are given.
    if is_optimised_right(given, feeds, wanted):
        np.testing.assert_allclose(results(graph_def, "y:0", feeds, optimises=True), wanted, rtol=1e-5, atol=1e-6)

    swapped = [feed | {"x:0": feed["z:0"], "z:0": feed["x:0"]} for feed in feeds]
    edited, moved = graft.edit(graph_def, "replace x=z z=x --target y --if-connected")
    both = results(edited, ["y:0", moved["y:0"]], feeds)
    np.testing.assert_allclose(
        both, list(zip(wanted, results(given, "y:0", swapped), strict=True)), rtol=1e-6, atol=1e-6
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stateful_model_goes_through_the_same_states(graft, seed):
    def remembering(model, x):
        rng, values = random.Random(seed), [x]
        for _ in range(4):
            variable = rng.choice([model.a, model.b])
            value = expression(rng, [*values, variable.read_value()], [x[0] > 0], 1)
            rng.choice([variable.assign, variable.assign_add, tf.identity])(value)
            values.append(value + 0.0)
        return values[-1] + model.a * x

    x = VECTORS["x:0"]
    source = export(graft.folder / "in", remembering, x, a=np.float32([1, 2, 3]), b=np.float32([0, -1, 0.5]))
    steps = random.Random(seed).sample(["simplify", "inline", "rewrite Sub(a,b) Add(a,Mul(b,-1)) --if-found"], 2)
    graft("edit", source, "-o", graft.folder / "out", *(word for step in steps for word in ("-e", step)))
    models = [tf.saved_model.load(str(folder)) for folder in (graft.folder / "out", source)]
    for feed in x, -x, x:
        got, want = (model.signatures["serving_default"](x=tf.constant(feed))["y"] for model in models)
        np.testing.assert_allclose(got, want, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_accepted_step_imports(graft, seed):
    rng = random.Random(f"any/{seed}")
    graph_def = random_graph(rng, switches=seed % 4 != 3)
    other = graft.store(graph_def, "other.pb")
    forms = [
        *("reroute {a}={b}", "replace {a}={b} --target {c}", "swap {a} {b}", "cut {a}", "pin {a} 1", "bypass {a}"),
        *("extract --to {a} --to {b} --to y --stop {c}", "delete {a}", "delete {a} --cut", "delete {a} --with-readers"),
        *("set-input {a} 0 {b}", "add-control {a} {b}", "duplicate {a} {b}", "name-output {a} out{n}"),
        *("add new{n} Identity --input {a}", "set-shape x [?]", "import '{other}' --scope s{n} --map x={a}"),
    ]
    accepted = 0
    for number in range(14):
        a, b, c = (rng.choice(graph_def.node).name for _ in range(3))
        step = rng.choice(forms).format(a=a, b=b, c=c, n=number, other=other)
        edited = attempt(graft, graph_def, step)
        if edited is None or not edited.node:
            continue
        try:
            with tf.Graph().as_default():
                tf.import_graph_def(edited, name="")
        except ValueError as error:
            # A shape conflict is no reason to refuse a step, since a later one may mend it.
            assert any(word in str(error).lower() for word in ("shape", "dimension", "rank")), f"{step}: {error}"
        else:
            graph_def, accepted = edited, accepted + 1
    assert accepted
