"""The consumers that run in Python, for graft_runner.py: TensorFlow Lite's interpreter, ONNX Runtime and OpenCV.

They may have no TensorFlow beside them, so a tensor is its "dtype" and "shape", with the "path" of a file of its bytes,
or with its "strings" in base64. The bytes of result N are written to a file named by a prefix and N.
"""

from __future__ import annotations

import base64
import re
import statistics
import time
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Callable

if TYPE_CHECKING:
    Answer = dict[str, Any]


def median_milliseconds(call: Callable[[], Any], repeats: int) -> float | None:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times) if times else None


def dtype_name(dtype: Any) -> str:
    import numpy as np

    return "string" if np.dtype(dtype).kind in "OSU" else str(np.dtype(dtype).name)


def unpacked(tensor: Answer) -> Any:
    import numpy as np

    if tensor["dtype"] == "string":
        return np.array([base64.b64decode(text) for text in tensor["strings"]], object).reshape(tensor["shape"])
    return np.fromfile(tensor["path"], tensor["dtype"]).reshape(tensor["shape"])


def packed(array: Any, path: str) -> Answer:
    tensor = {"dtype": dtype_name(array.dtype), "shape": list(array.shape)}
    if tensor["dtype"] == "string":
        return {**tensor, "strings": [base64.b64encode(text).decode() for text in array.flat]}
    array.tofile(path)
    return tensor


class Consumer:
    # It adds and drops sizes of 1.
    drops_ones = False

    def __init__(self, path: str) -> None:
        self.path = path

    def call(self, feeds: dict[str, Any], fetches: list[list[str]]) -> list[Any]:
        """Each fetch lists the names that its tensor may have, the likeliest first."""
        raise NotImplementedError

    def ends(self) -> Answer:
        """The inputs and the outputs of a file that Graft does not open itself."""
        raise NotImplementedError

    def answer(self, feeds: dict[str, Answer], fetches: list[list[str]], repeats: int, prefix: str) -> Answer:
        arrays = {name: unpacked(tensor) for name, tensor in feeds.items()}
        results = [packed(array, f"{prefix}{index}") for index, array in enumerate(self.call(arrays, fetches))]
        milliseconds = median_milliseconds(lambda: self.call(arrays, fetches), repeats)
        return {"results": results, "milliseconds": milliseconds, "drops_ones": self.drops_ones}


class Lite(Consumer):
    def __init__(self, path: str) -> None:
        import tensorflow as tf

        super().__init__(path)
        self.interpreter = tf.lite.Interpreter(path)
        keys = sorted(self.interpreter.get_signature_list(), key=lambda key: key != "serving_default")
        self.signature = self.interpreter.get_signature_runner(keys[0]) if keys else None
        if self.signature:
            self.inputs, self.outputs = self.signature.get_input_details(), self.signature.get_output_details()
        else:
            self.inputs = {details["name"]: details for details in self.interpreter.get_input_details()}
            self.outputs = {details["name"]: details for details in self.interpreter.get_output_details()}

    def ends(self) -> Answer:
        def listed(side: dict[str, Any]) -> list[Answer]:
            return [
                {"key": key, "dtype": dtype_name(details["dtype"]), "shape": details["shape_signature"].tolist()}
                for key, details in side.items()
            ]

        return {"inputs": listed(self.inputs), "outputs": listed(self.outputs)}

    def call(self, feeds: dict[str, Any], fetches: list[list[str]]) -> list[Any]:
        if self.signature:
            results = self.signature(**feeds)
            return [results[names[0]] for names in fetches]
        for name, array in feeds.items():
            self.interpreter.resize_tensor_input(self.inputs[name]["index"], array.shape)
        self.interpreter.allocate_tensors()
        for name, array in feeds.items():
            self.interpreter.set_tensor(self.inputs[name]["index"], array)
        self.interpreter.invoke()
        return [self.interpreter.get_tensor(self.outputs[names[0]]["index"]) for names in fetches]


class OpenCv(Consumer):
    """It holds pictures with their channels first."""

    drops_ones = True

    def __init__(self, path: str) -> None:
        import cv2

        super().__init__(path)
        self.net = cv2.dnn.readNetFromTensorflow(path)

    def call(self, feeds: dict[str, Any], fetches: list[list[str]]) -> list[Any]:
        import numpy as np

        for name, array in feeds.items():
            blob = np.ascontiguousarray(array.transpose(0, 3, 1, 2) if array.ndim == 4 else array)
            self.net.setInput(blob, name if len(feeds) > 1 else "")
        layers = set(self.net.getLayerNames())
        wanted = [next((name for name in names if name in layers), None) for names in fetches]
        if wanted == [None] and len(self.net.getUnconnectedOutLayers()) == 1:
            results = [self.net.forward()]
        elif None in wanted:
            raise LookupError(f"it has no layer for {fetches[wanted.index(None)][0]}")
        else:
            results = self.net.forward(wanted)
        return [array.transpose(0, 2, 3, 1) if array.ndim == 4 else array for array in results]


class Onnx(Consumer):
    """Its strings are text, where TensorFlow's are bytes."""

    def __init__(self, path: str) -> None:
        import onnxruntime

        super().__init__(path)
        onnxruntime.set_default_logger_severity(4)
        self.session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])

    def ends(self) -> Answer:
        def listed(end: Any) -> Answer:
            dtype = end.type[len("tensor(") : -1]
            # One whose rank was not known is declared a scalar.
            shape = [size if isinstance(size, int) else -1 for size in end.shape or []] or None
            return {
                "key": end.name,
                "dtype": {"float": "float32", "double": "float64"}.get(dtype, dtype),
                "shape": shape,
            }

        return {
            "inputs": [*map(listed, self.session.get_inputs())],
            "outputs": [*map(listed, self.session.get_outputs())],
        }

    def taken(self, feeds: dict[str, Any]) -> dict[str, Any]:
        """An input that nothing reads is not in the file."""
        import numpy as np

        decode = np.vectorize(bytes.decode, otypes=[object])
        names = {end.name for end in self.session.get_inputs()}
        return {name: decode(x) if x.dtype == object else x for name, x in feeds.items() if name in names}

    def call(self, feeds: dict[str, Any], fetches: list[list[str]]) -> list[Any]:
        import numpy as np

        def as_in_tensorflow(name: str, result: Any) -> Any:
            # Graft names a result in another layout `op:0@0,3,1,2`, after the axes that it holds.
            axes = re.fullmatch(r".*:\d+@([-\d,]+)", name)
            result = result.transpose(np.argsort([*map(int, axes[1].split(","))])) if axes else result
            return np.vectorize(str.encode, otypes=[object])(result) if result.dtype == object else result

        names = [each[0] for each in fetches]
        return [*map(as_in_tensorflow, names, self.session.run(names, self.taken(feeds)))]


def quantise_onnx(path: str, samples: list[dict[str, Answer]], out: str) -> None:
    from onnxruntime import quantization

    model = Onnx(path)
    feeds = (model.taken({name: unpacked(tensor) for name, tensor in sample.items()}) for sample in samples)
    quantization.quantize_static(path, out, SimpleNamespace(get_next=lambda: next(feeds, None)), per_channel=True)


BY_RUNTIME: dict[str, Callable[[str], Consumer]] = {"tflite": Lite, "onnx": Onnx, "opencv": OpenCv}
