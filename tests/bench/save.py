"""Times saving a SavedModel with a large checkpoint against `cp -r` and a sync of the copy, each as a whole process.

GRAFT=build/graft scripts/with-tensorflow python tests/bench/save.py [--megabytes N] [--runs N]
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from freeze import PROGRAM, run_once

BUILD = """
import sys, tensorflow as tf
v1 = tf.compat.v1
with tf.Graph().as_default(), v1.Session() as session:
    y = x = v1.placeholder(tf.float32, [None, 2000], "x")
    for _ in range(int(sys.argv[2]) // 16):
        y = y @ tf.Variable(tf.random.uniform([2000, 2000]))
    y = tf.identity(y, "y")
    tf.Variable(0, name="unread")
    session.run(v1.global_variables_initializer())
    v1.saved_model.simple_save(session, sys.argv[1], {"x": x}, {"y": y})
"""


def index_of(model: Path) -> bytes:
    return (model / "variables" / "variables.index").read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, out = Path(folder, "model"), Path(folder, "out")
        run_once([sys.executable, "-c", BUILD, str(model), str(options.megabytes)])
        run_once(["sync", *map(str, model.rglob("*"))])
        edit = [str(PROGRAM), "edit", str(model), "-o"]
        commands = {
            "cp -r and sync": ["sh", "-c", 'cp -r "$0" "$1" && sync "$1"/* "$1"/*/*', str(model), str(out)],
            "unchanged": [*edit, str(out)],
            "rewritten": [*edit, str(out), "-e", "extract --to y"],
            "in place": [*edit, str(model)],
        }
        results: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
        # In turns, since a disk's speed drifts.
        for _ in range(options.runs):
            for name, command in commands.items():
                results[name].append(run_once(command))
                if out.exists() and (index_of(out) != index_of(model)) != (name == "rewritten"):
                    print(f"The run named '{name}' did not do that to the checkpoint.")
                shutil.rmtree(out, ignore_errors=True)
    times = {name: statistics.median(seconds for seconds, _ in runs) for name, runs in results.items()}
    for name, seconds in times.items():
        peak = max(megabytes for _, megabytes in results[name])
        print(f"{name:15} {seconds:6.2f} s {seconds / times['cp -r and sync']:5.2f} x {peak:5.0f} MB")


if __name__ == "__main__":
    main()
