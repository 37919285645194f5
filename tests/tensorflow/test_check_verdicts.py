"""`graft check` must find an error in a mutated op exactly when TensorFlow refuses to import it.

SEED picks the mutants, and ROUNDS sets how many there are.
"""

import collections
import json
import os
import random

import pytest
import tensorflow as tf
from bare_ops import bare_op, definition_of, public_types, v1
from import_verdicts import verdicts
from mutants import is_source, mutant
from op_samples import samples
from shape_cases import CASES, Draw, control_flow
from support import building

SEED = os.environ.get("SEED", "0")
ROUNDS = int(os.environ.get("ROUNDS", "20"))
MUTANTS_PER_ROUND = 100


def calls_a_function(op_type):
    definition = definition_of(op_type)
    return definition is None or any("func" in attr.type for attr in definition.attr)


def ops_with_ancestors(graph):
    """For each op, the nodes that it needs and then itself, without recorded shapes."""
    nodes = {node.name: node for node in graph.as_graph_def().node}
    for node in nodes.values():
        node.attr.pop("_output_shapes", None)
        node.attr.pop("_class", None)
    for op in graph.get_operations():
        needed, pending = {op.name: None}, [op.name]
        while pending:
            names = [name.lstrip("^").partition(":")[0] for name in nodes[pending.pop()].input]
            pending += [name for name in names if name not in needed]
            needed |= dict.fromkeys(names)
        if not is_source(nodes[op.name]) and not any(calls_a_function(nodes[name].op) for name in needed):
            yield [nodes[name] for name in reversed(needed)]


def drawn_ops(rng):
    """Ops amid others, as programs build them."""
    with building() as graph:
        for build in CASES * (2 + ROUNDS // 20):
            if build is not control_flow:
                build(Draw(rng, {}))
    return ops_with_ancestors(graph)


def sampled_ops(_):
    """Common ops, with inputs of fitting shapes."""
    with building() as graph:
        samples()
    return ops_with_ancestors(graph)


def bare_ops(_):
    """Every type of op, with inputs of unknown shapes. A lone part of a loop imports, but no session takes it."""
    types = [each for each in public_types() if not each.endswith(("Enter", "Exit", "NextIteration"))]
    graphs = [bare_op(op_type) for op_type in types if not calls_a_function(op_type)]
    return [graph.node for graph, verdict in zip(graphs, verdicts(graphs), strict=True) if verdict.shapes is not None]


def mutants_of(source):
    """Each type of op is as likely as any other."""
    rng, by_type = random.Random(f"{SEED}/{source.__name__}"), collections.defaultdict(list)
    for nodes in source(rng):
        by_type[nodes[-1].op].append(nodes)
    groups = list(by_type.values())
    return [mutant(rng, rng.choice(rng.choice(groups))) for _ in range(ROUNDS * MUTANTS_PER_ROUND)]


def judged(graphs):
    """TensorFlow's verdicts. An op that imports then records its shapes, with odd sizes wherever TensorFlow knows none.
    That imports too, and makes an error of any size that Graft wrongly thinks TensorFlow knows."""
    found = verdicts(graphs)
    for graph, verdict in zip(graphs, found, strict=True):
        for shape in verdict.shapes or []:
            dims = [977] * 9 if shape.rank is None else [977 if size is None else size for size in shape]
            graph.node[-1].attr["_output_shapes"].list.shape.append(tf.TensorShape(dims).as_proto())
    return found


def errors_in(graft, graphs):
    """The first error of each graph, by its index. One run checks them all, each in a scope of its own."""
    whole = v1.GraphDef(versions=graphs[0].versions)
    for index, graph in enumerate(graphs):
        for node in graph.node:
            whole.node.append(node)
            whole.node[-1].name = f"{index}/{node.name}"
            whole.node[-1].input[:] = [
                "^" * name.startswith("^") + f"{index}/{name.lstrip('^')}" for name in node.input
            ]
    problems = json.loads(graft("check", graft.store(whole), "--json", check=False).stdout)["problems"]
    return {int(p["op"].partition("/")[0]): p["message"] for p in reversed(problems) if p["severity"] == "error"}


@pytest.mark.parametrize("source, share_missed", [(drawn_ops, 0.02), (sampled_ops, 0.02), (bare_ops, 0.1)])
def test_an_error_is_what_stops_an_import(graft, source, share_missed):
    """No error may be false. Some refusals are missed, most of them in rare ops that have no shape rule."""
    graphs = mutants_of(source)
    found = judged(graphs)
    errors = errors_in(graft, graphs)
    refused = [index for index, verdict in enumerate(found) if verdict.refusal]
    assert 0.1 < len(refused) / len(graphs) < 0.9

    false = [message for index, message in errors.items() if found[index].shapes is not None]
    assert not false, "\n".join(false[:20])
    missed = [found[index].refusal for index in refused if index not in errors]
    assert len(missed) <= share_missed * len(refused), "\n".join(missed[:20])
