"""Runs probes in each consumer. It is in a child process, because some kernels abort on what they do not take."""

import json
import multiprocessing
import pickle
import subprocess
import tempfile
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf
from google.protobuf import json_format

from probes.probe import DTYPES, Arrays, Probe, is_right

RUN_TFJS = """
const tf = require("@tensorflow/tfjs-core");
const { loadGraphModelSync } = require("@tensorflow/tfjs-converter");
require("@tensorflow/tfjs-backend-cpu");
tf.enableProdMode();
const tensor = (x) => x.dtype === "complex64"
  ? tf.complex(...x.values.map((part) => tf.tensor(part, x.shape))) : tf.tensor(x.values, x.shape, x.dtype);
async function run({ graph, feeds, fetches }) {
  const model = loadGraphModelSync({ modelTopology: graph, weightSpecs: [], weightData: new ArrayBuffer(0) });
  const inputs = Object.fromEntries(Object.entries(feeds).map(([name, x]) => [name, tensor(x)]));
  const results = [await model.executeAsync(inputs, fetches)].flat();
  return results.map((y) => ({ dtype: y.dtype, shape: y.shape, values: Array.from(y.dataSync()) }));
}
(async () => {
  for await (const line of require("readline").createInterface({ input: process.stdin }))
    process.stdout.write(JSON.stringify(await run(JSON.parse(line)).catch(() => null)) + "\\n");
})();
"""
RUN_OPENCV = """
import pickle, sys, cv2, numpy as np
while True:
    graph, feeds = pickle.load(sys.stdin.buffer)
    try:
        net = cv2.dnn.readNetFromTensorflow(np.frombuffer(graph, "uint8"))
        for name, x in feeds.items():
            x = np.array(x, "float32")
            net.setInput(np.ascontiguousarray(x.transpose(0, 3, 1, 2) if x.ndim == 4 else x), name)
        y = net.forward()
        answer = (y.transpose(0, 2, 3, 1) if y.ndim == 4 else y).tolist()
    except cv2.error:
        answer = None
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.flush()
"""


class Consumer:
    dtypes = DTYPES
    #: Whether what depends on sizes and axes is left to rules in C++, so that only the plainest recipe counts.
    has_own_layout = False

    def judge(self, probes: list[Probe]) -> list[bool]:
        raise NotImplementedError


def run_in_lite(graph: bytes, feeds: Arrays, fetches: list[str]) -> list[npt.NDArray[Any]] | None:
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        Path(file.name).write_bytes(graph)
        try:
            converter = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(file.name, list(feeds), fetches)
            lite = tf.lite.Interpreter(model_content=converter.convert(), num_threads=1)
            lite.allocate_tensors()
            for details, value in zip(lite.get_input_details(), feeds.values(), strict=True):
                lite.set_tensor(details["index"], value)
            lite.invoke()
            return [lite.get_tensor(details["index"]) for details in lite.get_output_details()]
        except Exception:  # The converter's own error has no public class.
            return None


class Lite(Consumer):
    def __init__(self) -> None:
        multiprocessing.set_forkserver_preload(["probes.consumers"])
        self.start()

    def start(self) -> None:
        self.worker = ProcessPoolExecutor(1, multiprocessing.get_context("forkserver"))

    def judge(self, probes: list[Probe]) -> list[bool]:
        """A conversion is slow, so all go in one graph, which is halved for as long as it is refused."""
        feeds = {name: value for probe in probes for name, value in probe.feeds.items()}
        fetches = [name for probe in probes for name in probe.expected]
        try:
            results = self.worker.submit(run_in_lite, b"".join(p.graph for p in probes), feeds, fetches).result()
        except BrokenProcessPool:
            results = None
            self.start()
        if results is None:
            half = len(probes) // 2
            return self.judge(probes[:half]) + self.judge(probes[half:]) if half else [False]
        got = dict(zip(fetches, results, strict=True))
        return [all(is_right(np.asarray(got[name]), want) for name, want in p.expected.items()) for p in probes]


def for_tfjs(value: npt.NDArray[Any]) -> dict[str, Any]:
    dtype = {"f": "float32", "b": "bool", "O": "string", "c": "complex64"}.get(value.dtype.kind, "int32")
    flat = value.ravel()
    values = [flat.real.tolist(), flat.imag.tolist()] if dtype == "complex64" else flat.tolist()
    return {"dtype": dtype, "shape": value.shape, "values": values}


def from_tfjs(value: dict[str, Any]) -> npt.NDArray[Any]:
    if value["dtype"] == "string":
        flat = np.array([text.encode() for text in value["values"]], object)
    else:
        flat = np.array(value["values"], "float32").view("complex64" if value["dtype"] == "complex64" else "float32")
        flat = flat.astype(value["dtype"])
    return flat.reshape(value["shape"])


class Tfjs(Consumer):
    def __init__(self, folder: Path) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(["node", "-e", RUN_TFJS], cwd=folder, stdin=pipe, stdout=pipe, text=True)

    def is_right(self, probe: Probe) -> bool:
        assert self.child.stdin and self.child.stdout
        graph = tf.compat.v1.GraphDef.FromString(probe.graph)
        # TensorFlow.js does not tell a weight from an input.
        for node in graph.node:
            if node.op == "Const":
                node.op = "Placeholder"
                del node.attr["value"]
        feeds = {name: for_tfjs(value) for name, value in (probe.feeds | probe.constants).items()}
        question = {"graph": json_format.MessageToDict(graph), "feeds": feeds, "fetches": list(probe.expected)}
        print(json.dumps(question, default=bytes.decode), file=self.child.stdin, flush=True)
        results = json.loads(self.child.stdout.readline())
        try:
            return bool(results) and all(map(is_right, map(from_tfjs, results), probe.expected.values()))
        except (TypeError, ValueError):  # Its values do not fill its shape.
            return False

    def judge(self, probes: list[Probe]) -> list[bool]:
        return [self.is_right(probe) for probe in probes]


class OpenCv(Consumer):
    dtypes = ["float32"]
    has_own_layout = True

    def __init__(self, folder: Path) -> None:
        self.command = [str(folder / "bin" / "python"), "-c", RUN_OPENCV]
        self.start()

    def start(self) -> None:
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def is_right(self, probe: Probe) -> bool:
        assert self.child.stdin and self.child.stdout
        # It gives what its last layer gives, so one of several results has to go through a layer of its own.
        graph, (name, want), *others = tf.compat.v1.GraphDef.FromString(probe.graph), *probe.expected.items()
        if others:
            graph.node.add(name="last", op="Tanh", input=[name])
            want = np.tanh(want)
        pickle.dump((graph.SerializeToString(), {k: x.tolist() for k, x in probe.feeds.items()}), self.child.stdin)
        self.child.stdin.flush()
        try:
            got = pickle.load(self.child.stdout)
        except (EOFError, pickle.UnpicklingError):
            self.child.kill()
            self.start()
            return False
        return got is not None and is_right(np.array(got, "float32").squeeze(), want.squeeze())

    def judge(self, probes: list[Probe]) -> list[bool]:
        return [self.is_right(probe) for probe in probes]
