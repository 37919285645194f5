"""Runs `simplify` beside five pipelines of TensorFlow's own optimisers, and prints the ops that each leaves.

    GRAFT=build/graft scripts/with-tensorflow python tests/bench/simplify.py [--runs N] MODEL...

A MODEL is a frozen binary GraphDef, whose outputs are the ops that nothing reads, or a SavedModel, which TensorFlow
freezes first. The pipeline that leaves the fewest ops is then timed against Graft, each as a whole process.
A pipeline fails if it raises, or if its result does not import. TensorFlow runs only in child processes.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from freeze import FREEZE, MEGABYTE, PROGRAM, measure

PIPELINES = ["transform", "inference", "grappler", "grappler+transform", "grappler+inference"]

RIVALS = """
import json, pathlib, sys, tensorflow as tf
from tensorflow.python.grappler.tf_optimizer import OptimizeGraph
from tensorflow.python.tools.optimize_for_inference_lib import optimize_for_inference
from tensorflow.python.util._pywrap_transform_graph import TransformGraphWithStringInputs
v1 = tf.compat.v1

def load(graph):
    with tf.Graph().as_default():
        tf.import_graph_def(graph, name="")
        return v1.train.export_meta_graph(graph_def=graph)

def transform(graph):
    transforms = "remove_nodes(op=Identity) fold_constants(ignore_errors=true) fold_batch_norms fold_old_batch_norms"
    words = [",".join(fed), ",".join(ends), transforms + " merge_duplicate_nodes sort_by_execution_order"]
    return v1.GraphDef.FromString(TransformGraphWithStringInputs(graph.SerializeToString(), *map(str.encode, words)))

def inference(graph):
    return optimize_for_inference(graph, list(fed), ends, list(fed.values()))

def grappler(graph):
    meta, config = load(graph), v1.ConfigProto()
    meta.collection_def["train_op"].node_list.value.extend(ends + defaults)
    rewriting = config.graph_options.rewrite_options
    rewriting.optimizers.extend(["function", "pruning", "shape", "constfold", "arithmetic", "dependency", "loop"])
    rewriting.optimizers.extend(["pruning", "constfold", "arithmetic", "dependency"])
    rewriting.min_graph_nodes = -1
    rewriting.experimental_disable_compressed_tensor_optimization = True
    return OptimizeGraph(config, meta)

def count(graph):
    bodies, nodes = {f.signature.name: f.node_def for f in graph.library.function}, list(graph.node)
    for node in nodes:
        for name in [node.op] + [f.name for attr in node.attr.values() for f in [attr.func, *attr.list.func]]:
            nodes.extend(bodies.pop(name, []))
    return len(nodes)

def run(pipeline):
    graph = v1.GraphDef.FromString(stored)
    for tool in pipeline.split("+"):
        graph = globals()[tool](graph)
        if not graph.library.function:
            graph.library.CopyFrom(given.library)
    return graph

stored = pathlib.Path(sys.argv[1]).read_bytes()
given = v1.GraphDef.FromString(stored)
read = {name.lstrip("^").partition(":")[0] for node in given.node for name in node.input}
ends = [node.name for node in given.node if node.name not in read and node.input and node.op != "NoOp"]
fed = {node.name: node.attr["dtype"].type for node in given.node if node.op.startswith("Placeholder")}
defaults = [node.name for node in given.node if node.op == "PlaceholderWithDefault"]
if len(sys.argv) == 4:
    pathlib.Path(sys.argv[3]).write_bytes(run(sys.argv[2]).SerializeToString())
    sys.exit()
counts = {}
for pipeline in sys.argv[2:]:
    try:
        result = run(pipeline)
        load(result)
        counts[pipeline] = count(result)
    except Exception:
        pass
print(json.dumps({"before": count(given), "outputs": ends, "counts": counts}))
"""


def output_of(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def row(model: Path, folder: Path, runs: int) -> list[str]:
    frozen, out = folder / "frozen.pb" if model.is_dir() else model, folder / "out.pb"
    if model.is_dir():
        output_of(sys.executable, "-c", FREEZE, model, frozen)
    rivals = json.loads(output_of(sys.executable, "-c", RIVALS, frozen, *PIPELINES).splitlines()[-1])
    counts, step = rivals["counts"], "simplify" + "".join(f" --to '{name}'" for name in rivals["outputs"])
    ours, peak = measure(5, PROGRAM, "edit", frozen, "-o", out, "-e", step)
    left = output_of(PROGRAM, "edit", frozen, "-o", out, "-e", step).split()[-2]
    theirs, _ = measure(runs, sys.executable, "-c", RIVALS, frozen, min(counts, key=counts.get), out)
    figures = [f"{counts[name]:,}" if name in counts else "fails" for name in PIPELINES]
    memory = f"{peak:.0f} MB for {frozen.stat().st_size / MEGABYTE:.0f}"
    return [
        model.name,
        f"{rivals['before']:,}",
        *figures,
        left,
        f"{1000 * ours:.0f} ms",
        f"{theirs / ours:.0f} ×",
        memory,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL")
    parser.add_argument("--runs", type=int, default=1)
    arguments = parser.parse_args()
    columns = ["Model", "Ops", *PIPELINES, "Graft", "Time", "Faster", "Peak memory"]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for model in arguments.models:
        with tempfile.TemporaryDirectory() as folder:
            print("| " + " | ".join(row(model, Path(folder), arguments.runs)) + " |", flush=True)


if __name__ == "__main__":
    main()
