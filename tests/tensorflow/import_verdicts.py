"""Asks TensorFlow whether it imports graphs. A child process does it, since some shape functions crash on bad input."""

import contextlib
import dataclasses
import multiprocessing
import resource
import signal

import tensorflow as tf


@dataclasses.dataclass
class Verdict:
    """Neither is set if TensorFlow crashed."""

    refusal: str | None = None
    # Of the last node's outputs, if the graph was imported.
    shapes: list | None = None


def shapes_of(op):
    try:
        return [output.shape for output in op.outputs]
    except ValueError:  # Some shape functions let a negative size through.
        return []


def judge(graphs, answers):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for graph in graphs:
        signal.alarm(5)
        try:
            graph_def = tf.compat.v1.GraphDef.FromString(graph)
            with tf.Graph().as_default():
                (last,) = tf.import_graph_def(graph_def, name="", return_elements=[graph_def.node[-1].name])
        except (ValueError, IndexError, tf.errors.OpError) as refusal:
            answers.send(Verdict(refusal=str(refusal)))
        else:
            answers.send(Verdict(shapes=shapes_of(last)))


def verdicts(graph_defs):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tensorflow"])
    graphs, found = [graph_def.SerializeToString() for graph_def in graph_defs], []
    while len(found) < len(graphs):
        answers, childs_end = context.Pipe(duplex=False)
        child = context.Process(target=judge, args=(graphs[len(found) :], childs_end))
        child.start()
        childs_end.close()
        with answers, contextlib.suppress(EOFError):
            while True:
                found.append(answers.recv())
        child.join()
        if len(found) < len(graphs):
            assert child.exitcode < 0, "the child failed, and not by a crash in TensorFlow"
            found.append(Verdict())
    return found
