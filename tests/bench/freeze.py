"""Times `graft edit -e freeze` against a script that calls TensorFlow's own freezing, each as a whole process.

    GRAFT=build/graft scripts/with-tensorflow python tests/bench/freeze.py [--megabytes N] [--runs N] [MODEL...]

Without a MODEL it builds a stack of dense layers. It also opens, edits and saves each frozen graph, for the memory.
TensorFlow runs only in child processes, since a child's peak memory starts from its parent's.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(os.environ.get("GRAFT", Path(__file__).parents[2] / "build" / "graft")).resolve()
MEGABYTE = 1_000_000

BUILD = """
import sys, tensorflow as tf
model = tf.Module()
model.kernels = [tf.Variable(tf.random.stateless_normal([1000, 1000], [i, 0])) for i in range(int(sys.argv[2]) // 4)]
def serve(x):
    for kernel in model.kernels:
        x = tf.tanh(x @ kernel)
    return x
model.serve = tf.function(serve, input_signature=[tf.TensorSpec([None, 1000])], autograph=False)
tf.saved_model.save(model, sys.argv[1], model.serve)
"""

FREEZE = """
import pathlib, sys, tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
model = tf.saved_model.load(sys.argv[1])
frozen = convert_variables_to_constants_v2(model.signatures["serving_default"], lower_control_flow=False)
pathlib.Path(sys.argv[2]).write_bytes(frozen.graph.as_graph_def().SerializeToString())
"""


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read().decode(errors='replace')}")
    return seconds, usage.ru_maxrss * 1024 / MEGABYTE


def measure(runs: int, *command: object) -> tuple[float, float]:
    """The median time and the highest peak."""
    results = [run_once([str(word) for word in command]) for _ in range(runs)]
    return statistics.median(seconds for seconds, _ in results), max(peak for _, peak in results)


def compare(model: Path, scratch: Path, runs: int, with_tensorflow: bool) -> None:
    weights = sum(shard.stat().st_size for shard in model.glob("variables/*.data-*")) / MEGABYTE
    print(f"{model.name}: {weights:.0f} MB of weights")
    frozen = scratch / "frozen.pb"
    ours, peak = measure(runs, PROGRAM, "edit", model, "-o", frozen, "-e", "freeze")
    print(f"  freeze, Graft       {ours:7.2f} s {peak:6.0f} MB (budget {2 * weights + 200:.0f} MB)")
    if with_tensorflow:
        theirs, peak = measure(runs, sys.executable, "-c", FREEZE, model, scratch / "theirs.pb")
        print(f"  freeze, TensorFlow  {theirs:7.2f} s {peak:6.0f} MB ({theirs / ours:.1f} times as long)")
    seconds, peak = measure(runs, PROGRAM, "edit", frozen, "-o", scratch / "edited.pb", "-e", "add-defaults")
    budget = 2 * frozen.stat().st_size / MEGABYTE + 200
    print(f"  open, edit and save {seconds:7.2f} s {peak:6.0f} MB (budget {budget:.0f} MB)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path, metavar="MODEL", help="a SavedModel folder")
    parser.add_argument("--megabytes", type=int, default=100, help="the weights of the model that is built")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only-graft", action="store_true", help="skip TensorFlow's freezing")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "dense-stack")
        if not options.models:
            measure(1, sys.executable, "-c", BUILD, built, options.megabytes)
        for model in options.models or [built]:
            compare(model, Path(folder), options.runs, not options.only_graft)


if __name__ == "__main__":
    main()
