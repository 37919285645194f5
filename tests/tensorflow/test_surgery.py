"""What replace, cut, extract, pin, bypass and import save computes the right values."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from support import building, compute, session_config, v1

A, B = np.float32([1, 2, 3]), np.float32([-4, 5, 0.5])


def vector(name):
    return v1.placeholder(tf.float32, [3], name)


def flag(name):
    return v1.placeholder(tf.bool, [], name)


def thrice(body, start):
    return tf.while_loop(lambda i, _: i < 3, lambda i, value: (i + 1, body(value)), [0, start])[1]


def types_of(graph_def):
    return [node.op for node in graph_def.node]


def branches_in(graph_def):
    bodies = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
    return sum(node.op in ("Merge", "If", "StatelessIf") for body in bodies for node in body)


def gradient_through_a_loop(x, k):
    return tf.gradients(thrice(lambda value: tf.sin(value * k), x), k)[0]


COPIED = {
    "tensor arrays": lambda x, k: tf.map_fn(lambda item: item * k[0], x),
    "a tensor array that only the body fills": lambda x, k: tf.scan(lambda total, item: total + item * x[1], k),
    "stacks": gradient_through_a_loop,
    "a loop in a cond": lambda x, k: tf.cond(k[0] > 0, lambda: thrice(lambda value: value + x, k), lambda: k),
}


@pytest.mark.parametrize("case", COPIED)
def test_one_run_fetches_a_copy_and_its_original(graft, case):
    with building() as graph:
        vector("z")
        tf.identity(COPIED[case](vector("x"), vector("k")), "y")
    given = graph.as_graph_def()
    edited, moved = graft.edit(given, "replace x=z --target y")
    wanted = [compute(given, "y:0", {"x:0": x, "k:0": A}) for x in (A, B)]
    np.testing.assert_allclose(compute(edited, ["y:0", moved["y:0"]], {"x:0": A, "z:0": B, "k:0": A}), wanted)


def test_cut_after_a_loop_and_extract_both_halves(graft):
    with building() as graph:
        middle = thrice(lambda value: value * 2, vector("x"))
        tf.negative(middle, "y")
    head, _ = graft.edit(graph.as_graph_def(), f"extract --to {middle.name}")
    tail, moved = graft.edit(graph.as_graph_def(), f"cut {middle.name}", "extract --to y")
    assert sorted(types_of(tail)) == ["Neg", "Placeholder"]
    value = compute(head, middle.name, {"x:0": A})
    np.testing.assert_array_equal(compute(tail, "y:0", {moved[middle.name]: value}), -8 * A)


def cond_in_a_loop(x, p, q):
    return thrice(lambda value: tf.cond(p, lambda: value * 2, lambda: tf.constant(B)), x)


def invariants_only(x, p, q):
    return thrice(lambda _: tf.cond(p, lambda: x, lambda: -x), x)


def loop_in_a_cond(x, p, q):
    return tf.cond(p, lambda: thrice(tf.square, x), lambda: tf.cond(q, lambda: x + 1, lambda: x))


def inner_cond(x, p, q):
    return tf.cond(q, lambda: tf.cond(p, lambda: tf.constant(A), lambda: tf.constant(B)), lambda: x * 3)


def logic(x, p, q):
    return tf.cond(tf.logical_and(tf.logical_not(p), q), lambda: x * 2, lambda: tf.constant(B))


def gradient_through_a_cond(x, p, q):
    return tf.gradients(tf.cond(p, lambda: x * x, lambda: tf.sin(x)), x)[0]


@pytest.mark.parametrize("switches", [True, False], ids=["Switch", "If"])
@pytest.mark.parametrize(
    "build", [cond_in_a_loop, invariants_only, loop_in_a_cond, inner_cond, logic, gradient_through_a_cond]
)
def test_pin_equals_feeding(graft, build, switches):
    with building(switches) as graph:
        tf.identity(build(vector("x"), flag("p"), flag("q")), "y")
    given = graph.as_graph_def()
    for p in (False, True):
        edited, _ = graft.edit(given, f"pin p {p}")
        if build is not logic or p:
            assert branches_in(edited) < branches_in(given)
        for q in (False, True):
            feeds = {"x:0": A, "q:0": q}
            np.testing.assert_allclose(compute(edited, "y:0", feeds), compute(given, "y:0", feeds | {"p:0": p}))


def test_pin_leaves_other_callers_and_changing_loop_variables_alone(graft):
    with building(switches=False) as graph:
        x, p, q = vector("x"), flag("p"), flag("q")
        choose = tf.function(lambda value, on: tf.cond(on, lambda: value * 2, lambda: value + 1), autograph=False)
        flipping = tf.while_loop(lambda i, *_: i < 3, lambda i, v, on: (i + 1, choose(v, on), ~on), [0, x, p])[1]
        tf.stack([choose(x, p), choose(x, q), flipping], name="y")
    edited, _ = graft.edit(graph.as_graph_def(), "pin p true")
    np.testing.assert_array_equal(compute(edited, "y:0", {"x:0": A, "q:0": False}), [A * 2, A + 1, (A * 2 + 1) * 2])


@pytest.mark.parametrize("index", [0, 1, 7])
def test_pin_a_case(graft, index):
    with building(switches=False) as graph:
        x = vector("x")
        tf.identity(tf.switch_case(v1.placeholder(tf.int32, [], "i"), [lambda: x, lambda: -x, lambda: x * 3]), "y")
    edited, _ = graft.edit(graph.as_graph_def(), f"pin i {index}")
    assert len(edited.library.function) == 1
    np.testing.assert_array_equal(compute(edited, "y:0", {"x:0": A}), [A, -A, A * 3][min(index, 2)])


def test_pin_inside_a_loop(graft):
    with building() as graph:
        tf.identity(thrice(lambda value: value + tf.square(value, "step"), vector("x")), "y")
    edited, _ = graft.edit(graph.as_graph_def(), "pin while/step [1,1,1]")
    np.testing.assert_array_equal(compute(edited, "y:0", {"x:0": A}), A + 3)


@pytest.mark.parametrize(("build", "p"), itertools.product([inner_cond, cond_in_a_loop], [False, True]))
def test_a_pinned_meta_graph_still_imports(graft, tmp_path, build, p):
    with building() as graph:
        tf.identity(build(vector("x"), flag("p"), flag("q")), "y")
        v1.train.export_meta_graph(str(tmp_path / "given.meta"))
    graft("edit", tmp_path / "given.meta", "-o", tmp_path / "pinned.meta", "-e", f"pin p {p}")
    feeds = {"x:0": A, "q:0": True}
    with building(), v1.Session(config=session_config()) as session:
        v1.train.import_meta_graph(str(tmp_path / "pinned.meta"))
        got = session.run("y:0", feeds)
    np.testing.assert_array_equal(got, compute(graph.as_graph_def(), "y:0", feeds | {"p:0": p}))


def test_bypassing_every_identity_keeps_pivots_and_outputs(graft):
    with building() as graph:
        x, p, q = vector("x"), flag("p"), flag("q")
        tf.identity(inner_cond(tf.identity(cond_in_a_loop(x, p, q), "spare"), p, q), "y")
    given = graph.as_graph_def()
    edited, _ = graft.edit(given, "bypass --type Identity")
    assert "spare" not in [node.name for node in edited.node]
    for p, q in itertools.product([False, True], repeat=2):
        feeds = {"x:0": A, "p:0": p, "q:0": q}
        np.testing.assert_array_equal(compute(edited, "y:0", feeds), compute(given, "y:0", feeds))


def test_imported_variables_are_their_own(graft):
    with building() as graph:
        counter = tf.Variable(0.0, name="counter")
        tf.identity(counter.assign_add(1.0), "next")
    given = graph.as_graph_def()
    edited, _ = graft.edit(given, f"import '{graft.store(given, 'other.pb')}' --scope other")
    with tf.Graph().as_default(), v1.Session(config=session_config()) as session:
        tf.import_graph_def(edited, name="")
        session.run(["counter/Assign", "other/counter/Assign"])
        assert [session.run(name) for name in ("next:0", "next:0", "other/next:0")] == [1, 2, 1]
