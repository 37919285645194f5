"""Writes the op lists in resources/targets by reading or probing each consumer.

Run: scripts/with-tensorflow python scripts/export_targets.py [TARGET...]

A line holds an op type. For a TensorFlow it goes on with the op's attrs, and with the values that each allows.
"""

import argparse
import json
import multiprocessing
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path

import numpy as np
import tensorflow as tf
from op_probes import PICTURE, Probe, probe_of, probed_types
from tensorflow.core.framework import op_def_pb2

ROOT = Path(__file__).resolve().parents[1]
TENSORFLOWS = ["1.14", "2.8", "2.13", "2.15", "2.18"]
Listing = tuple[str, Iterable[str]]

LIST_OPS = """
import ctypes, sys
class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_void_p), ("length", ctypes.c_size_t)]
library = ctypes.CDLL(sys.argv[1])
library.TF_GetAllOpList.restype, library.TF_Version.restype = ctypes.POINTER(Buffer), ctypes.c_char_p
found = library.TF_GetAllOpList().contents
sys.stdout.buffer.write(library.TF_Version() + b"\\n" + ctypes.string_at(found.data, found.length))
"""
LIST_OPS_OF_PYTHON = """
import sys, tensorflow as tf
from tensorflow.python import pywrap_tensorflow as api
sys.stdout.buffer.write(tf.__version__.encode() + b"\\n" + api.TF_GetBuffer(api.TF_GetAllOpList()))
"""
RUN_OPENCV = """
import cv2, sys, numpy as np
net = cv2.dnn.readNetFromTensorflow(sys.argv[1] + "/probe.pb")
net.setInput(np.ascontiguousarray(np.load(sys.argv[1] + "/x.npy").transpose(0, 3, 1, 2)))
y = net.forward()
np.save(sys.argv[1] + "/y.npy", y.transpose(0, 2, 3, 1) if y.ndim == 4 else y)
"""


def output_of(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def installed(consumer: str) -> Path:
    return Path(output_of(ROOT / "scripts" / "consumer", consumer).decode().strip())


def attr_word(attr: op_def_pb2.OpDef.AttrDef) -> str:
    allowed = attr.allowed_values.list
    values = [tf.as_dtype(dtype).name for dtype in allowed.type] + [text.decode() for text in allowed.s]
    return f"{attr.name}={','.join(values)}" if values else str(attr.name)


def tensorflow_ops(version: str) -> Listing:
    folder = installed(f"tensorflow-{version}")
    if version.startswith("1."):
        answer = output_of(folder / "bin" / "python", "-W", "ignore", "-c", LIST_OPS_OF_PYTHON)
    else:
        answer = output_of(sys.executable, "-c", LIST_OPS, folder / "lib" / "libtensorflow.so")
    exact, listed = answer.split(b"\n", 1)
    lines = (" ".join([op.name, *map(attr_word, op.attr)]) for op in op_def_pb2.OpList.FromString(listed).op)
    return f"the registry of TensorFlow {exact.decode()}", lines


def tfjs_ops() -> Listing:
    package = installed("tfjs") / "node_modules" / "@tensorflow" / "tfjs-converter"
    sources = "".join(path.read_text() for path in (package / "dist" / "operations" / "op_list").glob("*.js"))
    version = json.loads((package / "package.json").read_text())["version"]
    return f"the op mappers of TensorFlow.js {version}", re.findall(r"'tfOpName': '(\w+)'", sources)


def onnx_ops(listed: Path, version: str) -> Listing:
    lines = (line for line in listed.read_text().splitlines() if not line.startswith("#"))
    return f"the handlers of tf2onnx {version} (Apache-2.0)", lines


def is_right(got: np.ndarray, probe: Probe) -> bool:
    want = probe.expected
    return got.squeeze().shape == want.squeeze().shape and np.allclose(got.squeeze(), want.squeeze(), 1e-3, 1e-4)


def runs_in_opencv(op_type: str) -> bool | None:
    if not (probe := probe_of(op_type)):
        return None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.pb").write_bytes(probe.graph)
        np.save(Path(folder, "x.npy"), PICTURE)
        command = [str(installed("opencv") / "bin" / "python"), "-c", RUN_OPENCV, folder]
        done = subprocess.run(command, capture_output=True, check=False)
        return done.returncode == 0 and is_right(np.load(Path(folder, "y.npy")), probe)


def runs_in_tflite(op_type: str) -> bool | None:
    if not (probe := probe_of(op_type)):
        return None
    with tempfile.NamedTemporaryFile(suffix=".pb") as file:
        Path(file.name).write_bytes(probe.graph)
        try:
            converter = tf.compat.v1.lite.TFLiteConverter.from_frozen_graph(file.name, ["x"], ["y"])
            lite = tf.lite.Interpreter(model_content=converter.convert())
            lite.allocate_tensors()
            lite.set_tensor(lite.get_input_details()[0]["index"], PICTURE)
            lite.invoke()
        except Exception:  # The converter's own error has no public class.
            return False
        return is_right(lite.get_tensor(lite.get_output_details()[0]["index"]), probe)


def verdicts(runs: Callable[[str], bool | None]) -> dict[str, bool]:
    """For each type that could be probed. They run in a child, because some kernels abort on an odd input."""
    found: dict[str, bool] = {}
    waiting = probed_types()
    while waiting:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
            try:
                while waiting:
                    op_type = waiting.pop()
                    if (verdict := worker.submit(runs, op_type).result()) is not None:
                        found[op_type] = verdict
            except BrokenProcessPool:
                print(f"The probe of {op_type} crashed.", file=sys.stderr)
    return found


def opencv_ops() -> Listing:
    version = output_of(installed("opencv") / "bin" / "python", "-c", "import cv2; print(cv2.__version__)")
    return f"probes of OpenCV {version.decode().strip()}", [
        name for name, runs in verdicts(runs_in_opencv).items() if runs
    ]


def tflite_ops() -> Listing:
    """An op that cannot be probed counts if the converter has a pattern for it."""
    patterns = next(Path(sys.prefix).rglob("lite/transforms/generated_legalize_tf.inc"))
    named = dict.fromkeys(re.findall(r'RewritePattern\("tf\.(\w+)"', patterns.read_text()), True)
    listed = [name for name, runs in (named | verdicts(runs_in_tflite)).items() if runs]
    return f"probes of the converter of TensorFlow {tf.__version__}", listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "targets", nargs="*", default=["tflite", "tfjs", "opencv", *(f"tensorflow-{v}" for v in TENSORFLOWS)]
    )
    parser.add_argument(
        "--onnx",
        nargs=2,
        metavar=("FILE", "VERSION"),
        help="For the target onnx: the keys of tf2onnx's handler.tf_op.get_opsets(), one a line.",
    )
    arguments = parser.parse_args()
    listers: dict[str, Callable[[], Listing]] = {
        "tflite": tflite_ops,
        "tfjs": tfjs_ops,
        "opencv": opencv_ops,
        "onnx": lambda: onnx_ops(Path(arguments.onnx[0]), arguments.onnx[1]),
    }
    for target in arguments.targets:
        source, lines = listers[target]() if target in listers else tensorflow_ops(target.removeprefix("tensorflow-"))
        header = f"# Generated by scripts/export_targets.py from {source}. Do not edit."
        (ROOT / "resources" / "targets" / f"{target}.ops").write_text("\n".join([header, *sorted(set(lines))]) + "\n")


if __name__ == "__main__":
    main()
