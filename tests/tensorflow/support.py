"""Runs the built program (GRAFT, by default build/graft) and TensorFlow."""

import contextlib
import os
import subprocess
from pathlib import Path

import tensorflow as tf

v1 = tf.compat.v1
PROGRAM = Path(os.environ.get("GRAFT", Path(__file__).parents[2] / "build" / "graft")).resolve()


def session_config():
    """Without the optimiser, which would paper over wrong wiring, and with an end to loops that hang."""
    config = v1.ConfigProto(operation_timeout_in_ms=20_000)
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config


@contextlib.contextmanager
def building(switches=True):
    """A new default graph. With switches, conds and loops are Switch and Merge; without, If and While."""
    with contextlib.ExitStack() as stack:
        if switches:
            v1.disable_control_flow_v2()
            stack.callback(v1.enable_control_flow_v2)
        yield stack.enter_context(tf.Graph().as_default())


def compute(graph_def, fetches, feeds):
    """Imports the graph and fetches tensors by name."""
    with tf.Graph().as_default(), v1.Session(config=session_config()) as session:
        tf.import_graph_def(graph_def, name="")
        return session.run(fetches, feeds)


class Graft:
    """The program, with a folder for its files."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *words, check=True):
        done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True, timeout=120)
        assert done.returncode in ((0,) if check else (0, 1, 2)), done.stderr
        return done

    def store(self, graph_def, name="given.pb"):
        (self.folder / name).write_bytes(graph_def.SerializeToString())
        return self.folder / name

    def edit(self, graph_def, *steps):
        """The edited GraphDef, and what stands for each tensor that the steps reported."""
        result = self.folder / "edited.pb"
        done = self("edit", self.store(graph_def), "-o", result, *(f"--step={step}" for step in steps))
        moved = dict(line.split(" -> ") for line in done.stdout.splitlines() if " -> " in line)
        return v1.GraphDef.FromString(result.read_bytes()), moved
