"""Measures how the cost of a job grows with its size: CPU time and peak memory at one size, and at ten times that.

    GRAFT=build/graft python3 tests/bench/growth.py [--runs N] [JOB...]

A job that is linear costs at most 10 times as much, and a quadratic one up to 100 times. It needs no TensorFlow.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

PROGRAM = Path(os.environ.get("GRAFT", Path(__file__).parents[2] / "build" / "graft")).resolve()
ONE_FLOAT = "list { type: DT_FLOAT }"


@dataclass
class Job:
    """A model as text, and the steps to run on it. Without steps, it is drawn with every scope open."""

    model: str
    steps: Iterable[str] | None = None
    suffix: str = ".pb"


def op(name: str, kind: str, *inputs: str, **attrs: str) -> str:
    if not attrs and kind != "NoOp":
        attrs = {"dtype" if kind == "Placeholder" else "T": "type: DT_FLOAT"}
    fields = [f"attr {{ key: '{key}' value {{ {value} }} }}" for key, value in attrs.items()]
    return f"{{ name: '{name}' op: '{kind}' input: {list(inputs)} {' '.join(fields)} }}"


def call(name: str, callee: str, argument: str) -> str:
    return op(name, "PartitionedCall", argument, Tin=ONE_FLOAT, Tout=ONE_FLOAT, f=f"func {{ name: '{callee}' }}")


def function(name: str, body: str) -> str:
    """From `given` to the output of its one op, which is named `inner`."""
    ends = "input_arg { name: 'given' type: DT_FLOAT } output_arg { name: 'result' type: DT_FLOAT }"
    result = "ret { key: 'result' value: 'inner:output:0' }"
    return f"function {{ signature {{ name: '{name}' {ends} }} node_def {body} {result} }}"


def graph(ops: Iterable[str], functions: Iterable[str] = ()) -> str:
    """It starts with the Placeholder `t0`."""
    nodes = "\n".join(f"node {each}" for each in [op("t0", "Placeholder"), *ops])
    return f"{nodes} library {{ {' '.join(functions)} }}"


def chain(size: int) -> str:
    return graph(op(f"t{at + 1}", "Neg", f"t{at}") for at in range(size))


def wide_sum(size: int) -> str:
    terms = [f"term{at}" for at in range(size)]
    total = op("total", "AddN", *terms, T="type: DT_FLOAT", N=f"i: {size}")
    return graph([*(op(term, "Neg", "t0") for term in terms), total])


def many_functions(size: int) -> str:
    functions = (function(f"f{at}", op("inner", "Identity", "given")) for at in range(size))
    return graph((call(f"call{at}", f"f{at}", "t0") for at in range(size)), functions)


def many_signatures(size: int) -> str:
    def signature(at: int) -> str:
        sides = {"inputs": "t0", "outputs": f"term{at}"}
        ends = (f"{side} {{ key: 'v' value {{ name: '{name}:0' dtype: DT_FLOAT }} }}" for side, name in sides.items())
        return f"signature_def {{ key: 's{at}' value {{ {' '.join(ends)} }} }}"

    return f"graph_def {{ {wide_sum(size)} }} {' '.join(map(signature, range(size)))}"


def nested_calls(size: int) -> str:
    functions = [function(f"f{at}", call("inner", f"f{at - 1}", "given")) for at in range(1, size + 1)]
    return graph([call("outer", f"f{size}", "t0")], [function("f0", op("inner", "Identity", "given")), *functions])


def waiting_chain(size: int) -> str:
    links = [op(f"t{at + 1}", "Identity", f"t{at}", f"^wait{at}") for at in range(size)]
    return graph([*(op(f"wait{at}", "NoOp") for at in range(size)), *links, op("end", "Neg", f"t{size}")])


def swishes(size: int) -> str:
    """Every twentieth pair of ops is one."""
    links = (
        [op(f"s{at}", "Sigmoid" if at % 20 == 0 else "Tanh", f"t{at}"), op(f"t{at + 1}", "Mul", f"t{at}", f"s{at}")]
        for at in range(size // 2)
    )
    return graph(each for link in links for each in link)


def idle_layers(size: int) -> str:
    """Of each five ops, `simplify` leaves one."""

    def layer(at: int) -> list[str]:
        two = op(f"c{at}", "Const", dtype="type: DT_FLOAT", value="tensor { dtype: DT_FLOAT float_val: 2 }")
        rest = [op(f"r{at}", "Sqrt", f"c{at}"), op(f"i{at}", "Identity", f"t{at}"), op(f"j{at}", "Identity", f"i{at}")]
        return [two, *rest, op(f"t{at + 1}", "Maximum", f"j{at}", f"r{at}")]

    return graph(each for at in range(size // 5) for each in layer(at))


def each(size: int, step: str) -> list[str]:
    return [step.format(at) for at in range(size)]


JOBS: dict[str, tuple[int, Callable[[int], Job]]] = {
    "cut-under-signatures": (200, lambda n: Job(many_signatures(n), ["cut t0"])),
    "draw-wide-sum": (2000, lambda n: Job(wide_sum(n))),
    "inline-nested-calls": (500, lambda n: Job(nested_calls(n), ["inline"])),
    "inline-many-calls": (500, lambda n: Job(many_functions(n), ["inline"])),
    "bypass-waiting-chain": (1000, lambda n: Job(waiting_chain(n), ["bypass --type Identity"])),
    "simplify-layers": (20_000, lambda n: Job(idle_layers(n), ["simplify"])),
    "simplify-waiting-chain": (10_000, lambda n: Job(waiting_chain(n), ["simplify"])),
    "simplify-many-calls": (500, lambda n: Job(many_functions(n), ["simplify"])),
    "rewrite-swishes": (20_000, lambda n: Job(swishes(n), ["rewrite swish(x) Relu(x)"])),
    "rewrite-many-calls": (500, lambda n: Job(many_functions(n), ["rewrite Identity(x) Neg(x)"])),
    "write-onnx": (10_000, lambda n: Job(swishes(n), ["set-shape t0 [4]"], ".onnx")),
    "reshape-many-calls": (500, lambda n: Job(many_functions(n), ["set-shape t0 [2]"])),
    "reshape-nested-calls": (500, lambda n: Job(nested_calls(n), ["set-shape t0 [2]"])),
    "rename-in-each-function": (500, lambda n: Job(many_functions(n), each(n, "rename inner last --function f{}"))),
    "bypass-in-each-function": (500, lambda n: Job(many_functions(n), each(n, "bypass inner --function f{}"))),
    "rename-each-op": (500, lambda n: Job(chain(n), each(n, "rename t{0} u{0}"))),
    "add-after-each-op": (500, lambda n: Job(chain(n), each(n, "add u{0} Abs --input t{0}"))),
    "set-attr-on-each-op": (500, lambda n: Job(chain(n), each(n, "set-attr t{} _note=1"))),
    "reroute-each-op": (500, lambda n: Job(chain(n), each(n, "reroute t{}=t0"))),
    "cut-each-op": (200, lambda n: Job(chain(n), each(n, "cut t{}"))),
    "rename-under-signatures": (50, lambda n: Job(many_signatures(n), each(n, "rename term{0} u{0}"))),
}


def measure(job: Job, folder: Path, runs: int) -> tuple[float, float]:
    """The least CPU seconds and peak megabytes of some runs."""
    model, recipe = folder / "model.pbtxt", folder / "recipe.txt"
    model.write_text(job.model)
    words: list[str | Path] = ["render", model, "--expand", "all", "-o", folder / "picture.json"]
    if job.steps is not None:
        recipe.write_text("\n".join(job.steps))
        words = ["edit", model, "-f", recipe, "-o", folder / f"edited{job.suffix}"]
    usages = []
    for _ in range(runs):
        with (folder / "log").open("w") as log:
            _, status, usage = os.wait4(subprocess.Popen([PROGRAM, *words], stdout=log, stderr=log).pid, 0)
        if status != 0:
            sys.exit((folder / "log").read_text())
        usages.append(usage)
    return min(usage.ru_utime + usage.ru_stime for usage in usages), min(usage.ru_maxrss for usage in usages) / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"there is no job named {min(unknown)}")
    print("| Job | Larger size | CPU time | Growth | Peak memory | Growth |\n|---|---|---|---|---|---|")
    for name in arguments.jobs or JOBS:
        size, build = JOBS[name]
        with tempfile.TemporaryDirectory() as folder:
            small, large = (measure(build(n), Path(folder), arguments.runs) for n in (size, 10 * size))
        time = f"{large[0]:.2f} s | {large[0] / small[0]:.0f} ×"
        print(f"| `{name}` | {10 * size:,} | {time} | {large[1]:.0f} MB | {large[1] / small[1]:.0f} × |", flush=True)


if __name__ == "__main__":
    main()
